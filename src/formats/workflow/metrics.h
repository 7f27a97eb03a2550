#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace iosage::workflow {

/// Sizes and rates are in powers of 1024.
enum class Unit : std::uint8_t {
    count,
    seconds,
    milliseconds,
    share,
    percent,
    factor,
    kib,
    mib,
    mib_per_second,
    flag,
    text
};

/// A quantity that a stage's snapshot may hold.
struct Metric {
    std::string_view name;
    /// The table that holds it in a snapshot file.
    std::string_view group;
    Unit unit;
    /// A clause with a place for its value.
    std::string_view phrase;
    /// How a user comes by it.
    std::string_view source{};
};

namespace sources {
inline constexpr std::string_view logs =
    "name the tasks' Darshan logs or traces too, or run the pipeline under iosage run";
inline constexpr std::string_view tracer = "run the pipeline under iosage run, or record the tasks' CPU use";
inline constexpr std::string_view peak = "give the file system's peak_mb_s in a site file";
inline constexpr std::string_view network = "give the file system's network_mb_s in a site file";
inline constexpr std::string_view latency = "give the file system's latency_ms and local_scratch in a site file";
inline constexpr std::string_view jobs = "ask the scheduler which jobs used the file system at the time";
} // namespace sources

inline constexpr auto metrics = std::to_array<Metric>({
    {"operation", "stage", Unit::text, "its I/O is {}"},
    {"num_nodes", "execution", Unit::count, "it runs on {} nodes"},
    {"num_tasks", "execution", Unit::count, "it has {} tasks"},
    {"parallelism", "execution", Unit::count, "{} run at once", sources::logs},
    {"possible_parallelism", "execution", Unit::count, "{} could work at once", sources::logs},
    {"io_parallelism", "execution", Unit::count, "{} does I/O at a time", sources::logs},
    {"io_workers", "execution", Unit::count, "{} does the I/O"},
    {"total_time_s", "execution", Unit::seconds, "it takes {}"},
    {"io_time_s", "execution", Unit::seconds, "I/O takes {}", sources::logs},
    {"compute_time_s", "execution", Unit::seconds, "all else takes {}", sources::logs},
    {"io_time_ratio", "execution", Unit::share, "I/O takes {} of the time", sources::logs},
    {"metadata_time_ratio", "execution", Unit::share, "{} of the I/O time goes to calls that move no data",
     sources::logs},
    {"queue_time_s", "execution", Unit::seconds, "a typical task waits {} to start"},
    {"staging_time_s", "execution", Unit::seconds, "a typical task spends {} around its command"},
    {"transfer_size_kb", "execution", Unit::kib, "a transfer has {}"},
    {"aggregate_size_mb", "execution", Unit::mib, "it moves {}", sources::logs},
    {"op_count", "execution", Unit::count, "it makes {} requests", sources::logs},
    {"num_files", "execution", Unit::count, "it uses {} files", sources::logs},
    {"avg_file_size_kb", "execution", Unit::kib, "a file has {} on average", sources::logs},
    {"files_per_s", "execution", Unit::count, "a task goes through {} files a second", sources::logs},
    {"competing_jobs", "execution", Unit::count, "{} other jobs use the storage", sources::jobs},
    {"io_imbalance_ratio", "execution", Unit::factor, "the busiest moves {} the typical data", sources::logs},
    {"runtime_imbalance_ratio", "execution", Unit::factor, "the slowest task takes {} the typical time"},
    {"cpu_imbalance_ratio", "execution", Unit::factor, "the slowest has {} the typical CPU time"},
    {"num_stalled_tasks", "execution", Unit::count, "bytes and CPU time do not explain the time of {} of its tasks"},
    {"stall_share", "execution", Unit::share, "stalls take {} of the stage"},
    {"straggler_share", "execution", Unit::share, "waiting for the slowest takes {} of the stage", sources::logs},
    {"hot_node_count", "execution", Unit::count, "{} nodes carry most of the I/O"},
    {"data_staged", "execution", Unit::flag, "the data is {}staged", sources::latency},
    {"intended_staging_tier", "execution", Unit::text, "the fast tier is {}"},
    {"remote_access_latency_ms", "execution", Unit::milliseconds, "a remote access takes {}", sources::latency},
    {"num_checkpoints", "execution", Unit::count, "it writes {} checkpoints", sources::logs},
    {"checkpoint_size_mb", "execution", Unit::mib, "a checkpoint has {}", sources::logs},
    {"checkpoint_interval_s", "execution", Unit::seconds, "checkpoints are {} apart"},
    {"total_checkpoint_io_mb", "execution", Unit::mib, "checkpoints come to {}"},
    {"checkpoint_share", "execution", Unit::share, "checkpoints are {} of the data", sources::logs},
    {"num_shared_files", "execution", Unit::count, "{} of its files are shared", sources::logs},
    {"shared_output_files", "execution", Unit::count, "{} of its outputs are shared"},
    {"writers_per_shared_file", "execution", Unit::count, "a shared file has {} writers", sources::logs},
    {"read_bw_mb_s", "io_metrics", Unit::mib_per_second, "it reads {}", sources::logs},
    {"write_bw_mb_s", "io_metrics", Unit::mib_per_second, "it writes {}", sources::logs},
    {"read_share", "io_metrics", Unit::share, "reads are {} of the data", sources::logs},
    {"peak_storage_bw_mb_s", "io_metrics", Unit::mib_per_second, "the storage can move {}", sources::peak},
    {"bw_utilization_ratio", "io_metrics", Unit::share, "it reaches {} of the storage's peak", sources::peak},
    {"iops", "io_metrics", Unit::count, "it makes {} calls a second", sources::logs},
    {"avg_io_size_kb", "io_metrics", Unit::kib, "a request has {} on average", sources::logs},
    {"sequential_ratio", "io_metrics", Unit::share, "{} of the requests are in order"},
    {"cpu_util_pct", "resource_utilization", Unit::percent, "the CPU is busy {} of the time", sources::tracer},
    {"memory_util_pct", "resource_utilization", Unit::percent, "{} of the memory is in use"},
    {"network_bw_mb_s", "resource_utilization", Unit::mib_per_second, "the network carries {}"},
    {"network_peak_bw_mb_s", "resource_utilization", Unit::mib_per_second, "the link can carry {}", sources::network},
    {"network_util_ratio", "resource_utilization", Unit::share, "the link to the storage is {} full", sources::network},
    {"type", "storage", Unit::text, "the storage is {}"},
    {"stripe_count", "storage", Unit::count, "files have {} stripes"},
    {"shared", "storage", Unit::flag, "the storage is {}shared"},
});

constexpr const Metric* find_metric(std::string_view name) {
    const auto* found = std::ranges::find(metrics, name, &Metric::name);
    return found == metrics.end() ? nullptr : found;
}

/// A metric by its name, where a typing error does not compile.
struct MetricName {
    consteval MetricName(const char* name)
        : MetricName(
              metrics.at(static_cast<std::size_t>(std::ranges::find(metrics, name, &Metric::name) - metrics.begin()))) {
    }
    constexpr MetricName(const Metric& metric) : place(static_cast<std::size_t>(&metric - metrics.data())) {}

    [[nodiscard]] constexpr const Metric& metric() const { return metrics[place]; }
    bool operator==(const MetricName&) const = default;

    std::size_t place;
};

} // namespace iosage::workflow
