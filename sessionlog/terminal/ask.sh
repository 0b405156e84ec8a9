#!/bin/sh
# fzf runs this to ask the process that opened it, since starting Python would take too long.
# Usage: ask.sh FOLDER WORD...
folder=$1
shift
printf '%s\0' "$@" >"$folder/$$.question" &&
    mkfifo "$folder/$$" &&
    echo $$ >"$folder/questions" &&
    exec cat "$folder/$$"
