#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;
using jobfiles::ScriptCommand;

/// A dump or restart command, and the words of it that name files.
struct Output {
    const JobFile* file;
    std::vector<ScriptCommand> commands;
    std::size_t index;
    std::vector<std::size_t> names;

    [[nodiscard]] const ScriptCommand& command() const { return commands[index]; }
    [[nodiscard]] bool is_dump() const { return command().words[0].text == "dump"; }
    /// From the command up to its undump, after which the ID may name another dump.
    [[nodiscard]] std::span<const ScriptCommand> commands_while_open() const {
        const auto rest = std::span(commands).subspan(index);
        return {rest.begin(), std::ranges::find_if(rest, [&](const ScriptCommand& other) {
                    return other.words.size() > 1 && other.words[0].text == "undump" &&
                           other.words[1].text == command().words[1].text;
                })};
    }
};

/// A pattern for what a name in the script becomes: the step, the writer and any variable may be anything.
std::string pattern_of(std::string_view name) {
    std::string pattern;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (name[at] == '$') {
            at = name.substr(at).starts_with("${") ? std::min(name.find('}', at), name.size()) : at + 1;
            pattern += '*';
        } else if (name[at] == '%') {
            // The log may be from before the name was split.
            pattern.erase(pattern.find_last_not_of("._-") + 1);
            pattern += '*';
        } else {
            pattern += name[at];
        }
    }
    return std::string(base_name(pattern));
}

std::vector<std::size_t> name_words(const ScriptCommand& command) {
    const std::vector<jobfiles::Word>& words = command.words;
    if (words.size() > 5 && words[0].text == "dump") {
        return {5};
    }
    if (words.size() > 2 && words[0].text == "restart") {
        const bool has_two = words.size() > 3 && words[3].text != "nfile" && words[3].text != "fileper";
        return has_two ? std::vector<std::size_t>{2, 3} : std::vector<std::size_t>{2};
    }
    return {};
}

/// The commands that write the finding's files.
std::vector<Output> find_outputs(const Task& task) {
    std::vector<Output> outputs;
    for (const JobFile& file : task.setup().folder.files) {
        if (file.syntax != jobfiles::Syntax::lammps) {
            continue;
        }
        const std::vector<ScriptCommand> commands = jobfiles::read_commands(file);
        for (std::size_t index = 0; index < commands.size(); ++index) {
            const std::vector<std::size_t> names = name_words(commands[index]);
            const auto is_written = [&](std::uint32_t member) {
                const detect::FileUse& logged = task.facts.job().activity().files[member];
                return logged.amounts[detect::Amount::bytes_written] > 0 &&
                       std::ranges::any_of(names, [&](std::size_t word) {
                           return is_anonymised(logged.name) ||
                                  path_matches(pattern_of(commands[index].words[word].text) + '*', logged.name);
                       });
            };
            if (std::ranges::any_of(task.facts.files(), is_written)) {
                outputs.push_back({&file, commands, index, names});
            }
        }
    }
    const auto is_argument = [&](const Output& output) { return task.setup().is_argument(*output.file); };
    if (std::ranges::any_of(outputs, is_argument)) {
        std::erase_if(outputs, [&](const Output& output) { return !is_argument(output); });
    }
    return outputs;
}

/// The word with a keyword's value, in the restart command or in the last dump_modify that has it.
const jobfiles::Word* keyword_value(const Output& output, std::string_view keyword) {
    const jobfiles::Word* value = nullptr;
    for (const ScriptCommand& command : output.commands_while_open()) {
        const bool concerns_it = output.is_dump()
                                     ? command.words.size() > 1 && command.words[0].text == "dump_modify" &&
                                           command.words[1].text == output.command().words[1].text
                                     : &command == &output.command();
        for (std::size_t at = 2; concerns_it && at + 1 < command.words.size(); ++at) {
            value = command.words[at].text == keyword ? &command.words[at + 1] : value;
        }
    }
    return value;
}

jobfiles::TextEdit add_keyword(const Output& output, std::string_view keyword, std::string_view value) {
    const ScriptCommand& command = output.command();
    return output.is_dump()
               ? jobfiles::insert_line_after(*output.file, command,
                                             fmt::format("dump_modify {} {} {}", command.words[1].text, keyword, value))
               : jobfiles::insert_words(command, command.words.size() - 1, fmt::format("{} {}", keyword, value));
}

/// Some styles cannot write several files, nor can a sorted dump.
bool can_split(const Output& output) {
    const std::vector<std::string> single{"dcd",   "xtc",     "xyz*", "extxyz",  "yaml",    "image",
                                          "movie", "netcdf*", "h5md", "molfile", "*/adios", "*/mpiio"};
    const jobfiles::Word* order = keyword_value(output, "sort");
    return !output.is_dump() ||
           (!matches_any(single, output.command().words[3].text) && (order == nullptr || order->text == "off"));
}

/// Whether a word of another command may name one of the output's files.
bool may_name(const Task& task, const Output& output, std::string_view word, bool any_name_counts) {
    const std::string pattern = pattern_of(word);
    if (pattern.find_first_not_of("*._-") == std::string::npos) {
        return any_name_counts;
    }
    return std::ranges::any_of(output.names, [&](std::size_t index) {
        const std::string own = pattern_of(output.command().words[index].text);
        const auto fits_both = [&](std::uint32_t member) {
            const std::string_view logged = task.facts.job().activity().files[member].name;
            return path_matches(own, logged) && path_matches(pattern, logged);
        };
        const bool is_spelled_out = own.find_first_not_of("*._-") != std::string::npos;
        return (is_spelled_out && (matches_glob(own, pattern) || matches_glob(pattern, own))) ||
               std::ranges::any_of(task.facts.files(), fits_both);
    });
}

/// A command that reads the output would find nothing under its old name, or an earlier run's.
bool is_read_again(const Task& task, const Output& output) {
    const auto reads_it = [&](const JobFile& file, const ScriptCommand& command) {
        const std::string_view verb = command.first_word();
        const bool is_reader = output.is_dump() ? verb == "rerun" || verb == "read_dump" : verb == "read_restart";
        const bool is_launch = task.setup().is_launch(file, command);
        const bool may_read = file.syntax == jobfiles::Syntax::shell ? !verb.empty() && verb != "rm" && !is_launch
                                                                     : is_reader || verb == "shell" || verb == "if";
        for (std::size_t at = 1; may_read && at < command.words.size(); ++at) {
            if (std::ranges::any_of(split_words(command.words[at].text), [&](std::string_view word) {
                    return may_name(task, output, word, is_reader && at == 1);
                })) {
                return true;
            }
        }
        return false;
    };
    return std::ranges::any_of(task.setup().folder.files, [&](const JobFile& file) {
        return std::ranges::any_of(jobfiles::read_commands(file),
                                   [&](const ScriptCommand& command) { return reads_it(file, command); });
    });
}

/// Whether the input goes on to a command that may read the dump before it is closed.
bool is_read_while_open(const Output& output) {

    return std::ranges::any_of(output.commands_while_open(), [&](const ScriptCommand& command) {
        return is_among(command.words[0].text, "shell python rerun read_dump");
    });
}

/// LAMMPS stops at "buffer yes" for any other style.
bool can_buffer(const Output& output) {
    const std::vector<std::string> styles{"atom*", "custom*", "cfg*", "local*", "xyz*", "extxyz", "grid"};
    return matches_any(styles, output.command().words[3].text);
}

/// Before the extension, which tells LAMMPS the format.
jobfiles::TextEdit add_percent(const JobFile& file, const jobfiles::Word& word) {
    const std::string_view raw = std::string_view(file.text).substr(word.begin, word.end - word.begin);
    const std::size_t dot = raw.rfind('.');
    const bool has_extension = dot != std::string_view::npos && dot > 0 && raw.find('/', dot) == std::string_view::npos;
    const std::size_t at = word.begin + (has_extension ? dot : raw.find_last_not_of("'\"") + 1);
    return {at, at, ".%"};
}

void split_output(const Task& task, const Output& output, Step& step) {
    const jobfiles::Word& name = output.command().words[output.names[0]];
    const bool is_split = contains(name.text, "%");
    if (is_split && (keyword_value(output, "nfile") != nullptr || keyword_value(output, "fileper") != nullptr)) {
        step.file = output.file->path;
        step.line = output.command().line;
        step.present = fmt::format("{} {}", output.command().words[0].text, name.text);
        return;
    }
    if (is_read_again(task, output)) {
        return;
    }
    std::vector<jobfiles::TextEdit> bytes;
    for (const std::size_t word : is_split ? std::vector<std::size_t>() : output.names) {
        bytes.push_back(add_percent(*output.file, output.command().words[word]));
    }
    bytes.push_back(add_keyword(output, "nfile", task.value()));
    step.loose.key = output.command().words[0].text;
    add_edit(step, *output.file, name.text, bytes);
}

} // namespace

Step plan_lammps_split(const Task& task) {
    Step step;
    step.loose = {task.action.key, "% in the name, nfile " + task.value(),
                  fmt::format("dump ID GROUP STYLE N NAME.%\ndump_modify ID nfile {}", task.value())};
    const std::vector<Output> outputs = find_outputs(task);
    for (const Output& output : outputs) {
        if (can_split(output)) {
            split_output(task, output, step);
        }
    }
    if (!outputs.empty() && step.edits.empty()) {
        step.state = step.present.empty() ? Step::State::absent : Step::State::set_already;
    }
    return step;
}

Step plan_lammps_dump(const Task& task) {
    const std::string typed = fmt::format("dump_modify ID {} {}", task.action.key, task.value());
    Step result = task.judge(std::nullopt, typed);
    for (const Output& output : find_outputs(task)) {
        const jobfiles::Word* word = keyword_value(output, task.action.key);
        result = task.judge(word == nullptr ? std::nullopt : std::optional(word->text), typed);
        const bool fits = output.is_dump() && (task.action.key != "buffer" || can_buffer(output)) &&
                          (task.action.key != "flush" || !is_read_while_open(output));
        result.state = fits ? result.state : Step::State::absent;
        result.file = output.file->path;
        result.line = word == nullptr ? output.command().line : jobfiles::line_at(output.file->text, word->begin);
        add_edit(result, *output.file, word == nullptr ? "" : word->text,
                 {{word == nullptr ? add_keyword(output, task.action.key, task.value())
                                   : jobfiles::replace_word(*word, task.value())}});
        if (!result.edits.empty()) {
            break;
        }
    }
    return result;
}

} // namespace iosage::advise
