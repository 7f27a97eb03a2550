# Completion of iosage for fish.

# The words between "iosage" or "iosage help" and the one at the cursor.
function __iosage_words
    set -l words (commandline -opc)
    set -e words[1]
    test "$words[1]" = help; and set -e words[1]
    string join \n -- $words
end

function __iosage_after -a group
    set -l words (__iosage_words)
    test "$words" = "$group"
end

# Without a command, the first is meant.
function __iosage_is -a command
    set -l words (__iosage_words)
    if contains -- "$words[1]" (string replace -r ' .*' '' -- $__iosage_commands)
        contains -- "$command" "$words[1]" "$words[1] $words[2]"
    else
        test "$command" = $__iosage_commands[1]
    end
end

function __iosage_in -a command
    __iosage_is $command; and not contains -- -- (__iosage_words)
end

# The choices, behind those that the word at the cursor already lists.
function __iosage_list
    set -l head (commandline -ct | string replace -r -- '^--[^=]*=' '' | string match -r -- '.*,')
    printf '%s\n' "$head"$argv
end

# Completes the command line of the program that iosage is to run. The arguments are our options that take a value.
function __iosage_program
    set -l words (__iosage_words)
    set -e words[1]
    while string match -q -- '-*' "$words[1]"
        set -l option $words[1]
        set -e words[1]
        test $option = --; and break
        contains -- $option $argv; and set -e words[1]
    end
    set -l line (string escape -- $words) (commandline -ct)
    complete -C"$line"
end

complete -c iosage -n '__iosage_after ""' -l version -d 'Print the version'
# The build puts the tables here.
