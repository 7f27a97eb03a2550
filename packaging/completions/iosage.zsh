#compdef iosage

# The build puts the tables here.

_iosage_word_or_file() {
    _alternative "names:name:($*)" 'files:file:_files'
}

# The arguments of the program that iosage is to run.
_iosage_program() {
    _normal
}

local -a subcommands specifications
local command=
if ((CURRENT > 2)) && [[ $words[2] == help ]]; then
    shift words
    ((CURRENT--))
fi
while _iosage_subcommands "$command"; do
    if ((CURRENT == 2)) && [[ -n $command || $PREFIX != -* ]]; then
        local result=1
        _describe -t commands command subcommands && result=0
        [[ -z $command ]] && _files && result=0
        return result
    fi
    ((${subcommands[(I)${(b)words[2]}:*]})) || break
    command+=${command:+ }$words[2]
    shift words
    ((CURRENT--))
done
_iosage_specifications ${command:-$default} || return
[[ -n $command ]] || ((CURRENT > 2)) || specifications+=('--version[Print the version]')
_arguments -s -S : $specifications
