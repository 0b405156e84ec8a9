#!/bin/sh
# Written by `sessionlog install`. It knows its folders, which lets Python start faster.
exec @COMMAND@ "$@"
