#pragma once

#include "cli/advice_options.h"
#include "workflow/scoring/snapshot_evaluation.h"

namespace iosage::cli {

/// The options with which `evaluate` scores answers about workflow stages.
struct SnapshotOptions {
    std::vector<std::string> paths;
    std::vector<std::string> answer_files;
    std::string save_answers;
    std::vector<std::string> strategies;
    std::vector<std::string> subsets;
    bool skip_doubtful = false;
    bool without_optional = false;

    /// Empty if neither --snapshots nor `data` names snapshots. Throws if other options then need some.
    [[nodiscard]] std::optional<workflow::SnapshotTrial> trial(const std::vector<std::string>& data) const;
};

void add_snapshot_options(Command& command, SnapshotOptions& options);

ExitStatus score_snapshots(workflow::SnapshotTrial trial, const std::string& save_answers, const ModelOptions& model,
                           const OutputOptions& output, const Settings& settings);

} // namespace iosage::cli
