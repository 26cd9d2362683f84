# bash completion for abuild. In ~/.bashrc:  eval "$(abuild completion bash)"
# shellcheck shell=bash

# The line is split here, and never evaluated. Bash's own words end at : and =.
_abuild() {
    local line=${COMP_LINE:0:COMP_POINT} words=() word='' begun='' quote='' c i
    # Readline replaces only what follows the last word break, or an open quote.
    local kept='' kept_outside=''
    for ((i = 0; i < ${#line}; i++)); do
        c=${line:i:1}
        if [[ -n $quote && $c == "$quote" ]]; then
            quote='' kept=$kept_outside
        elif [[ $c == \\ && (-z $quote || $quote == \" && ${line:i+1:1} == [\$\`\"\\]) ]]; then
            i=$((i + 1))
            word+=${line:i:1} begun=1
        elif [[ -n $quote ]]; then
            word+=$c
        elif [[ $c == [\"\'] ]]; then
            quote=$c kept_outside=$kept kept=$word begun=1
        elif [[ $c == [[:space:]] ]]; then
            [[ -z $begun ]] || words+=("$word")
            word='' kept='' begun=''
        else
            # It breaks before @ and $, and after the others.
            if [[ ${COMP_WORDBREAKS-} == *"$c"* ]]; then kept=$word${c#[@\$]}; fi
            word+=$c begun=1
        fi
    done
    COMPREPLY=()
    ((${#words[@]})) || return 0

    local program=${words[0]} flag='' text lines=()
    [[ $program != \~/* ]] || program=$HOME/${program:2}
    [[ $word != -*=* ]] || flag=${word%%=*}=
    while IFS= read -r text; do
        lines+=("$text")
    done < <("$program" __completeNoDesc "${words[@]:1}" "$word" 2>/dev/null)
    ((${#lines[@]})) || return 0

    for ((i = 0; i < ${#lines[@]} - 1; i++)); do
        text=$flag${lines[i]}
        text=${text:${#kept}}
        if [[ $quote == \' ]]; then
            c=\'\\\'\'
            text=${text//\'/"$c"}
        elif [[ $quote == \" ]]; then
            for c in \\ \$ \` \"; do text=${text//"$c"/\\"$c"}; done
            text=${text//!/\"\\!\"}
        elif [[ $text == *[^[:alnum:]/:,._=@+-]* ]]; then
            printf -v text %q "$text"
        fi
        # Readline closes the quote, unless the text seems to have.
        [[ -z $quote || $text != *"$quote" ]] || text+=$quote
        COMPREPLY+=("$text")
    done

    # The last line is a colon and these bits: 2 for no space, 4 for no file names.
    local directive=${lines[i]#:}
    [[ $directive == [0-9] || $directive == [0-9][0-9] ]] || return 0
    if ((directive & 2)); then compopt -o nospace 2>/dev/null; fi
    if ((directive & 4)); then compopt +o default 2>/dev/null; fi
    return 0
}

complete -o default -F _abuild abuild abuild.exe
