# shellcheck shell=bash disable=SC2317
case ":$PATH:" in *:@BIN@:*) ;; *) export PATH=@BIN@:"$PATH" ;; esac
# shellcheck disable=SC2034
sessionlog_block=loaded
if [ -x @OWN@/repair ] && { [ -e @OWN@/broken ] || [ ! -x @OWN@/python ]; }; then
    case $- in *i*) echo "sessionlog has lost its Python and is not logging. To repair it, run:" @OWN@/repair >&2 ;; esac
fi

# After the agent ends, the shell stays in the picked session's folder, unless that has gone.
typeset -f ccs >/dev/null || function ccs {
    local note=@CACHE@/cd.$$ result=0 folder
    SESSIONLOG_CD_FILE=$note command ccs "$@" || result=$?
    if [ -f "$note" ]; then
        IFS= read -r -d '' folder <"$note" || :
        command rm -f -- "$note"
        [ ! -d "$folder" ] || builtin cd -- "$folder" || :
    fi
    return "$result"
}

# Whether two commands are one file, without starting a process.
function sessionlog_same {
    local rest=$PATH: first='' second=''
    while [ "$rest" ]; do
        [ -z "$first" ] && [ -x "${rest%%:*}/$1" ] && first=${rest%%:*}/$1
        [ -z "$second" ] && [ -x "${rest%%:*}/$2" ] && second=${rest%%:*}/$2
        rest=${rest#*:}
    done
    [ "$first" -ef "$second" ]
}

# Each wrapper stands alone, since agents copy functions into shells of their own.
function sessionlog_wrap {
    typeset -f "$2" >/dev/null || eval "function $2 {
        if [ -x $3 ]; then $3 $1 $2 \"\$@\"; else command $2 \"\$@\"; fi
    }"
}
@WRAPPERS@
unset -f sessionlog_same sessionlog_wrap
