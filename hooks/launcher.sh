#!/bin/sh
# Written by `sessionlog install`. It knows its folders, which lets Python start faster.
if [ -x @PYTHON@ ] && [ -f @START@ ]; then
    exec @COMMAND@ "$@"
fi
exec @REPAIR@ "$@"
