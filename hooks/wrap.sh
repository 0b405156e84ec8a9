#!/bin/sh
# Written by `sessionlog install`. Runs an agent, then logs the sessions that it touched.
# Usage: wrap AGENT PROGRAM ARGUMENT...
#
# This is a process and not a shell function so that it stops and continues with the agent as one
# job, and so that catching Ctrl-C leaves the user's own traps alone.
agent=$1
program=$2
shift 2
since=$(date +%s)
caught=
trap 'caught=INT' INT
trap : HUP QUIT
"$program" "$@"
status=$?
trap '' INT
"${0%/*}/sessionlog" hook "$agent" --since "$since" "$@" </dev/null >/dev/null 2>&1
if [ "$caught" ] && [ "$status" = 130 ]; then
    # Dying of the same signal is what tells the shell to abandon a loop.
    trap - INT
    kill -INT $$
fi
exit "$status"
