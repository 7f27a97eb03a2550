#pragma once

#include "detect/diagnosis.h"
#include "fleet/store.h"

namespace iosage::fleet {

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

} // namespace iosage::fleet
