#!/bin/sh
# shellcheck disable=SC2193
# Written by `sessionlog install`. It knows its folders, which lets Python start faster.
if [ -x @PYTHON@ ] && [ -f @START@ ]; then
    [ "@NAME@ ${1-}" = "sessionlog hook" ] || exec @COMMAND@ "$@"
    @COMMAND@ "$@" && exit # A hook fails only where its Python cannot start.
fi
exec @REPAIR@ "$@"
