#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/paths.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::ScriptCommand;

std::string expanded(const Launch& launch, const ScriptCommand& command, const jobfiles::Word& word) {
    std::string path = jobfiles::expand_word(*launch.script, command, word.text);
    path.erase(path.find_last_not_of('/') + 1);
    return path;
}

std::string as_written(const Launch& launch, const jobfiles::Word& word) {
    return launch.script->text.substr(word.begin, word.end - word.begin);
}

/// A pattern for a name whose variables may hold anything: "out_*" for "out_$SLURM_JOB_ID".
std::string striped_pattern_of(std::string_view name) {
    std::string pattern;
    for (std::size_t at = 0; at < name.size(); ++at) {
        pattern += name[at] == '$' ? '*' : name[at];
        if (name.substr(at).starts_with("${") || name.substr(at).starts_with("$(")) {
            at = std::min(name.find_first_of("})", at), name.size());
        }
        while (pattern.back() == '*' && at + 1 < name.size() && name[at] != '}' && name[at] != ')' &&
               is_name_character(name[at + 1])) {
            ++at;
        }
    }
    return pattern;
}

/// Whether a path in the script can be the folder or one above it. A script's working folder and many of
/// its variables are unknown, so only the parts that are spelled out are compared.
bool may_cover(std::string_view path, const std::optional<std::string>& folder) {
    if (!folder) {
        return true;
    }
    if (path.starts_with('/') && !contains(path, "$")) {
        return lies_in(*folder, path) || std::filesystem::path(path).parent_path() == *folder;
    }
    const std::string_view last = base_name(path);
    return last == "." || last == ".." || matches_glob(fmt::format("*/{}/*", striped_pattern_of(last)), *folder + '/');
}

const ScriptCommand* last_setstripe(const Launch& launch, const std::optional<std::string>& folder) {
    for (std::size_t index = launch.index; index-- > 0;) {
        const ScriptCommand& command = launch.commands[index];
        if (command.words.size() > 2 && base_name(command.words[0].text) == "lfs" &&
            command.words[1].text == "setstripe" &&
            may_cover(expanded(launch, command, command.words.back()), folder)) {
            return &command;
        }
    }
    return nullptr;
}

/// lfs refuses a count beside -d, --copy, --yaml or a list of targets, so only the options of a plain layout pass.
bool takes_a_count(const Launch& launch, const ScriptCommand& command) {
    const std::vector<std::string> plain{"-c*",
                                         "-C*",
                                         "-S*",
                                         "-s*",
                                         "-i*",
                                         "-p*",
                                         "-1",
                                         "--stripe?count*",
                                         "--overstripe-count*",
                                         "--stripe?size*",
                                         "--size*",
                                         "--stripe?index*",
                                         "--index*",
                                         "--pool*"};
    for (std::size_t at = 2; at + 1 < command.words.size(); ++at) {
        const std::string text = expanded(launch, command, command.words[at]);
        const bool is_value = command.words[at - 1].text.starts_with('-') && !text.starts_with('-');
        if (!is_value &&
            (command.words[at].text.starts_with('$') || (text.starts_with('-') && !matches_any(plain, text)))) {
            return false;
        }
    }
    return true;
}

/// A folder from which the job takes an input is there before it starts.
bool holds_an_input(const Task& task, const std::string& folder) {
    return std::ranges::any_of(task.facts.job().activity().files, [&](const detect::FileUse& file) {
        return file.is_input() && lies_in(file.name, folder);
    });
}

Step change_setstripe(const Task& task, const Launch& launch, const ScriptCommand& command, const std::string& typed) {
    const std::array<std::string, 5> counts{"-c", "--stripe-count", "--stripe_count", "-C", "--overstripe-count"};
    const std::array<std::string, 2> components{"-E", "--component-end"};
    const auto option = find_option(command.words, 2, counts, true);
    const std::string count = option ? jobfiles::expand_word(*launch.script, command, option->value) : "";
    Step step = task.judge(option ? std::optional(count) : std::nullopt, typed);
    step.file = launch.script->path;
    step.line = command.line;
    step.present = fmt::format("{} -c {}", task.action.key, count);
    if (find_option(command.words, 2, components, true) || contains(count, "$")) {
        // A progressive layout, or a count worked out at run time, is someone's considered choice.
        step.state = Step::State::set_already;
    } else if (!takes_a_count(launch, command)) {
        step.cautions.push_back(
            fmt::format("Line {} has options that may not go with a stripe count, so it is not edited.", command.line));
        return step;
    }
    add_edit(step, *launch.script, count,
             option ? change_option(*launch.script, command, *option, task.value())
                    : std::vector{jobfiles::insert_words(command, 1, "-c " + task.value())});
    return step;
}

bool is_same_folder(const std::string& path, const std::string& folder) {
    const std::string pattern = striped_pattern_of(base_name(path));
    return path == folder || folder.ends_with('/' + path) ||
           (contains(path, "$") && pattern != "*" && matches_glob(pattern, base_name(folder)));
}

/// The script's own word for the folder; where the log hides the folder, for the last one that it makes.
std::optional<std::string> folder_in_script(const Launch& launch, const std::optional<std::string>& folder) {
    bool is_before_cd = false;
    for (std::size_t index = launch.index; index-- > 0;) {
        const ScriptCommand& command = launch.commands[index];
        const std::string_view program = command.first_word();
        for (std::size_t at = 1; at < command.words.size() && (program == "mkdir" || program == "cd"); ++at) {
            const jobfiles::Word& word = command.words[at];
            const std::string path = expanded(launch, command, word);
            const bool fits = folder ? is_same_folder(path, *folder) : program == "mkdir" && !path.starts_with('-');
            if (fits && program == "cd" && !is_before_cd) {
                return ".";
            }
            // At the launch, the word must still mean what it did.
            const bool is_stable =
                (!is_before_cd || path.starts_with('/')) && expanded(launch, launch.command(), word) == path;
            if (fits && is_stable) {
                return as_written(launch, word);
            }
        }
        is_before_cd = is_before_cd || program == "cd";
    }
    return std::nullopt;
}

} // namespace

Step plan_stripes(const Task& task) {
    const auto folder = task.facts.folder();
    const auto line_for = [&](std::string_view word) {
        return fmt::format("{} -c {} {}", task.action.key, task.value(), word);
    };
    const std::string logged = jobfiles::shell_quote(folder.value_or("FOLDER"));
    const std::optional<Launch>& launch = task.setup().launch;
    if (!launch) {
        return task.judge(std::nullopt, line_for(logged));
    }
    if (const ScriptCommand* command = last_setstripe(*launch, folder)) {
        return change_setstripe(task, *launch, *command, line_for(logged));
    }
    const auto own_word = folder_in_script(*launch, folder);
    std::string word = own_word.value_or(folder ? logged : ".");
    for (const jobfiles::Word& argument : launch->command().words) {
        // The next run's folder may differ from the log's, as one named for the job does.
        if (folder && !own_word && is_same_folder(expanded(*launch, launch->command(), argument), *folder)) {
            word = as_written(*launch, argument);
        }
    }
    Step step = task.judge(std::nullopt, line_for(word));
    step.loose.value = step.loose.text;
    const auto moves = [](const ScriptCommand& command) { return is_among(command.first_word(), "cd pushd mkdir rm"); };
    if (std::ranges::any_of(launch->leading_commands(), moves)) {
        return step;
    }
    std::vector<jobfiles::TextEdit> bytes;
    if (folder && !own_word) {
        step.hazard = holds_an_input(task, *folder) ? ""
                                                    : "The folder is made before the launch. A program that makes it "
                                                      "itself may stop, or take it for an earlier run's.";
        bytes.push_back(jobfiles::insert_line_before(*launch->script, launch->command(), "mkdir -p " + word));
    }
    bytes.push_back(jobfiles::insert_line_before(*launch->script, launch->command(), step.loose.text));
    add_edit(step, *launch->script, "", bytes);
    if (!folder) {
        step.cautions.emplace_back("The log does not show the files' folder, so check that this is the one.");
    }
    return step;
}

} // namespace iosage::advise
