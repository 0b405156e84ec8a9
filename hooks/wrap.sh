#!/bin/sh
# Written by `sessionlog install`. Runs an agent, notes how the run ends, and logs its sessions.
# Usage: wrap AGENT PROGRAM ARGUMENT...
#
# This is a process and not a shell function so that it stops and continues with the agent as one
# job, and so that catching Ctrl-C leaves the user's own traps alone.
agent=$1
program=$2
shift 2
since=$(date +%s)
caught=
ending=
trap 'caught=INT' INT
trap 'ending=--lost' HUP
trap : QUIT
[ -t 1 ] && had_terminal=yes || had_terminal=
# In a subshell, or dash would redirect this process too, whose terminal the hook looks up.
("${0%/*}/sessionlog" hook "$agent" --begin $$ "$@" </dev/null >/dev/null 2>&1)
"$program" "$@"
status=$?
trap '' INT HUP
case $status in 0 | 130) : "${ending:=--since}" ;; *) : "${ending:=--failed}" ;; esac
# An agent can see its terminal go, and leave, before the shell passes the signal on.
[ -z "$had_terminal" ] || [ -t 1 ] || ending=--lost
"${0%/*}/sessionlog" hook "$agent" "$ending" "$since" "$@" </dev/null >/dev/null 2>&1
if [ "$caught" ] && [ "$status" = 130 ]; then
    # Dying of the same signal is what tells the shell to abandon a loop.
    trap - INT
    kill -INT $$
fi
exit "$status"
