#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detect/detector.h"

namespace iosage {

/// A smaller part of the run is lost in the noise between two runs.
inline constexpr double negligible_share_of_run = 0.02;

/// A family of files, as a finding names it.
struct NamedFiles {
    std::string pattern;
    std::size_t count = 0;
    double bytes = 0;
};

enum class FindingKind {
    pattern, ///< The detector's verdict.
    storage, ///< Measured directly from the Lustre records.
};

struct Finding {
    /// Unique within a diagnosis, and the same from run to run.
    std::string id;
    FindingKind kind = FindingKind::pattern;
    std::optional<std::string> pattern;
    std::optional<double> probability;
    std::string title;

    /// The most affected first. A long list ends in one entry for the rest.
    std::vector<NamedFiles> files;
    /// Indices into the job's Activity, sorted.
    FileList members;
    Behaviour behaviour;
    std::vector<std::int64_t> storage_targets;
    std::vector<Evidence> evidence;

    /// Its part of the job's I/O time.
    double seconds = 0;
    /// The job's speed-up if that time vanished. Empty if the log does not bound the cost.
    std::optional<double> max_speedup;
    /// What else it costs that the log cannot show; empty if nothing.
    std::string unseen_cost;
    /// When in the run it happens, in words; empty if the input does not show that.
    std::string when;
    bool worth_changing = true;
    /// Why the application is meant to work this way; empty if it is not known to be.
    std::string by_design;
    /// The ids of findings on some of the same files, whose seconds overlap with these.
    std::vector<std::string> related;
};

} // namespace iosage
