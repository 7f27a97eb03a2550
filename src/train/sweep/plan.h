#pragma once

#include "base/knowledge_files.h"
#include "train/labelled_run.h"

namespace iosage::train {

struct PlannedRun {
    /// WORKLOAD-NUMBER.
    std::string name;
    std::string workload;
    std::int64_t ranks = 1;
    /// With all choices made, as the workload program takes them.
    std::vector<std::string> steps;
    /// Without the patterns that the plan calls unclear.
    Labels labels;
    /// The patterns that only calls which Darshan misses give away.
    std::vector<std::string> unseen_by_darshan;
    /// If it is traced, those calls are hidden from the training.
    bool is_seen_as_by_darshan = false;

    /// "4 ranks; write size=4096 count=1000; log count=20".
    [[nodiscard]] std::string describe() const;
};

struct Plan {
    std::string source;
    /// The first run of each workload, then the second of each, so that a sweep that is cut short covers all.
    std::vector<PlannedRun> runs;
};

/// A built-in plan by its name, or a TOML file. A run depends only on the seed, its workload, its number and the
/// noise. `patterns` are those that have cards.
Plan load_plan(const std::string& name_or_path, const KnowledgeFiles& knowledge,
               const std::vector<std::string>& patterns, std::optional<std::int64_t> repeats);

} // namespace iosage::train
