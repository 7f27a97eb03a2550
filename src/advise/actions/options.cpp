#include "advise/actions/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "base/text.h"
#include "jobfiles/variables.h"

namespace iosage {
namespace {

using jobfiles::JobFile;
using jobfiles::ScriptCommand;

std::optional<FoundOption> option_at(std::span<const jobfiles::Word> words, std::size_t index, const std::string& name,
                                     bool takes_value) {
    const std::string& word = words[index].text;
    if (word == name) {
        if (!takes_value) {
            return FoundOption{index, 1, "", ""};
        }
        return index + 1 < words.size() ? std::optional(FoundOption{index, 2, "", words[index + 1].text})
                                        : std::nullopt;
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

std::string_view variable_in(std::string_view word) {
    if (!word.starts_with('$')) {
        return {};
    }
    return word.starts_with("${") && word.ends_with('}') ? word.substr(2, word.size() - 3) : word.substr(1);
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
    const auto option = find_option(command.words, program + 1, task.action.options, takes_value);
    if (option) {
        return task.action.remove
                   ? std::vector{jobfiles::remove_words(script, command, option->first_word, option->word_count)}
                   : change_option(script, command, *option, task.value());
    }
    if (task.action.remove ||
        find_option(expanded_words(script, command, program), 1, task.action.options, takes_value)) {
        return std::nullopt;
    }
    return std::vector{jobfiles::insert_words(script, command, command.words.size() - 1, typed)};
}

} // namespace

std::optional<FoundOption> find_option(std::span<const jobfiles::Word> words, std::size_t from,
                                       std::span<const std::string> names, bool takes_value) {
    std::optional<FoundOption> last;
    for (std::size_t index = from; index < words.size(); ++index) {
        for (const std::string& name : names) {
            if (auto found = option_at(words, index, name, takes_value)) {
                last = std::move(found);
            }
        }
    }
    return last;
}

std::optional<std::vector<jobfiles::TextEdit>> change_option(const JobFile& script, const ScriptCommand& command,
                                                             const FoundOption& option, std::string_view value) {
    if (!contains(option.value, "$") && !contains(option.value, "`")) {
        const jobfiles::Word& word = command.words[option.first_word + option.word_count - 1];
        return std::vector{jobfiles::replace_word(script, word, option.prefix + jobfiles::shell_quote(value))};
    }
    const auto variable = jobfiles::find_variable(script, variable_in(option.value), &command);
    if (!variable || contains(variable->value, "$")) {
        return std::nullopt;
    }
    return std::vector{jobfiles::TextEdit{variable->begin, variable->end, jobfiles::shell_quote(value)}};
}

Step plan_option(const Task& task) {
    const Action& action = task.action;
    const JobSetup& setup = task.setup();
    const bool takes_value = !action.value.empty() || !action.enough.empty();
    const std::string typed =
        action.options[0] + (action.value.empty() ? "" : " " + jobfiles::shell_quote(task.value()));
    const std::string text = action.remove ? "remove " + action.options[0] : typed;

    std::vector<jobfiles::Word> logged_words;
    logged_words.reserve(setup.words.size());
    for (const std::string& word : setup.words) {
        logged_words.push_back({word, 0, 0});
    }
    const auto logged = find_option(logged_words, 1, action.options, takes_value);
    if (!setup.launch || !setup.launch->program_word) {
        return task.judge(logged ? std::optional(logged->value) : std::nullopt, text);
    }
    const Launch& launch = *setup.launch;
    const JobFile& script = *launch.script;
    const std::size_t program = launch.program_word.value_or(0);
    auto present = find_option(expanded_words(script, launch.command(), program), 1, action.options, takes_value);
    // The log knows what a variable held that the script does not set.
    present = present && logged && contains(present->value, "$") ? logged : present;

    Step step = task.judge(present ? std::optional(present->value) : std::nullopt, text);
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

} // namespace iosage
