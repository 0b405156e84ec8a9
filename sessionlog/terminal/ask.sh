# shellcheck shell=sh
# fzf's shell reads this to put "$question" to the process that opened fzf, and prints the answer.
# Starting Python for each would take too long.
ready="$SESSIONLOG_FZF/ready ${question-}"
if [ -f "$ready" ]; then
    # shellcheck source=/dev/null
    . "$ready"
    exit
fi
answer=$SESSIONLOG_FZF/$$
mkfifo "$answer" &&
    printf '%s\0' "ask $$ ${question-}" >"$SESSIONLOG_FZF/messages" &&
    exec cat "$answer"
