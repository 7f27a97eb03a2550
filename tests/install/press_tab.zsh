# Types $2 and a tab into a zsh that has the completions of the folder $1, and prints the line's last word.
zmodload zsh/zpty
export SHARE=$1 TERM=dumb
zpty shell zsh -f -i
zpty -w shell 'fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -C -d $PWD/.zcompdump'
zpty -w shell 'unsetopt automenu; iosage() { print -r -- "<<${@[-1]}"">>" }; PS1=re"ady "'
zpty -r shell said '*ready *'
zpty -w shell "$2"$'\t'
zpty -r shell said '*<<*>>*'
zpty -d shell
[[ $said != *_iosage*:* && $said != *_arguments:* ]] || print -ru2 -- $said
print -r -- ${${said##*<<}%%>>*}
