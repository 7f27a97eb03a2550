#pragma once

#include "forecast/burst_scores.h"
#include "forecast/call_scores.h"
#include "forecast/forecasting.h"

namespace iosage::forecast {

/// What a test run's model is trained on.
enum class Situation : std::uint8_t {
    only,     ///< The other runs of its case, or if there are none its own first half.
    app,      ///< All other runs of its application.
    all,      ///< All other runs.
    held_out, ///< The runs of the other applications.
    model,    ///< Nothing: the model is a stored one.
};
inline constexpr std::array<std::string_view, 5> situation_names{"only", "app", "all", "held-out", "model"};

constexpr std::string_view name_of(Situation situation) {
    return situation_names[static_cast<std::size_t>(situation)];
}

struct ForecastTrial {
    /// All that have the same training runs.
    std::vector<Situation> situations;
    /// Their labels. Empty for a stored model.
    std::vector<std::string> training_runs;
    /// It was trained on the first half of the test run, and is scored on the second.
    bool is_split = false;
    CallScores calls;
    BurstScores bursts;
};

struct ForecastTest {
    std::string path;
    formats::RunLabel label;
    std::size_t calls = 0;
    std::size_t processes = 0;
    double seconds = 0;
    /// Not empty. A situation that has no runs to train on is left out.
    std::vector<ForecastTrial> trials;
    /// In the first trial's situation.
    HistorySweep histories;
};

struct ForecastEvaluation {
    std::vector<ForecastTest> tests;
    std::vector<std::string> warnings;
};

struct ForecastEvaluationRequest {
    ForecastSettings settings;
    std::vector<Situation> situations{Situation::only, Situation::app, Situation::all, Situation::held_out};
    std::optional<ForecastModel> model;
    std::int64_t within_windows = 2;
    unsigned threads = 0;
};

/// Tests on the last run of each case, or with a stored model on every run.
ForecastEvaluation evaluate_forecasts(const ForecastRuns& study, const ForecastEvaluationRequest& request,
                                      const std::function<void(std::size_t done, std::size_t total)>& progress);

} // namespace iosage::forecast
