contains -- @BIN@ $PATH; or set -gx PATH @BIN@ $PATH
contains -- @COMPLETIONS@ $fish_complete_path; or set -a fish_complete_path @COMPLETIONS@
set -g sessionlog_block loaded
if status is-interactive; and test -x @OWN@/repair; and test -e @OWN@/broken -o ! -x @OWN@/python
    echo "sessionlog has lost its Python and is not logging. To repair it, run:" @OWN@/repair >&2
end

# After the agent ends, the shell stays in the folder of the session that was picked.
functions -q ccs; or function ccs
    set -l note @CACHE@/cd.$fish_pid
    SESSIONLOG_CD_FILE=$note command ccs $argv
    set -l result $status
    if test -f $note
        read -lz folder <$note
        command rm -f -- $note
        test -d $folder; and cd $folder
    end
    return $result
end

function sessionlog_same
    test (builtin realpath -- (command -s $argv[1]; or echo /1)) = (builtin realpath -- (command -s $argv[2]; or echo /2))
end

function sessionlog_wrap -a agent program
    set -l wrap @OWN@/wrap
    if not functions -q $program
        # Written out, so that `jobs` shows the program's name.
        echo "function $program -V wrap -d 'logged by sessionlog'
            if test -x \$wrap; \$wrap $agent $program \$argv; else; command $program \$argv; end
        end" | source
    else if not string match -q '*logged by sessionlog*' -- (functions $program)
        # In fish an alias is a function, so the user's runs inside ours.
        functions -e sessionlog_own_$program
        functions -c $program sessionlog_own_$program
        function $program -V agent -V program -d 'logged by sessionlog'
            set -l since (date +%s)
            test -x @OWN@/sessionlog; and @OWN@/sessionlog hook $agent --begin $fish_pid $argv </dev/null &>/dev/null
            sessionlog_own_$program $argv
            set -l result $status
            test -x @OWN@/sessionlog; and @OWN@/sessionlog hook $agent --since $since $argv </dev/null &>/dev/null
            return $result
        end
    end
end
@WRAPPERS@
functions -e sessionlog_same sessionlog_wrap
