#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::testing {

/// What is true of every generated fleet, by construction.
namespace planted {

struct Group {
    std::string_view name;
    /// Of the jobs that belong to a group.
    double share;
    /// What the diagnosis should find in its jobs of at least 100 MiB; empty if nothing.
    std::string_view pattern;
};

inline constexpr std::array<Group, 8> groups{{
    {"shared_snapshots", 0.30, ""},
    {"checkpoints", 0.20, ""},
    {"collective", 0.14, ""},
    {"training", 0.11, ""},
    {"small_writes", 0.09, "access_granularity"},
    {"random_reads", 0.07, "access_pattern"},
    {"funnel", 0.06, "parallelism_efficiency"},
    {"small_files", 0.03, "file_strategy"},
}};
inline constexpr int no_group = -1;

inline constexpr double rerun_share = 0.15;
inline constexpr double one_off_share = 0.03;
inline constexpr double dropped_share = 0.08;
inline constexpr double small_share = 0.10;
/// Of the natural logarithm of a job's I/O time.
inline constexpr double noise_sigma = 0.08;

/// 2024-01-01, 00:00 UTC. Days count from here.
inline constexpr std::int64_t first_second = 1'704'067'200;
inline constexpr std::int64_t days = 180;

/// In this group, transfers take `cause_slowdown` to the power of the misaligned share times as long.
inline constexpr int cause_group = 0;
inline constexpr std::string_view cause_counter = "POSIX_FILE_NOT_ALIGNED";
inline constexpr double cause_slowdown = 8;

/// On these days, this group's files on this target take `target_slowdown` times as long.
inline constexpr int slow_target_group = 1;
inline constexpr std::int64_t storage_targets = 24;
inline constexpr std::int64_t slow_target = 17;
inline constexpr double target_slowdown = 10;
inline constexpr std::array<std::int64_t, 2> slow_days{45, 130};
inline constexpr std::array<std::string_view, 2> slow_dates{"2024-02-15", "2024-05-10"};
/// The first jobs of a slow day have enough files on the target for the diagnosis to name it.
inline constexpr std::size_t witnesses_per_slow_day = 3;

inline constexpr int wasteful_group = 4;
inline constexpr std::string_view wasteful_user = "mallory";

} // namespace planted

/// Cleaning drops the last three, and `small` jobs move less than 100 MiB.
enum class JobKind { regular, small, one_off, under_a_second, no_posix, under_a_kib };

/// One rank's requests to one file in one direction.
struct Flow {
    std::int64_t size = 0;
    std::int64_t count = 0;
    /// The size of one more, shorter request, if not 0.
    std::int64_t tail = 0;

    [[nodiscard]] std::int64_t requests() const { return count + (tail > 0 ? 1 : 0); }
    [[nodiscard]] std::int64_t bytes() const { return size * count + tail; }
};

enum class Sharing { per_rank, rank_zero, interleaved, collective };

/// Files that a job uses alike.
struct FileSet {
    /// A file's number is appended.
    std::string stem;
    Sharing sharing = Sharing::rank_zero;
    /// For each rank if `per_rank`, else in all.
    std::int64_t files = 1;
    Flow reads;
    Flow writes;
    bool is_random = false;
    std::int64_t stats = 0;
    std::int64_t syncs = 0;
    /// Of the requests to `interleaved` files that could be aligned.
    double misaligned_share = 0;
    /// 0 leaves the Lustre records out.
    std::int64_t stripes = 0;
    std::int64_t first_target = 0;
};

struct PlantedJob {
    /// Relative to the folder of logs.
    std::string path;
    std::string user;
    std::string application;
    int group = planted::no_group;
    /// Misalignment at least halves the rate of its transfers.
    bool has_cause = false;
    std::int64_t job_id = 0;
    /// The job whose counters this one repeats; its own id unless it is a rerun.
    std::int64_t original_id = 0;
    JobKind kind = JobKind::regular;
    /// The planted cause; 0 outside its group.
    double misaligned_share = 0;
    /// Files that lay on the slow target on a slow day.
    std::int64_t slow_files = 0;
    bool is_witness = false;

    std::int64_t uid = 0;
    std::string account;
    std::string command;
    std::int64_t processes = 1;
    std::int64_t nodes = 1;
    std::int64_t start_time = 0;
    std::int64_t day = 0;
    double compute_seconds = 0;
    /// The factor on all its I/O times.
    double noise = 1;
    /// That on the writes of rank 1, in files of its own.
    double straggler_factor = 1;
    std::uint64_t timing_seed = 0;
    std::vector<FileSet> file_sets;

    /// Through POSIX.
    [[nodiscard]] std::int64_t bytes() const;
};

/// Depends on nothing but its arguments, so jobs can be made in any order.
PlantedJob plan_job(std::size_t index, std::size_t jobs, std::uint64_t seed);
std::string log_of(const PlantedJob& job);
double runtime_of(const PlantedJob& job);

/// Writes logs/, truth.csv and sacct.txt into `folder`, on all cores.
void write_fleet(const std::string& folder, std::size_t jobs, std::uint64_t seed);

} // namespace iosage::testing
