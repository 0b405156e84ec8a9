# shellcheck shell=bash
function sessionlog_complete {
    # shellcheck source=/dev/null
    . @COMPLETIONS@/"${1##*/}".bash && return 124
}
complete -F sessionlog_complete ccs resume sessionlog
