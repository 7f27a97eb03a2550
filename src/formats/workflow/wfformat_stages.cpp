#include <algorithm>

#include "base/text.h"
#include "formats/workflow/wfformat_entries.h"

namespace iosage::workflow {
namespace {

using Entries = WfFormatEntries;
constexpr std::string_view joints = "_-.#: ";

/// Fewer may be steps of their own, as pass1 and pass2 or samtools_sort and samtools_index are.
constexpr Index tasks_of_a_series = 4;

bool is_joint(char c) {
    return joints.find(c) != std::string_view::npos;
}

std::string_view without_digits(std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

/// Less an extension such as _ID0000012, _00000012 or -12.
std::string_view without_number(std::string_view name) {
    std::string_view stem = without_digits(name);
    if (stem.size() == name.size()) {
        return name;
    }
    if (stem.size() > 2 && lower_case(stem.substr(stem.size() - 2)) == "id" && is_joint(stem[stem.size() - 3])) {
        stem.remove_suffix(2);
    }
    const bool stands_apart = stem.empty() || is_joint(stem.back()) || name[stem.size()] == '0';
    return stands_apart ? stem.substr(0, stem.find_last_not_of(joints) + 1) : name;
}

bool starts_with_word(std::string_view name, std::string_view word) {
    return !word.empty() && name.starts_with(word) && (name.size() == word.size() || is_joint(name[word.size()]));
}

/// Pegasus puts the program before a job's name, which often starts with the program too: map_map_lane_3.
std::string_view without_echo(std::string_view name) {
    const std::string_view word = name.substr(0, name.find('_'));
    return word.size() > 1 && word.size() < name.size() && is_letter(word[0]) &&
                   starts_with_word(name.substr(word.size() + 1), word)
               ? word
               : name;
}

bool says_nothing(std::string_view stem) {
    const std::string word = lower_case(without_digits(stem));
    return word.empty() || word == "task" || word == "job" || word == "id" || word == "node";
}

/// Each task's stage so far.
struct Grouping {
    Numbering names;
    std::vector<Index> of_task;
    std::vector<Index> sizes;

    void add(std::string_view name) {
        of_task.push_back(names.number_of(name));
        sizes.resize(names.size());
        ++sizes[of_task.back()];
    }
    [[nodiscard]] std::string_view name(std::size_t task) const { return names[of_task[task]]; }
    [[nodiscard]] Index size(std::size_t task) const { return sizes[of_task[task]]; }
};

/// Tasks that are alone in their stage join under the name that `series` gives them, if enough of them do.
template <class Series> Grouping join_series(const Grouping& stages, Series series) {
    if (std::ranges::count(stages.sizes, 1) < tasks_of_a_series) {
        return stages;
    }
    Grouping proposed;
    for (std::size_t task = 0; task < stages.of_task.size(); ++task) {
        proposed.add(stages.size(task) == 1 ? series(task, stages.name(task)) : "");
    }
    Grouping joined;
    for (std::size_t task = 0; task < stages.of_task.size(); ++task) {
        const bool joins = proposed.size(task) >= tasks_of_a_series && !proposed.name(task).empty();
        joined.add(joins ? proposed.name(task) : stages.name(task));
    }
    return joined;
}

std::string_view stage_by_name(std::string_view name, bool names_a_stage, std::string_view program) {
    name = trim(name.substr(0, name.find(" (")));
    if (names_a_stage && !name.empty()) {
        return name;
    }
    const std::string_view stem = without_echo(without_number(name));
    if (says_nothing(stem) && !program.empty()) {
        return program;
    }
    return stem.empty() ? "task" : stem;
}

} // namespace

void form_stages(const WfFormatEntries& entries, const std::vector<Index>& programs, Workflow& workflow) {
    const auto line_of = [&](Index word) {
        const std::string_view text = word == Entries::none ? "" : trim(entries.words[word]);
        return contains(text, "\n") ? "" : text;
    };
    std::vector<Index> uses(entries.words.size());
    for (const Entries::Specified& task : entries.tasks) {
        if (task.name != Entries::none) {
            ++uses[task.name];
        }
    }
    const bool is_nextflow = contains(entries.engine, "nextflow");
    Grouping stages;
    for (std::size_t task = 0; task < entries.tasks.size(); ++task) {
        const Entries::Specified& entry = entries.tasks[task];
        const std::string_view id = workflow.tasks[task].id;
        const std::string_view name = line_of(entry.name);
        if (const std::string_view category = line_of(entry.category); !category.empty()) {
            stages.add(category);
        } else if (name.empty()) {
            stages.add(stage_by_name(id.substr(0, id.find('\n')), false, line_of(programs[task])));
        } else {
            const bool names_a_stage = uses[entry.name] > 1 || (is_nextflow && name != id);
            stages.add(stage_by_name(name, names_a_stage, line_of(programs[task])));
        }
    }
    if (!is_nextflow) {
        stages = join_series(stages, [&](std::size_t task, std::string_view name) {
            const std::string_view program = line_of(programs[task]);
            return starts_with_word(name, program) ? program : without_digits(name);
        });
    }
    workflow.stages = stages.names.names();
    for (std::size_t task = 0; task < workflow.tasks.size(); ++task) {
        workflow.tasks[task].stage = stages.of_task[task];
    }
}

} // namespace iosage::workflow
