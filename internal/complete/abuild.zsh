#compdef abuild
# zsh completion for abuild. In ~/.zshrc, after compinit:  source <(abuild completion zsh)

_abuild() {
    local -a given lines whole unfinished
    local word=$PREFIX line text entry
    given=("${(@Q)words[1,CURRENT-1]}")
    [[ $given[1] != '~/'* ]] || given[1]=$HOME/${given[1][3,-1]}
    [[ -n $compstate[quote] ]] || word=${(Q)word}
    lines=("${(@f)$("$given[1]" __complete "${(@)given[2,-1]}" "$word" 2>/dev/null)}")
    [[ $word != -*=* ]] || compset -P 1 '*='

    for line in "${(@)lines[1,-2]}"; do
        text=${line%%$'\t'*}
        entry=${${text//\\/\\\\}//:/\\:}
        [[ $line != *$'\t'* ]] || entry+=:${line#*$'\t'}
        if [[ $text == *[/:\#\(] ]]; then unfinished+=("$entry"); else whole+=("$entry"); fi
    done

    # The last line is a colon and some bits, of which 4 is for no file names.
    if (($#whole + $#unfinished)); then
        _describe abuild whole -- unfinished -S ''
    elif [[ $lines[-1] != :<-> ]] || ! ((${lines[-1]#:} & 4)); then
        _files
    fi
}

# As a file in $fpath, this is the body of the function.
if [[ $funcstack[1] == _abuild ]]; then
    _abuild "$@"
else
    compdef _abuild abuild
fi
