#include "base/secrets/values.h"
#include "base/text.h"

namespace iosage::secrets {
namespace {

bool is_name(std::string_view word) {
    return word.find_first_of("/:?&,;\"'(){}$<>") == std::string_view::npos;
}

/// What belongs to a shell's code around the word stays, as in `sh -c 'login --token x; work'`.
std::string_view without_shell_signs(std::string_view word) {
    word.remove_suffix(word.ends_with(';') ? 1 : 0);
    return word.size() > 1 && is_quote(word.front()) && word.back() == word.front() ? word.substr(1, word.size() - 2)
                                                                                    : word;
}

/// A variable's name is no secret, unlike a password that starts with a dollar sign.
bool is_variable(std::string_view word) {
    return word.starts_with("${") || word.starts_with("$(") ||
           (word.starts_with('$') && word.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos);
}

void take_word(std::string_view word, std::string_view name, Secrets& found) {
    const Secrecy secrecy = is_name(name) ? secrecy_of(name) : Secrecy::none;
    word = without_shell_signs(word);
    if (secrecy != Secrecy::none && !is_variable(word) && is_secret_value(word, secrecy)) {
        found.push_back(word);
    }
}

} // namespace

void find_argument_secrets(std::string_view command, Secrets& found) {
    const std::vector<std::string_view> words = split_words(command);
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        if (const std::size_t sign = word.find('='); sign != std::string_view::npos) {
            take_word(word.substr(sign + 1), word.substr(0, sign), found);
        } else if (word.starts_with('-') && index + 1 < words.size() && !words[index + 1].starts_with('-') &&
                   !is_among(words[index + 1], "| || && & ; < > >>")) {
            take_word(words[index + 1], word, found);
        }
    }
}

} // namespace iosage::secrets
