#include "advise/llm/io_words.h"

#include <algorithm>

#include "base/text.h"
#include <utility>

namespace iosage::advise {
namespace {

/// Enough to name a job's families of files.
constexpr std::size_t most_words = 200'000;

/// "write" and "Interval" of "writeInterval".
std::vector<std::string_view> humps_of(std::string_view word) {
    std::vector<std::string_view> humps;
    std::size_t start = 0;
    for (std::size_t at = 1; at <= word.size(); ++at) {
        if (at == word.size() || (is_capital(word[at]) && !is_capital(word[at - 1]))) {
            humps.push_back(word.substr(start, at - start));
            start = at;
        }
    }
    return humps;
}

bool lies_within(std::string_view part, std::string_view whole) {
    return part.data() >= whole.data() && part.data() < whole.data() + whole.size();
}

void add_remedies(IoWords& words, const Stack& stack) {
    words.add(stack.signs ? join(stack.signs->programs, " ") : "");
    for (const Remedy& remedy : stack.remedies) {
        for (const std::vector<Action>* actions : {&remedy.change, &remedy.only_with, &remedy.same_as}) {
            for (const Action& action : *actions) {
                for (const std::string& text : {action.key, action.value, action.carrier, join(action.enough, " "),
                                                join(action.options, " "), action.default_value.value_or("")}) {
                    words.add(text);
                }
            }
        }
    }
}

} // namespace

IoWords::IoWords(const Question& question, const KnowledgeFiles& knowledge) {
    const std::string list = knowledge.find("prompt/io-words.txt").value_or(KnowledgeFile()).content;
    for (const std::string_view line : split(list, '\n')) {
        add(line.substr(0, line.find('#')));
    }
    for (const Stack& stack : question.advisor.stacks()) {
        add_remedies(*this, stack);
    }
    for (const jobfiles::JobFile& file : question.folder.files) {
        add(file.path);
    }
    const Profile& profile = question.job.profile();
    const std::string_view command = trim(profile.job.command);
    add(command.substr(0, command.find_first_of(" =")));
    profile.names.for_each(
        [&](RecordId /*id*/, std::string_view name) { add(words_.size() < most_words ? name : ""); });
}

void IoWords::add(std::string_view text) {
    for (const std::string_view word : words_in(text)) {
        words_.insert(lower_case(word));
        for (const std::string_view hump : humps_of(word)) {
            words_.insert(lower_case(hump));
        }
        // "plt" of "plt00020", as a job's files are named.
        words_.insert(lower_case(word.substr(0, word.find_last_not_of("0123456789") + 1)));
    }
}

bool IoWords::has(std::string_view word) const {
    const auto is_listed = [&](std::string_view part) { return part.size() > 1 && words_.contains(lower_case(part)); };
    return is_listed(word) || std::ranges::all_of(humps_of(word), is_listed);
}

bool IoWords::cover(std::string_view text) const {
    const std::vector<std::string_view> variables = variables_in(text);
    auto variable = variables.begin();
    // A password of signs and single letters has many of them in a row.
    constexpr int most_scraps = 4;
    int scraps = 0;
    const char* last_end = nullptr;
    for (const std::string_view word : words_in(text)) {
        while (variable != variables.end() && variable->data() + variable->size() <= word.data()) {
            ++variable;
        }
        const bool is_apart = last_end == nullptr || std::any_of(last_end, word.data(), is_blank);
        last_end = word.data() + word.size();
        scraps = is_apart ? 0 : scraps;
        if (variable != variables.end() && lies_within(word, *variable)) {
            // Otherwise it may be a password with a dollar sign.
            if (variable->data()[-1] == '{' || has(word) ||
                std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; }) || word.size() == 1) {
                continue;
            }
            return false;
        }
        if (has(word)) {
            scraps = 0;
        } else if ((word.size() > 1 && !is_plain_number(word)) || ++scraps > most_scraps) {
            return false;
        }
    }
    return true;
}

bool IoWords::occur_in(std::string_view text) const {
    return std::ranges::any_of(words_in(text), [&](std::string_view word) {
        return is_letter(word[0]) &&
               (has(word) || std::ranges::any_of(humps_of(word), [&](auto hump) { return has(hump); }));
    });
}

std::vector<std::string_view> words_in(std::string_view text) {
    std::vector<std::string_view> words;
    for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_word_byte)) != text.end();) {
        const auto* const end = std::find_if_not(at, text.end(), is_word_byte);
        words.emplace_back(std::exchange(at, end), end);
    }
    return words;
}

bool is_plain_number(std::string_view word) {
    // Sizes and counts are short or multiples of a block; other numbers may be ids or secrets.
    constexpr std::size_t most_digits = 4;
    constexpr std::size_t longest_unit = 3;
    constexpr std::uint64_t block = 512;
    const std::string_view digits(word.begin(), std::ranges::find_if_not(word, is_digit));
    const std::string_view unit = word.substr(digits.size());
    if (digits.empty() || unit.size() > longest_unit) {
        return false;
    }
    const std::size_t first = std::min(digits.find_first_not_of('0'), digits.size());
    return digits.find_last_not_of('0') + 1 <= first + most_digits || parse_unsigned(digits).value_or(1) % block == 0;
}

std::vector<std::string_view> variables_in(std::string_view text) {
    std::vector<std::string_view> names;
    for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
        const std::string_view rest = text.substr(at + (text.substr(at).starts_with("${") ? 2 : 1));
        const std::string_view name(rest.begin(),
                                    std::ranges::find_if_not(rest, [](char c) { return is_word_byte(c) || c == '_'; }));
        if (!name.empty() && !is_digit(name[0])) {
            names.push_back(name);
        }
    }
    return names;
}

} // namespace iosage::advise
