#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "advise/recognition.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;
using jobfiles::Syntax;

std::string as_typed(const Task& task) {
    const Action& action = task.action;
    if (action.remove) {
        return "remove " + action.key;
    }
    const auto only = [&](Syntax syntax) { return action.paths.size() == 1 && action.paths.contains(syntax); };
    if (only(Syntax::openfoam)) {
        return fmt::format("{} {};", action.key, task.value());
    }
    return fmt::format("{}{}{}", action.key, only(Syntax::yaml) ? ": " : " = ", task.value());
}

/// The likeliest files of the right syntax. Of a stack whose files have no marks, only those with the key.
std::vector<const JobFile*> choose_files(const Task& task) {
    const bool is_known = !task.stack.settings_names.empty() || !task.stack.settings_text.empty();
    std::vector<const JobFile*> chosen;
    int best = 0;
    for (const auto [file, likelihood] : settings_files(task.stack, task.setup())) {
        const auto path = task.action.paths.find(file->syntax);
        if (path != task.action.paths.end() && likelihood >= best &&
            (is_known || !jobfiles::find_settings(*file, path->second).empty())) {
            chosen.push_back(file);
            best = likelihood;
        }
    }
    return chosen;
}

/// The value for each of a namelist's domains, where it has several.
std::string repeated_like(const JobFile& file, std::string_view present, const std::string& value) {
    if (file.syntax != Syntax::namelist || present.find_first_of("'\"") != std::string_view::npos) {
        return value;
    }
    return join(std::vector(split(present, ',').size(), value), ", ");
}

bool all_enough(const Task& task, const JobFile& file, std::string_view present) {
    const std::vector<std::string_view> values =
        file.syntax == Syntax::namelist ? split(present, ',') : std::vector{present};
    return std::ranges::all_of(values, [&](std::string_view value) { return task.is_enough(trim(value)); });
}

Step plan_in(const Task& task, const JobFile& file) {
    const jobfiles::KeyPath& path = task.action.paths.at(file.syntax);
    const std::vector<jobfiles::Setting> found = jobfiles::find_settings(file, path);
    // A key with a wildcard may stand in many groups, each of which counts; otherwise the last one wins.
    const auto lacking =
        std::ranges::find_if(found, [&](const auto& setting) { return !all_enough(task, file, setting.value); });
    const bool has_wildcard = std::ranges::count(path, "*") > 0;
    const jobfiles::Setting* present = found.empty() ? nullptr : &found.back();
    present = has_wildcard && lacking != found.end() ? &*lacking : present;

    Step step = task.judge(present == nullptr ? std::nullopt : std::optional(present->value), as_typed(task));
    if (present != nullptr) {
        step.file = file.path;
        step.line = present->line;
        step.state = all_enough(task, file, present->value) ? Step::State::set_already : step.state;
    }
    const std::string old_value = present == nullptr ? "" : present->value;
    auto bytes = task.action.remove ? jobfiles::remove_setting(file, path)
                                    : jobfiles::set_setting(file, path, repeated_like(file, old_value, task.value()));
    if (bytes && present != nullptr && !task.action.remove) {
        // Groups that lack the key, or have enough, are not at fault.
        std::erase_if(*bytes, [&](const jobfiles::TextEdit& edit) {
            return std::ranges::none_of(found, [&](const jobfiles::Setting& setting) {
                return edit.begin <= setting.end && setting.begin <= edit.end && !all_enough(task, file, setting.value);
            });
        });
    }
    add_edit(step, file, old_value, std::move(bytes));
    jobfiles::KeyPath neighbours = path;
    neighbours.back() = "*";
    if (!step.edits.empty() && path.size() > 1 && jobfiles::find_settings(file, neighbours).empty()) {
        step.edits[0].in_new_group = {path, task.value()};
    }
    return step;
}

} // namespace

bool is_in_a_settings_file(const Task& task) {
    const bool takes_any = task.action.value.empty() && task.action.enough.empty();
    return std::ranges::any_of(choose_files(task), [&](const JobFile* file) {
        return std::ranges::any_of(jobfiles::find_settings(*file, task.action.paths.at(file->syntax)),
                                   [&](const jobfiles::Setting& setting) {
                                       return takes_any || task.is_enough(trim(split(setting.value, ',')[0]));
                                   });
    });
}

Step plan_setting(const Task& task) {
    if (!task.action.options.empty()) {
        // The command line wins over the file.
        Step step = plan_option(task);
        if (!step.present.empty()) {
            return step;
        }
    }
    const std::vector<const JobFile*> files = choose_files(task);
    if (files.empty()) {
        return task.judge(std::nullopt, as_typed(task));
    }
    // Among equally likely files, the log came from one that lacks the change.
    const auto lacking = std::ranges::find_if(
        files, [&](const JobFile* file) { return plan_in(task, *file).state == Step::State::needed; });
    const JobFile* file = lacking == files.end() ? files[0] : *lacking;
    Step step = plan_in(task, *file);
    if (files.size() > 1) {
        step.cautions.push_back(fmt::format("{} may be the job's file instead; if so, name it with --job-files.",
                                            files[file == files[0] ? 1 : 0]->path));
    }
    return step;
}

} // namespace iosage::advise
