#pragma once

#include <functional>

#include "core/settings.h"
#include "workflow/llm/stage_prompt.h"
#include "workflow/scoring/answer_scores.h"
#include "workflow/scoring/labelled_snapshots.h"

namespace iosage::workflow {

struct SnapshotEvaluationRequest {
    /// Files or folders.
    std::vector<std::string> paths;
    std::vector<std::string> answer_files;
    /// A snapshot must be in all of them.
    std::vector<Subset> subsets;
    bool skip_doubtful = false;
    bool without_optional = false;
    /// Where the caller will save the answers, if anywhere. Ids must then tell the snapshots apart.
    std::string save_answers;
    /// The model is asked once for each strategy and snapshot. Empty for the default.
    std::vector<Strategy> strategies;
    std::optional<llm::LlmOptions> llm;
};

struct StrategyScores {
    enum class Source : std::uint8_t { rules, baseline, llm, recorded };

    std::string name;
    Source source = Source::rules;
    AnswerScores scores;
    /// Calls that brought no reply. They are not scored.
    std::size_t failed_calls = 0;
};

struct SnapshotEvaluation {
    /// Those that were read, and those that were chosen for scoring.
    std::size_t read = 0;
    std::size_t snapshots = 0;
    /// The ids of the doubtful labels within the subsets, whether or not they were skipped.
    std::vector<std::string> doubtful;
    bool skips_doubtful = false;
    bool without_optional = false;
    std::string most_frequent_class;
    std::string model;
    /// The rules, the most frequent class, the model's strategies, then the recorded ones.
    std::vector<StrategyScores> strategies;
    /// What the rules and the model said.
    std::vector<Answer> answers;
    std::vector<std::string> notes;
};

/// `on_progress` gets the calls to the model that are done, and their total.
SnapshotEvaluation evaluate_snapshots(const SnapshotEvaluationRequest& request, const Settings& settings,
                                      const std::function<void(std::size_t, std::size_t)>& on_progress);

} // namespace iosage::workflow
