#include "core/command_name.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::inline core {
namespace {

bool is_interpreter(std::string_view program) {
    return is_among(program.substr(0, program.find_last_not_of("0123456789.") + 1),
                    "python pypy perl ruby node Rscript R julia java sh bash dash zsh ksh csh tcsh");
}

bool is_plain(std::string_view word) {
    return word.size() > 1 && is_letter(word[0]) &&
           std::ranges::all_of(word, [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || c == '-'; });
}

} // namespace

CommandName name_command(std::string_view command) {
    const std::vector<std::string_view> words = split_words(command);
    if (words.empty()) {
        return {.program = "unnamed"};
    }
    CommandName name{.program = std::string(base_name(words[0]))};
    auto next = words.begin() + 1;
    if (is_interpreter(name.program)) {
        const auto gives_code = [&](std::string_view word) {
            return word == "-c" || (word == "-e" && !name.program.ends_with("sh"));
        };
        next = std::find_if(next, words.end(), [&](std::string_view word) {
            return !word.starts_with('-') || word == "-" || word.starts_with("--file=") || gives_code(word);
        });
        if (next == words.end() || *next == "-") {
            return name;
        }
        if (gives_code(*next)) {
            name.program += ' ' + std::string(*next);
            std::ranges::remove_copy_if(command, std::back_inserter(name.code), is_digit);
            return name;
        }
        name.script_path = next->substr(next->starts_with('-') ? next->find('=') + 1 : 0);
        name.program = base_name(name.script_path);
        ++next;
    }
    constexpr std::ptrdiff_t most_arguments = 3;
    const auto last = next + std::min(most_arguments, words.end() - next);
    if (const auto word = std::find_if(next, last, is_plain); word != last) {
        name.word = *word;
    }
    return name;
}

std::string name_job(std::string_view command) {
    const CommandName name = name_command(command);
    return trim(command).empty() ? "" : name.program.substr(0, name.program.find(' '));
}

} // namespace iosage::inline core
