#pragma once

#include <string>
#include <vector>

#include "detect/budget/reference.h"
#include "detect/finding.h"

namespace iosage::detect {

/// The lines that belong to no finding.
namespace budget_cause {
inline constexpr std::string_view library = "library";
inline constexpr std::string_view conversion = "conversion";
inline constexpr std::string_view imports = "imports";
inline constexpr std::string_view faults = "page_faults";
inline constexpr std::string_view gather = "gather";
inline constexpr std::string_view mpiio = "mpiio";
inline constexpr std::string_view metadata = "metadata";
inline constexpr std::string_view software = "software";
inline constexpr std::string_view console = "console";
inline constexpr std::string_view transfer = "transfer";
inline constexpr std::string_view unexplained = "unexplained";
} // namespace budget_cause

struct BudgetLine {
    /// A finding's id, or one of `budget_cause`.
    std::string cause;
    double seconds = 0;
    bool is_finding = false;
    /// The family that holds the most of it; empty for a finding's line and for the console.
    std::string files{};
};

/// Where the I/O time of the slowest rank goes.
struct TimeBudget {
    /// The longest first. They add up to the job's I/O time.
    std::vector<BudgetLine> lines;
    /// Of the file system where its data files take the most time; empty if they moved nothing.
    std::optional<Reference> reference;

    [[nodiscard]] double seconds_of(std::string_view cause) const;
};

/// Gives each second to the first finding that accounts for it, and marks the findings that are left with little as its
/// symptoms.
TimeBudget draw_up_budget(JobView& job, std::vector<Finding>& findings);

} // namespace iosage::detect
