# Completion of iosage for bash. It works with and without the package bash-completion.
# shellcheck shell=bash

# The build puts the tables here.

# Sets `words` to those up to the cursor, undoing bash's split of --option=value and of URLs.
_iosage_words() {
    local index word rest=${COMP_LINE:0:COMP_POINT} gap
    for ((index = 0; index <= COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        gap=${rest%%[![:space:]]*}
        rest=${rest:${#gap}}
        ((index < COMP_CWORD)) || word=$rest
        if [[ -n $gap ]] || ((index == 0)); then
            words+=("$word")
        else
            words[${#words[@]} - 1]+=$word
        fi
        rest=${rest:${#word}}
    done
}

# Offers `choices`, and what `kind` adds to them. Where that leaves nothing, bash's own completion of files follows.
_iosage_offer() {
    local current=$1 head=
    if [[ $kind == list && $current == *,* ]]; then
        head=${current%,*},
    fi
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$choices" -- "${current:${#head}}")
    case $kind in
    files)
        if ((${#COMPREPLY[@]} > 0)); then
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
            compopt -o filenames
        fi
        compopt -o default -o bashdefault
        ;;
    folders) compopt -o dirnames ;;
    program)
        [[ $current == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
        compopt -o default
        ;;
    esac
}

_iosage() {
    local words=() subcommands options choices='' kind=files command='' place=1
    _iosage_words
    local last=$((${#words[@]} - 1))
    local current=${words[last]}
    if ((last > 1)) && [[ ${words[1]} == help ]]; then
        place=2
    fi
    while _iosage_subcommands "$command"; do
        if ((place == last)) && [[ -n $command || $current != -* ]]; then
            choices=$subcommands
            [[ -z $command ]] && ((place == 1)) || kind=word
            _iosage_offer "$current"
            return
        fi
        [[ " $subcommands " == *" ${words[place]} "* ]] || break
        command+=${command:+ }${words[place++]}
    done
    _iosage_options "${command:=$_iosage_default}" || return
    ((last > 1)) || options+=' --version'

    local has_options=1
    for (( ; place < last; place++)); do
        if ((has_options)) && [[ ${words[place]} == -- ]]; then
            has_options=0
        elif ((has_options)) && [[ ${words[place]} == -?* ]]; then
            if _iosage_values "$command ${words[place]}" && ((++place == last)); then
                _iosage_offer "$current"
                return
            fi
        elif _iosage_values "$command " && [[ $kind == program ]]; then
            # The rest belongs to that program.
            compopt -o default -o bashdefault
            return
        fi
    done
    if ((has_options)) && [[ $current == --*=* ]]; then
        _iosage_values "$command ${current%%=*}" && _iosage_offer "${current#*=}"
    elif ((has_options)) && [[ $current == -* ]]; then
        choices=$options kind=word
        _iosage_offer "$current"
    else
        _iosage_values "$command " && _iosage_offer "$current"
    fi
}

complete -F _iosage iosage
