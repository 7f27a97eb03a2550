# Types $2 and a tab into a bash that has the completions of the folder $1, and prints the line's last word.
printf '%s\n%s\t\n' '. "$SHARE/bash-completion/completions/iosage"; iosage() { printf "%s\n" "${@: -1}"; }' "$2" |
    SHARE=$1 INPUTRC=/dev/null setsid --wait bash --norc -i 2>/dev/null
