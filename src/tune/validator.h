#pragma once

#include "advise/recommendation.h"
#include "tune/job_runner.h"
#include "tune/journal.h"

namespace iosage::tune {

struct Protocol {
    std::size_t pairs = 11;
    /// Untimed runs of each side. The first is traced for its bytes, unless `no_trace`.
    std::size_t warmups = 1;
    bool no_trace = false;
    /// The least coverage of the interval.
    double confidence = 0.9;

    [[nodiscard]] std::size_t runs() const { return 2 * (pairs + warmups); }
};

struct Trial {
    /// Its name in the journal.
    std::string name;
    Variant baseline;
    Variant candidate;
    /// Of what the candidate adds to the baseline.
    advise::ChangeClass change_class = advise::ChangeClass::same_data;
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
    std::function<void(std::span<const Pair> done, std::size_t planned, double seconds_left)> pair;
};

/// Makes the pairs that the journal lacks, and judges them. Throws if the baseline fails.
Validation validate(const Trial& trial, const Protocol& protocol, JobRunner& runner, Journal& journal,
                    const Listener& listener);

/// Throws if a run of the job as it stands has failed, or has not written the named outputs.
void require_sound_baseline(const JobRun& run, bool was_traced);

/// A digest of all that must be the same for earlier measurements to count: the folder, the commands, the rules,
/// and the variants' files.
std::string experiment_of(std::span<const Variant> variants, const RunRules& rules);

} // namespace iosage::tune
