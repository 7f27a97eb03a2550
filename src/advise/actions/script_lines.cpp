#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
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

constexpr std::string_view copy_variable = "local_copy";

/// Programs find an index, or name their output, by an input's path: genome.fa.fai, table.out.
bool has_companions(const Task& task, std::string_view path) {
    const std::string_view name = base_name(path);
    const std::string_view stem = name.substr(0, name.rfind('.'));
    return std::ranges::any_of(task.facts.job().activity().files, [&](const detect::FileUse& file) {
        const std::string_view other = base_name(file.name);
        return file.name != path && other.starts_with(stem) && (other == stem || !is_letter(other[stem.size()]));
    });
}

/// The launch's one word for the file, if a line before the launch finds the same file under it.
const jobfiles::Word* argument_to_copy(const Launch& launch, std::string_view name) {
    const std::string& text = launch.script->text;
    std::vector<const jobfiles::Word*> found;
    for (const jobfiles::Word& word : launch.command().words) {
        const std::string argument = jobfiles::expand_word(*launch.script, launch.command(), word.text);
        if (argument.starts_with("--chdir") || argument == "-D" || argument.ends_with("-wdir")) {
            return nullptr;
        }
        // Launches that run side by side would share the copy.
        const bool may_vary = contains(argument, "$") && contains(text, "wait");
        if (base_name(argument) == name && !argument.starts_with('-') &&
            argument.find_first_of("=*?") == std::string::npos && !may_vary) {
            found.push_back(&word);
        }
    }
    return found.size() == 1 && launch.leading_commands().empty() && !contains(text, copy_variable) ? found[0]
                                                                                                    : nullptr;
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
    const bool lacks_a_path = std::ranges::any_of(task.action.lines, [&](const std::string& line) {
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
    // The copy has the job's own name, as another job may have left one. If it fails, the job reads the original.
    const auto lines_for = [&](std::string_view source) {
        return fmt::format("{0}={1}/$SLURM_JOB_ID.{2}\n{3} --force {4} \"${0}\" || {0}={4}", copy_variable,
                           task.facts.fill(task.action.value, true), jobfiles::shell_quote(name), task.action.key,
                           source);
    };
    Step step;
    step.loose = {task.action.key, lines_for(jobfiles::shell_quote(path)), lines_for(jobfiles::shell_quote(path))};
    const std::optional<Launch>& launch = task.setup().launch;
    if (!launch || is_in_script(step, *launch, {fmt::format("{} *{}*", task.action.key, name)})) {
        return step;
    }
    const jobfiles::JobFile& script = *launch->script;
    if (!contains(script.text, "#SBATCH") && !contains(script.text, "srun")) {
        step.state = Step::State::absent;
        return step;
    }
    if (has_companions(task, path)) {
        step.cautions.push_back(
            fmt::format("Other files of the job are named after {}, so the program may need it where it is.", name));
    } else if (const jobfiles::Word* word = argument_to_copy(*launch, name)) {
        step.loose.value = lines_for(std::string_view(script.text).substr(word->begin, word->end - word->begin));
        add_edit(step, script, "",
                 {{jobfiles::insert_line_before(script, launch->command(), step.loose.value),
                   jobfiles::replace_word(*word, fmt::format("\"${}\"", copy_variable))}});
    }
    return step;
}

} // namespace iosage::advise
