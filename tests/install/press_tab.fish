# Prints the last word of $argv[2] as a fish with the completions of the folder $argv[1] would complete it.
function iosage
end
set -p fish_complete_path $argv[1]/fish/vendor_completions.d
set -l typed (string split ' ' -- $argv[2])[-1]
set -l offers (complete -C"$argv[2]" | string replace -r '\t.*' '' | string match -- "$typed*" | sort -u)
test (count $offers) = 1; and printf '%s\n' $offers; or printf '%s\n' $typed
