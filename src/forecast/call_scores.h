#pragma once

#include <array>
#include <optional>

#include "forecast/call_model.h"

namespace iosage::forecast {

/// The horizons that summaries show.
inline constexpr std::array<std::size_t, 3> horizons{1, 10, longest_horizon};

/// The forecaster in its two ways, then the baselines.
enum class CallMethod : std::uint8_t { online, offline, most_frequent, repeat_last, order_one };
inline constexpr std::array<std::string_view, 5> call_method_names{"online", "offline", "most_frequent", "repeat_last",
                                                                   "order_1"};

/// Empty where there are no rows.
struct CallScore {
    std::optional<double> accuracy;
    /// Means over the calls that came or were predicted; one that is undefined counts as 0.
    std::optional<double> precision;
    std::optional<double> recall;
    std::optional<double> f1;
    /// On the rows whose answer is not the current call.
    std::optional<double> accuracy_on_changes;
};

struct StepScores {
    std::size_t step = 0;
    std::size_t rows = 0;
    std::size_t changes = 0;
    std::array<CallScore, call_method_names.size()> methods;

    [[nodiscard]] const CallScore& of(CallMethod method) const { return methods[static_cast<std::size_t>(method)]; }
};

/// A call as the answer at step 1.
struct ClassCount {
    std::string name;
    std::size_t rows = 0;
    bool is_in_training = false;
};

struct CallScores {
    std::size_t history = 0;
    /// The rows at step 1 that the test run has. A long one is scored on a sample of them.
    std::size_t available_rows = 0;
    /// From step 1 to `longest_horizon`.
    std::vector<StepScores> steps;
    /// The most frequent first.
    std::vector<ClassCount> classes;
    /// The share of the test run's sequences of 100 calls that the model does not hold. Near 0, it is a copy.
    std::optional<double> new_sequences;
};

/// A row is a call that has another so many steps later in its stream. All methods get the same rows.
CallScores score_calls(const CallModel& model, const Run& test);

struct HistoryScores {
    std::size_t history = 0;
    /// One for each of the `horizons`.
    std::vector<StepScores> steps;
};

struct HistorySweep {
    /// The shortest first, up to the model's own.
    std::vector<HistoryScores> tried;
    /// For each of the `horizons`, the least whose online accuracy is within `history_tolerance` of the best.
    std::array<std::optional<std::size_t>, horizons.size()> enough;
};
/// Scores this close to the best count as equal, so that the shortest such history is named.
inline constexpr double history_tolerance = 0.01;

HistorySweep sweep_history(const CallModel& model, const Run& test, unsigned threads);

} // namespace iosage::forecast
