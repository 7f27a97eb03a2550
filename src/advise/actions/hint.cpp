#include <fmt/format.h>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

constexpr std::string_view cray_variable = "MPICH_MPIIO_HINTS";
constexpr std::string_view romio_variable = "ROMIO_HINTS";

/// Cray's entries are "pattern:k=v:k=v", joined by commas. Any other list is one entry, "k=v;k=v".
std::optional<std::string_view> entry_for(const Task& task, std::string_view list, bool is_cray) {
    if (!is_cray) {
        return list;
    }
    const detect::FileUse* file = task.facts.largest();
    for (const std::string_view entry : split(list, ',')) {
        const std::string pattern = "*" + std::string(trim(entry.substr(0, entry.find(':'))));
        if (contains(entry, ":") && (file == nullptr || matches_glob(pattern, file->name))) {
            return entry;
        }
    }
    return std::nullopt;
}

Step plan_in_list(const Task& task, std::string_view variable) {
    const bool is_cray = variable == cray_variable;
    const std::string pair = fmt::format("{}={}", task.action.key, task.value());
    const std::string alone = is_cray ? "*:" + pair : pair;
    // A module or the site may have set hints, which must stay.
    const std::string inherited = fmt::format("${{{0}:+${0}{1}}}", variable, is_cray ? ',' : ';');
    const std::string typed = fmt::format("export {}=\"{}\"{}", variable, inherited, jobfiles::shell_quote(alone));
    const auto found = find_in_environment(task.setup(), variable);
    if (!found || found->variable.value.empty()) {
        Step step = task.judge(std::nullopt, typed);
        if (const auto& launch = task.setup().launch) {
            const auto before = [&](const std::string& line) {
                return std::vector{jobfiles::insert_line_before(*launch->script, launch->command(), line)};
            };
            const auto bytes = jobfiles::set_variable(*launch->script, variable, alone, launch->command());
            const bool is_export = bytes == before(fmt::format("export {}={}", variable, jobfiles::shell_quote(alone)));
            add_edit(step, *launch->script, "", is_export ? before(typed) : bytes);
        }
        return step;
    }
    std::string_view list = found->variable.value;
    list.remove_prefix(list.starts_with(inherited) ? inherited.size() : 0);
    const char separator = is_cray ? ':' : ';';
    const auto entry = entry_for(task, list, is_cray);
    std::optional<std::string_view> present;
    for (const std::string_view item : split(entry.value_or(""), separator)) {
        if (contains(item, "=") && trim(item.substr(0, item.find('='))) == task.action.key) {
            present = trim(item.substr(item.find('=') + 1));
        }
    }
    Step step = task.judge(present ? std::optional(std::string(*present)) : std::nullopt, typed);
    step.file = found->file->path;
    step.line = found->variable.line;

    // The edits go inside the value as it is written, so that its quotes and variables stay.
    const std::size_t begin = found->variable.begin;
    const std::size_t inside = found->file->text.substr(begin, found->variable.end - begin).find(list);
    if (inside == std::string::npos || (!present && contains(list, "$"))) {
        return step;
    }
    const auto offset = [&](std::string_view part) {
        return begin + inside + static_cast<std::size_t>(part.data() - list.data());
    };
    const std::size_t end = offset(entry.value_or(list)) + entry.value_or(list).size();
    std::vector<jobfiles::TextEdit> bytes{{end, end, entry ? separator + pair : ",*:" + pair}};
    if (present) {
        bytes = {{offset(*present), offset(*present) + present->size(), task.value()}};
    } else if (!is_cray && inside == 0) {
        // Outside quotes a semicolon would end the command.
        bytes = {{begin, end, fmt::format("\"{};{}\"", list, pair)}};
    }
    add_edit(step, *found->file, present.value_or(""), bytes);
    return step;
}

/// The one that ROMIO_HINTS names, or else the first.
const JobFile* hints_file(const JobSetup& setup, const std::optional<FoundVariable>& named) {
    for (const JobFile& file : setup.folder.files) {
        if (file.syntax == jobfiles::Syntax::hints &&
            (!named || base_name(named->variable.value) == base_name(file.path))) {
            return &file;
        }
    }
    return nullptr;
}

Step plan_in_file(const Task& task, const JobFile& file, const std::string& line) {
    const std::vector<jobfiles::Setting> found = jobfiles::find_settings(file, {task.action.key});
    Step step = task.judge(found.empty() ? std::nullopt : std::optional(found[0].value), line);
    step.file = file.path;
    step.line = found.empty() ? 0 : found[0].line;
    add_edit(step, file, found.empty() ? "" : found[0].value,
             jobfiles::set_setting(file, {task.action.key}, task.value()));
    return step;
}

} // namespace

Step plan_hint(const Task& task) {
    const JobSetup& setup = task.setup();
    if (!task.action.carrier.empty()) {
        return plan_in_list(task, task.action.carrier);
    }
    const std::string mpi = task.facts.text("mpi");
    if (mpi == "cray") {
        return plan_in_list(task, cray_variable);
    }
    const std::string line = fmt::format("{} {}", task.action.key, task.value());
    const auto named = find_in_environment(setup, romio_variable);
    const bool gets_own_file = setup.launch && !named && mpi == "mpich";
    if (const JobFile* file = gets_own_file ? nullptr : hints_file(setup, named)) {
        Step step = plan_in_file(task, *file, line);
        if (setup.launch && !named) {
            step.cautions.push_back(fmt::format("The script does not set ROMIO_HINTS to {}.", file->path));
        }
        return step;
    }
    Step step = task.judge(std::nullopt, line);
    if (setup.launch && gets_own_file) {
        const Launch& launch = *setup.launch;
        // ROMIO reads one file only, so ours must take in the one that is in force.
        const std::string lines = fmt::format("other_hints=$(grep -sv {0} \"${{{1}:-/etc/romio-hints}}\" || true)\n"
                                              "export {1}=\"$PWD/romio_hints.$$\"\n"
                                              "printf '%s\\n' {2} \"$other_hints\" > \"${1}\"",
                                              jobfiles::shell_quote(fmt::format("^{}[[:space:]]", task.action.key)),
                                              romio_variable, jobfiles::shell_quote(line));
        add_edit(step, *launch.script, "", {{jobfiles::insert_line_before(*launch.script, launch.command(), lines)}});
    } else if (named) {
        // The script may write the file itself.
        step.state = contains(named->file->text, line) ? Step::State::set_already : step.state;
        step.file = named->file->path;
        step.line = named->variable.line;
        step.present = line;
    }
    return step;
}

} // namespace iosage::advise
