#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/text.h"
#include "jobfiles/variables.h"

namespace iosage {
namespace {

using jobfiles::ScriptCommand;

std::string spelled_out(const Launch& launch, const ScriptCommand& command) {
    std::vector<std::string> words;
    for (const auto* part : {&command.assignments, &command.words}) {
        for (const jobfiles::Word& word : *part) {
            words.push_back(jobfiles::expand_word(*launch.script, command, word.text));
        }
    }
    return join(words, " ");
}

/// Marks the step as made if a command up to the launch matches one of the patterns.
bool is_in_script(Step& step, const Launch& launch, const std::vector<std::string>& patterns) {
    for (std::size_t index = 0; index <= launch.index; ++index) {
        const ScriptCommand& command = launch.commands[index];
        if (!command.words.empty() && matches_any(patterns, spelled_out(launch, command))) {
            step.state = Step::State::set_already;
            step.file = launch.script->path;
            step.line = command.line;
            step.present = command.words[0].text;
            return true;
        }
    }
    return false;
}

} // namespace

Step plan_lines(const Task& task) {
    std::vector<std::string> lines;
    lines.reserve(task.action.lines.size());
    for (const std::string& line : task.action.lines) {
        lines.push_back(task.facts.fill(line, true));
    }
    Step step;
    step.loose = {task.facts.fill(task.action.key), join(lines, "\n"), join(lines, "\n")};
    const std::optional<Launch>& launch = task.setup().launch;
    if (!launch ||
        is_in_script(step, *launch, task.action.enough.empty() ? std::vector{lines[0]} : task.action.enough)) {
        return step;
    }
    step.file = launch->script->path;
    step.line = launch->command().line;
    std::vector<jobfiles::TextEdit> bytes;
    bytes.reserve(lines.size());
    for (const std::string& line : lines) {
        bytes.push_back(jobfiles::insert_line_before(*launch->script, launch->command(), line));
    }
    const bool lacks_a_path =
        std::any_of(task.action.lines.begin(), task.action.lines.end(), [&](const std::string& line) {
            return (contains(line, "{folder}") && !task.facts.folder()) ||
                   (contains(line, "{file}") && task.facts.text("file") == "FILE");
        });
    if (!lacks_a_path) {
        add_edit(step, *launch->script, "", bytes);
    }
    return step;
}

Step plan_broadcast(const Task& task) {
    const std::string path = task.facts.text("file");
    const std::string name(base_name(path));
    const std::string copy =
        fmt::format("{}/{}", task.facts.fill(task.action.value, true), jobfiles::shell_quote(name));
    const auto command_for = [&](std::string_view source) {
        return fmt::format("{} {} {}", task.action.key, source, copy);
    };
    Step step;
    step.loose = {task.action.key, command_for(jobfiles::shell_quote(path)), command_for(jobfiles::shell_quote(path))};
    const std::optional<Launch>& launch = task.setup().launch;
    if (!launch || is_in_script(step, *launch, {fmt::format("{} *{}*", task.action.key, name)})) {
        return step;
    }
    const jobfiles::JobFile& script = *launch->script;
    if (!contains(script.text, "#SBATCH") && !contains(script.text, "srun")) {
        step.state = Step::State::absent;
        return step;
    }
    for (const jobfiles::Word& word : launch->command().words) {
        const std::string argument = jobfiles::expand_word(script, launch->command(), word.text);
        if (base_name(argument) == name && !argument.starts_with('-') && !contains(argument, "=")) {
            step.loose.value = command_for(std::string_view(script.text).substr(word.begin, word.end - word.begin));
            add_edit(step, script, "",
                     {{jobfiles::insert_line_before(script, launch->command(), step.loose.value),
                       jobfiles::replace_word(script, word, copy)}});
            break;
        }
    }
    return step;
}

} // namespace iosage
