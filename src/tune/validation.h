#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tune/speedup.h"

namespace iosage::tune {

/// In a run's data files.
struct BytesMoved {
    double read = 0;
    double written = 0;
};

/// All that the runs of one comparison have shown so far. A journal keeps it.
struct Measurements {
    std::vector<Pair> pairs{};
    /// Empty unless a trace showed them.
    std::optional<BytesMoved> baseline_bytes{};
    std::optional<BytesMoved> candidate_bytes{};
    /// Why the candidate is invalid, and the end of what it printed; empty if it is not.
    std::string fault{};
    std::string fault_output{};
    /// The times are Slurm's: whole seconds, without the queue.
    bool is_timed_by_slurm = false;
    std::vector<std::string> warnings{};
    /// What the candidate's outputs were held to without being named, in words. Empty until they have been compared.
    std::optional<std::vector<std::string>> compared{};
};

struct Validation {
    std::string baseline{};
    std::string candidate{};
    std::size_t planned_pairs = 0;
    std::uint64_t seed = 0;
    Measurements measured{};

    Verdict verdict = Verdict::no_change;
    /// Empty if it is invalid.
    std::optional<Speedup> speedup{};
    /// What each run had to pass, in words.
    std::vector<std::string> checks{};
    /// The change is of class C.
    bool is_unequal_work = false;
    /// The outputs were held to those of the baseline.
    bool has_same_results = false;
    /// Its few pairs only choose what to confirm.
    bool is_screening = false;
    /// It is invalid only because the baseline's own outputs differ from run to run.
    bool is_baseline_unsteady = false;
};

} // namespace iosage::tune
