#pragma once

#include "advise/recommendation.h"
#include "tune/job_runner.h"
#include "tune/journal.h"

namespace iosage::tune {

struct Protocol {
    /// A fixed number of pairs; up to so many, with a sequential test; or a few that prove nothing.
    enum class Method { fixed, sequential, screening };

    std::size_t pairs = 11;
    /// Untimed runs of each side. The first is traced for its bytes, unless `no_trace`.
    std::size_t warmups = 1;
    bool no_trace = false;
    /// The least coverage of the interval.
    double confidence = 0.9;
    Method method = Method::fixed;
};

struct Trial {
    /// Its name in the journal.
    std::string name;
    Variant baseline;
    Variant candidate;
    /// Of what the candidate adds to the baseline.
    advise::ChangeClass change_class = advise::ChangeClass::same_data;
    /// The outputs must hold the same data even if that class is B or C.
    bool has_same_results = false;
    /// It may rightly read less, or write less to files that the job removes again.
    bool is_rewrite = false;
    /// From earlier traces, for a protocol without one.
    std::optional<BytesMoved> baseline_bytes{};
    std::optional<BytesMoved> candidate_bytes{};
    std::uint64_t seed = 0;
    /// Asked before each further pair.
    std::function<bool(std::span<const Pair>)> should_stop{};
    /// Of the changes that the baseline itself has. After one of class B or C it may lack some of the named outputs.
    advise::ChangeClass baseline_class = advise::ChangeClass::same_data;
};

/// Hears of the work as it goes on.
struct Listener {
    std::function<void(const std::string&)> step;
    std::function<void(const std::string&)> warning;
    /// `planned` is 0 if the pairs end when they have decided.
    std::function<void(std::span<const Pair> done, std::size_t planned, double seconds_left)> pair;
};

/// Makes the pairs that the journal lacks, and judges them. Throws if the baseline fails.
Validation validate(const Trial& trial, const Protocol& protocol, JobRunner& runner, Journal& journal,
                    const Listener& listener);

/// Empty without a whole trace.
std::optional<BytesMoved> bytes_in_data_files(const std::optional<Profile>& profile);

/// Only traces show the files that a job removes again, as benchmarks do. Empty unless the candidate writes less to
/// them.
std::string fault_in_removed_files(const JobRun& baseline, const JobRun& candidate);

/// Throws if a run of the job as it stands has failed, or has not written the named outputs.
void require_sound_baseline(const JobRun& run, bool was_traced);

/// A digest of all that must be the same for earlier measurements to count: the folder, the commands, the rules,
/// and the variants' files.
std::string experiment_of(std::span<const Variant> variants, const RunRules& rules);

} // namespace iosage::tune
