#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/diagnosis.h"
#include "diagnose/diagnoser.h"
#include "render/format.h"

namespace iosage::diagnose {

/// What a run did to one family of files.
struct FamilyMetrics {
    std::string name;
    double files = 0;
    /// On the rank that spent most.
    double seconds = 0;
    double bytes_read = 0;
    double bytes_written = 0;
    double reads = 0;
    double writes = 0;
    double metadata_calls = 0;

    /// The mean; empty if no data moved.
    [[nodiscard]] std::optional<double> request_bytes() const;
};

struct FamilyChange {
    /// One is empty for files that only the other run has.
    std::optional<FamilyMetrics> before;
    std::optional<FamilyMetrics> after;
};

struct PatternChange {
    /// `unknown`: detected in one run, and the other's input cannot show it.
    enum class Kind { gone, appeared, remains, unknown };

    std::string id;
    std::string title;
    Kind kind = Kind::remains;
    /// The findings' seconds; empty in a run without one.
    std::optional<double> seconds_before;
    std::optional<double> seconds_after;
};

/// A line of either run's time budget.
struct BudgetChange {
    std::string cause;
    std::string label;
    double seconds_before = 0;
    double seconds_after = 0;
};

struct Comparison {
    detect::JobSummary before;
    detect::JobSummary after;
    /// The run time before over that after.
    std::optional<double> speedup;
    std::vector<PatternChange> patterns;
    detect::Verdict verdict_before = detect::Verdict::incomplete;
    detect::Verdict verdict_after = detect::Verdict::incomplete;
    /// The greatest difference first. With the line "outside_io", they add up to the run times. Empty unless both
    /// runs are timed.
    std::vector<BudgetChange> budget;
    /// The most time first.
    std::vector<FamilyChange> families;
    /// Why the two may not be comparable, and what each input warns of.
    std::vector<std::string> warnings;
};

/// Whether two counts of bytes differ by more than headers, logs and the like account for.
bool differ_in_work(double before, double after);

/// Each is a log, a trace, or a folder with one job's logs or trace.
Comparison compare_inputs(const std::string& path_before, const std::string& path_after, const Diagnoser& diagnoser,
                          unsigned threads);

/// As text, Markdown or JSON.
std::string render_comparison(const Comparison& comparison, render::Format format, render::TextStyle style);

} // namespace iosage::diagnose
