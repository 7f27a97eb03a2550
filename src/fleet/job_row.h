#pragma once

#include <array>
#include <map>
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

constexpr std::string_view start_in_key(std::string_view key) {
    constexpr std::size_t time_digits = 9;
    return key.substr(0, time_digits);
}

/// The same for all copies of a log, however they are compressed.
std::string_view log_name(std::string_view path);
/// Equal for a log wherever it lies and however it is compressed, as long as it keeps its name.
std::string key_of(const Profile& profile);
/// From the log's name, or else the user id.
std::string user_of(const Profile& profile);
/// The program, or for Python the script or module.
std::string application_of(const Job& job);

/// The mount point where its I/O takes the most time; empty if that is unknown.
std::string file_system_of(const detect::JobView& job, const detect::Diagnosis& diagnosis);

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

/// One entry in the column `time_budget`, `costly_files` or `costly_software`.
struct NamedSeconds {
    /// As JSON has it, with its escapes.
    std::string_view name;
    double seconds = 0;
};

std::optional<NamedSeconds> take_seconds(std::string_view& text);

/// Stands in a sum of budgets for the I/O time of rows that have none.
inline constexpr std::string_view no_budget = "no_budget";

/// What the findings with these cards, and the other lines of a budget, are called.
using CauseTitles = std::map<std::string, std::string>;
CauseTitles cause_titles(std::span<const detect::Card> cards);
std::string title_of_cause(const CauseTitles& titles, const std::string& cause);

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
