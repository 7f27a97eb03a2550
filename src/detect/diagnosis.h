#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/budget/time_budget.h"
#include "detect/card.h"
#include "detect/finding.h"
#include "detect/sampled/rest_of_run.h"

namespace iosage::detect {

struct JobSummary {
    std::string source;
    std::string program;
    std::string command;
    std::optional<std::int64_t> id;
    std::optional<double> start_time;
    std::int64_t processes = 1;
    std::optional<double> runtime_seconds;
    /// These are empty if the input lost the records that would give them.
    std::optional<double> io_seconds;
    std::optional<double> bytes_read;
    std::optional<double> bytes_written;
    std::optional<std::size_t> files;
    /// False if records are missing or summed up, so that a pattern may have gone unseen.
    bool is_complete = true;
    /// False if the input does not time its calls, so that no finding has a cost.
    bool has_durations = true;
};

struct PatternVerdict {
    std::string name;
    /// Empty where the input cannot show the pattern.
    std::optional<double> probability;
    bool detected = false;
};

enum class Verdict : std::uint8_t {
    change,      ///< A finding is worth acting on.
    healthy,     ///< I/O takes little of the run, or runs near the reference.
    unexplained, ///< I/O is costly and slow, and no cause is proven.
    incomplete,  ///< The input cannot clear the job.
};
inline constexpr std::array<std::string_view, 4> verdict_names{"change", "healthy", "unexplained", "incomplete"};

constexpr std::string_view name_of(Verdict verdict) {
    return verdict_names[static_cast<std::size_t>(verdict)];
}

struct Diagnosis {
    JobSummary job;
    std::string detector;
    double threshold = default_threshold;
    std::vector<PatternVerdict> patterns;
    /// By their savings, those not worth changing last.
    std::vector<Finding> findings;
    std::vector<std::string> warnings;
    std::vector<Reference> references{};
    TimeBudget budget{};
    Verdict verdict = Verdict::incomplete;
    /// Empty unless all times are forecasts for other storage.
    std::optional<Projection> projection{};
    std::optional<RestOfRun> rest_of_run{};
    std::vector<CommandTime> commands{};

    /// Null if there is none.
    [[nodiscard]] const Finding* find(std::string_view id) const;
};

/// Marks the findings that are an application's design as not worth changing.
using DesignMarker = std::function<void(std::vector<Finding>&)>;

/// Says where a job's I/O time goes, why, and what a change would gain.
Diagnosis diagnose(JobView& job, const Detector& detector, const std::vector<Card>& cards, double threshold,
                   const DesignMarker& mark_by_design = {});

} // namespace iosage::detect
