#include <algorithm>

#include "advise/actions/step.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;
using jobfiles::ScriptCommand;

/// In a bundle such as "-FwY" or "-wt4k", the first letter that takes a value has the rest of the word for it.
std::optional<FoundOption> short_option_at(std::span<const jobfiles::Word> words, std::size_t index, char letter,
                                           std::string_view letters_with_values) {
    const std::string& word = words[index].text;
    const std::size_t at = word.find(letter);
    if (!word.starts_with('-') || word.starts_with("--") || at == std::string::npos ||
        word.find_first_of(letters_with_values) < at) {
        return std::nullopt;
    }
    if (letters_with_values.find(letter) == std::string_view::npos) {
        return FoundOption{index, 1, word.size() == 2 ? "" : std::string(word).erase(at, 1), ""};
    }
    if (at + 1 == word.size()) {
        return index + 1 < words.size() ? std::optional(FoundOption{index, 2, "", words[index + 1].text})
                                        : std::nullopt;
    }
    const std::size_t value = at + (word[at + 1] == '=' ? 2 : 1);
    return FoundOption{index, 1, word.substr(0, value), word.substr(value)};
}

/// Narrows an option with a list of "key=value" to its last item with that key.
std::optional<FoundOption> item_of(const std::optional<FoundOption>& list, std::string_view key) {
    const std::size_t at = list ? lower_case(',' + list->value).rfind(',' + lower_case(key) + '=') : std::string::npos;
    if (!list || at == std::string::npos) {
        return std::nullopt;
    }
    const std::string& items = list->value;
    const std::size_t begin = at + key.size() + 1;
    const std::size_t end = std::min(items.find(',', begin), items.size());
    return FoundOption{list->first_word, list->word_count, list->prefix + items.substr(0, begin),
                       items.substr(begin, end - begin), items.substr(end)};
}

std::optional<FoundOption> option_at(std::span<const jobfiles::Word> words, std::size_t index, const std::string& name,
                                     bool takes_value, std::string_view letters_with_values) {
    if (const std::size_t gap = name.find(' '); gap != std::string::npos) {
        return item_of(option_at(words, index, name.substr(0, gap), true, letters_with_values), name.substr(gap + 1));
    }
    if (name.size() == 2 && !letters_with_values.empty()) {
        return short_option_at(words, index, name[1], letters_with_values);
    }
    const std::string& word = words[index].text;
    if (word == name) {
        if (!takes_value) {
            return FoundOption{index, 1, "", ""};
        }
        return index + 1 < words.size() ? std::optional(FoundOption{index, 2, "", words[index + 1].text})
                                        : std::nullopt;
    }
    const bool is_bundle = word.size() > 2 && word[0] == '-' && std::all_of(word.begin() + 1, word.end(), is_letter);
    if (!takes_value && name.size() == 2 && is_bundle && contains(word, name.substr(1))) {
        std::string others = word;
        return FoundOption{index, 1, others.erase(others.find(name[1]), 1), ""};
    }
    if (!takes_value || !word.starts_with(name)) {
        return std::nullopt;
    }
    const char next = word[name.size()];
    if (next == '=') {
        return FoundOption{index, 1, name + '=', word.substr(name.size() + 1)};
    }
    const bool is_glued = name.size() == 2 && (is_digit(next) || next == '$' || next == '-');
    return is_glued ? std::optional(FoundOption{index, 1, name, word.substr(name.size())}) : std::nullopt;
}

std::optional<FoundOption> own_option(const Task& task, std::span<const jobfiles::Word> words, std::size_t from,
                                      bool takes_value) {
    return find_option(words, from, task.action.options, takes_value, task.stack.options_with_values);
}

std::string_view variable_in(std::string_view word) {
    if (!word.starts_with('$')) {
        return {};
    }
    return word.starts_with("${") && word.ends_with('}') ? word.substr(2, word.size() - 3) : word.substr(1);
}

/// Whether options may come from where they cannot be read: an array, the script's own arguments, or a file.
bool has_hidden_options(const Task& task, std::span<const jobfiles::Word> words) {
    for (std::size_t at = 1; at < words.size(); ++at) {
        const bool is_value = words[at - 1].text.starts_with('-');
        if (words[at].text.starts_with('$') && (!is_value || words[at].text.find_first_of("@*") != std::string::npos)) {
            return true;
        }
    }
    const std::vector<JobFile>& files = task.setup().folder.files;
    return task.stack.settings_names.empty() && task.stack.settings_text.empty() &&
           std::ranges::any_of(files, [&](const JobFile& file) {
               return file.syntax == jobfiles::Syntax::key_value && task.setup().is_argument(file);
           });
}

/// Words that a variable supplies, as in "ior $OPTIONS", can be read but not edited in place.
std::vector<jobfiles::Word> expanded_words(const JobFile& script, const ScriptCommand& command, std::size_t from) {
    std::vector<jobfiles::Word> words;
    for (std::size_t index = from; index < command.words.size(); ++index) {
        const std::string text = jobfiles::expand_word(script, command, command.words[index].text);
        for (const std::string_view part : split_words(text)) {
            words.push_back({std::string(part), 0, 0});
        }
    }
    return words;
}

std::optional<std::vector<jobfiles::TextEdit>> edit_command(const Task& task, const JobFile& script,
                                                            const ScriptCommand& command, std::size_t program,
                                                            bool takes_value, const std::string& typed) {
    const auto option = own_option(task, command.words, program + 1, takes_value);
    if (option && task.action.remove) {
        std::vector<jobfiles::Word> rest = command.words;
        rest[option->first_word].text = takes_value ? "" : option->prefix;
        // An option that is given twice may mean more than it does once.
        if (own_option(task, rest, program + 1, takes_value)) {
            return std::nullopt;
        }
    }
    if (option && task.action.remove && !takes_value && !option->prefix.empty()) {
        return std::vector{jobfiles::replace_word(command.words[option->first_word], option->prefix)};
    }
    if (option) {
        return task.action.remove
                   ? std::vector{jobfiles::remove_words(script, command, option->first_word, option->word_count)}
                   : change_option(script, command, *option, task.value());
    }
    if (task.action.remove || own_option(task, expanded_words(script, command, program), 1, takes_value)) {
        return std::nullopt;
    }
    return std::vector{jobfiles::insert_words(command, command.words.size() - 1, typed)};
}

std::optional<FoundOption> logged_option(const Task& task, bool takes_value) {
    std::vector<jobfiles::Word> words;
    words.reserve(task.setup().words.size());
    for (const std::string& word : task.setup().words) {
        words.push_back({word, 0, 0});
    }
    return own_option(task, words, 1, takes_value);
}

} // namespace

std::size_t count_mentions(std::string_view text, std::string_view name, std::string_view joiners) {
    const auto is_part = [&](std::size_t at) { return at < text.size() && is_name_character(text[at]); };
    std::size_t count = 0;
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::size_t end = at + name.size();
        const bool goes_on = is_part(end) || (end < text.size() && contains(joiners, text.substr(end, 1)));
        count += is_part(at - 1) || goes_on ? 0U : 1U;
    }
    return count;
}

std::optional<FoundOption> find_option(std::span<const jobfiles::Word> words, std::size_t from,
                                       std::span<const std::string> names, bool takes_value,
                                       std::string_view letters_with_values) {
    std::optional<FoundOption> last;
    for (std::size_t index = from; index < words.size(); ++index) {
        for (const std::string& name : names) {
            if (auto found = option_at(words, index, name, takes_value, letters_with_values)) {
                last = std::move(found);
            }
        }
    }
    return last;
}

std::optional<std::vector<jobfiles::TextEdit>> change_option(const JobFile& script, const ScriptCommand& command,
                                                             const FoundOption& option, std::string_view value) {
    const jobfiles::Word& word = command.words[option.first_word + option.word_count - 1];
    if (contains(option.value, "$") || contains(option.value, "`")) {
        const std::string_view name = variable_in(option.value);
        const auto variable = jobfiles::find_variable(script, name, &command);
        if (!variable || contains(variable->value, "$")) {
            return std::nullopt;
        }
        // Its assignment, and this use.
        if (count_mentions(script.text, name) == 2) {
            return std::vector{jobfiles::TextEdit{variable->begin, variable->end, jobfiles::shell_quote(value)}};
        }
    }
    // The rest of the word would lose its quotes.
    if (const std::string rest = option.prefix + option.suffix; !rest.empty() && jobfiles::shell_quote(rest) != rest) {
        return std::nullopt;
    }
    return std::vector{jobfiles::replace_word(word, option.prefix + jobfiles::shell_quote(value) + option.suffix)};
}

Step plan_option(const Task& task) {
    const Action& action = task.action;
    const JobSetup& setup = task.setup();
    const bool takes_value = !action.value.empty() || !action.enough.empty();
    const std::string typed =
        action.options[0] + (action.value.empty() ? "" : " " + jobfiles::shell_quote(task.value()));
    const std::string text = action.remove ? "remove " + action.options[0] : typed;

    const auto logged = logged_option(task, takes_value);
    const auto logged_value = logged ? std::optional(logged->value) : std::nullopt;
    if (!setup.launch || !setup.launch->program_word) {
        return task.judge(logged_value, text);
    }
    const Launch& launch = *setup.launch;
    const JobFile& script = *launch.script;
    const std::size_t program = launch.program_word.value_or(0);
    const std::vector<jobfiles::Word> words = expanded_words(script, launch.command(), program);
    auto present = own_option(task, words, 1, takes_value);
    if (!present && has_hidden_options(task, words)) {
        Step step = task.judge(logged_value, text);
        step.is_open = true;
        return step;
    }
    const bool is_open = present && contains(present->value, "$");
    // The log knows what a variable held that the script does not set.
    present = is_open && logged ? logged : present;

    Step step = task.judge(present ? std::optional(present->value) : std::nullopt, text);
    step.is_open = is_open;
    step.file = script.path;
    step.line = launch.command().line;
    if (action.remove && logged && !present) {
        step.state = Step::State::set_already;
        step.present = "no " + action.options[0];
    }
    const std::string old_value = present ? (takes_value ? present->value : action.options[0]) : "";
    step.loose.value = takes_value || action.remove ? step.loose.value : action.options[0];
    for (const ScriptCommand& command : launch.commands) {
        const auto word =
            &command == &launch.command() ? std::optional(program) : find_program(script, command, action.of);
        if (word) {
            add_edit(step, script, old_value, edit_command(task, script, command, *word, takes_value, typed));
        }
    }
    return step;
}

} // namespace iosage::advise
