#pragma once

#include <array>
#include <string_view>

#include "core/profile.h"
#include "detect/behaviour.h"
#include "detect/diagnosis.h"
#include "fleet/store.h"

namespace iosage::fleet {

/// The paper's reasons to leave a log out, in its order, and one for traces that it did not have.
struct CleaningRule {
    std::string_view name;
    /// Follows "jobs".
    std::string_view kept;
};
inline constexpr std::array<CleaningRule, 6> cleaning_rules{{{"no_posix", "with POSIX records"},
                                                             {"short", "that ran for 1 s or more"},
                                                             {"few_bytes", "that moved 1 KiB or more"},
                                                             {"no_requests", "with a read or a write"},
                                                             {"no_durations", "whose calls were timed"},
                                                             {"negative_time", "without a negative time"}}};

/// The name of the first rule that a log fails; empty if it passes all.
std::string_view failed_cleaning_rule(const Profile& profile);

inline constexpr std::size_t key_length = 24;

/// The start time and a hash, in hexadecimal.
std::string make_key(double start_time, std::uint64_t hash);

/// Equal for a log wherever it lies and however it is compressed, as long as it keeps its name.
std::string key_of(const Profile& profile);
/// The program, or for Python the script or module.
std::string application_of(const Job& job);

/// Gauge's: the POSIX bytes over the slowest rank's time, in bytes a second. Empty if no time was recorded.
std::optional<double> throughput_of(const Profile& profile);

/// A job's rows in `jobs` and `details`.
JobEntry describe_job(detect::JobView& job, const detect::Diagnosis& diagnosis, const std::string& model);

/// One finding in the column `patterns`.
struct PatternCost {
    std::string_view name;
    double seconds = 0;
    bool is_worth_changing = false;
};

/// Takes the first off the column's text; empty at its end.
std::optional<PatternCost> take_pattern(std::string_view& text);

/// Rows of `jobs`, without a diagnosis, from our own CSV export or from a table in AIIO's form: Darshan's names, a
/// throughput called `tag`, and every value as log10(x + 1).
std::vector<JobEntry> read_job_table(std::string_view bytes, const std::string& source);

/// What a store keeps of each job for training: each number that is not 0, as a byte for its place and a little-endian
/// float.
sqlite::Blob pack_numbers(std::span<const double> numbers);
sqlite::Blob pack_behaviour(const detect::Behaviour& behaviour);

std::vector<double> unpack_numbers(std::string_view bytes);
detect::Behaviour unpack_behaviour(std::string_view bytes);

} // namespace iosage::fleet
