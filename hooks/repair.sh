#!/bin/sh
# Written by `sessionlog install`. Puts the installation on a Python that works, then runs a command.
# Usage: repair [COMMAND ARGUMENT...]
#
# A launcher comes here when its Python has gone or changed. A hook has no time for a repair, and
# only leaves word for the next shell.
: >@BROKEN@
[ "${1-} ${2-}" != "sessionlog hook" ] || exit 0
if ! python=$(/bin/sh @KIT@/hooks/find-python.sh @VERSION@); then
    printf 'Its own has gone or changed. Once you have another, run: %s\n' "$0" >&2
    exit 1
fi
# Removing needs no libraries, and so no repair.
[ "${1-} ${2-}" = "sessionlog uninstall" ] || set -- repair @VERSION@ @LIBRARIES@ "$@"
exec "$python" -I -S -B @KIT@/cli/start.py '' @FOLDERS@ "$@"
