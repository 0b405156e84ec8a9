# Lets a line of session.txt be pasted with its title.
setopt interactive_comments
fpath+=(@COMPLETIONS@)
if (( $+functions[compdef] )); then
    autoload -Uz _ccs _resume _sessionlog
    compdef _ccs ccs; compdef _resume resume; compdef _sessionlog sessionlog
fi
