#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_writer.h"

namespace iosage::inline core {

/// What `iosage probe` measures. Calls are in seconds, rates in bytes a second, and the penalty is a factor.
enum class StorageMeasure : std::uint8_t {
    create,
    open,
    stat,
    small_read,
    small_write,
    cached_read,
    cached_write,
    sync,
    read_rate,
    write_rate,
    read_rate_of_all,
    write_rate_of_all,
    sharing_penalty,
};
inline constexpr std::array<std::string_view, 13> storage_measure_names{
    "create_seconds",      "open_seconds",         "stat_seconds",   "small_read_seconds", "small_write_seconds",
    "cached_read_seconds", "cached_write_seconds", "sync_seconds",   "read_rate",          "write_rate",
    "read_rate_of_all",    "write_rate_of_all",    "sharing_penalty"};

/// A measure over several rounds.
struct Spread {
    double median = 0;
    double lowest = 0;
    double highest = 0;
    std::int64_t rounds = 0;
};

/// What one mount can do.
struct StorageProfile {
    static constexpr std::int64_t format_version = 1;

    std::string mount;
    std::string type;
    /// The first node of the probe.
    std::string host;
    /// Unix time.
    double time = 0;
    std::int64_t processes = 1;
    std::int64_t nodes = 1;
    /// One process's rates are always there.
    std::array<std::optional<Spread>, storage_measure_names.size()> measures{};
    std::vector<std::string> warnings{};

    [[nodiscard]] const std::optional<Spread>& operator[](StorageMeasure measure) const {
        return measures[static_cast<std::size_t>(measure)];
    }
    /// Bytes a second for so many processes: what they get one by one, up to what all of the probe's got.
    [[nodiscard]] double rate(bool writes, double processes_at_work) const;
};

/// Its fields, into an object that is open.
void write_storage_profile(JsonWriter& json, const StorageProfile& profile);
StorageProfile read_storage_profile(const std::string& path);

/// Where `iosage probe` keeps a user's profiles; empty without a home.
std::string storage_profile_folder();

} // namespace iosage::inline core
