#include "explore/compared_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "explore/exploration.h"

namespace iosage::explore {

void RunCollector::add(const std::string& path, const Exploration& exploration) {
    const formats::RunLabel label = formats::label_of_run(path);
    Entry entry{label,
                {label.number ? label.text() : path, path, exploration.workload.runtime_seconds,
                 exploration.workload.totals.calls(), std::nullopt},
                exploration.character ? *exploration.character : Characterisation()};
    if (exploration.resemblance) {
        entry.run.resemblance = *exploration.resemblance;
    }
    for (CallSeries& call : entry.character.calls) {
        call.by_node = {};
    }
    for (const std::string& warning : exploration.warnings) {
        warnings_[warning].push_back(entry.run.name);
    }
    selection_ = exploration.selection;
    const std::string set = label.application + (label.case_name.empty() ? "" : "/") + label.case_name;
    sets_[as_one_set_ || !label.number ? "" : set].push_back(std::move(entry));
}

ComparedRuns RunCollector::compare() && {
    ComparedRuns compared{selection_, {}, {}};
    std::size_t run_count = 0;
    for (auto& [name, entries] : sets_) {
        if (!name.empty()) {
            std::ranges::stable_sort(entries, {}, &Entry::label);
        }
        RunSet& set = compared.sets.emplace_back(RunSet{name, {}, {}});
        std::vector<Characterisation> characters;
        for (Entry& entry : entries) {
            entry.run.first_node = entry.character.first_node;
            set.runs.push_back(std::move(entry.run));
            characters.push_back(std::move(entry.character));
        }
        set.agreement = compare_runs(characters);
        run_count += entries.size();
    }
    for (const auto& [warning, runs] : warnings_) {
        compared.warnings.push_back(
            fmt::format("in {}, {}", runs.size() == run_count ? "all runs" : join(runs, " and "), warning));
    }
    return compared;
}

} // namespace iosage::explore
