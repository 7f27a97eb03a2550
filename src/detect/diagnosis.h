#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/card.h"
#include "detect/finding.h"
#include "detect/reference.h"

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

struct Diagnosis {
    JobSummary job;
    std::string detector;
    double threshold = default_threshold;
    std::vector<PatternVerdict> patterns;
    /// By seconds at stake, those not worth changing last.
    std::vector<Finding> findings;
    std::vector<std::string> warnings;
    std::vector<Reference> references{};

    /// Null if there is none.
    [[nodiscard]] const Finding* find(std::string_view id) const;
};

/// Says which of the cards' patterns a job shows, where, and at what cost.
Diagnosis diagnose(JobView& job, const Detector& detector, const std::vector<Card>& cards, double threshold);

} // namespace iosage::detect
