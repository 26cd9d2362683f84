# fish completion for abuild. In ~/.config/fish/config.fish:  abuild completion fish | source

function __abuild_complete
    set -l given (commandline -opc)
    set -l word (commandline -ct | string unescape)
    set -l program (string replace -r '^~(?=/)' -- $HOME $given[1])
    set -e given[1]
    command -q -- $program; or return
    set -l lines ($program __complete $given "$word" 2>/dev/null)

    # The last line is a colon and some bits, of which 4 is for no file names.
    if set -q lines[2]
        set -l flag (string match -r -- '^-[^=]*=' "$word")
        printf '%s\n' "$flag"$lines[1..-2]
    else if not contains -- "$lines" :4 :6
        __fish_complete_path "$word"
    end
end

complete -c abuild -e
complete -c abuild -f -a '(__abuild_complete)'
