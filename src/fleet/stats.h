#pragma once

#include "fleet/accounting.h"
#include "fleet/schema.h"
#include "fleet/selection.h"

namespace iosage::fleet {

/// Sums over jobs. Rank-hours are a time multiplied by the job's processes, all of which wait for the slowest.
struct Usage {
    std::size_t jobs = 0;
    /// Those that have a diagnosis, which rows from a table lack, and those with something worth changing.
    std::size_t diagnosed_jobs = 0;
    std::size_t costly_jobs = 0;
    double bytes = 0;
    double rank_hours = 0;
    double io_rank_hours = 0;
    double recoverable_rank_hours = 0;
    /// Of the jobs that the accounting has.
    double recoverable_node_hours = 0;

    Usage& operator+=(const Usage& other);
};

struct PatternShare {
    std::string name;
    std::size_t jobs = 0;
    std::size_t costly_jobs = 0;
    /// They overlap with those of other patterns in the same files.
    double rank_hours = 0;
};

/// A user, an application, a project, or one user's runs of one application; the other names are empty.
struct UsageGroup {
    std::string user;
    std::string application;
    std::string project;
    Usage usage;
    /// The pattern that costs it most.
    std::string pattern;
    /// The job with the most to recover.
    std::string worst_key;
    std::string worst_source;
};

enum class Period { day, week, month };
constexpr std::array<std::string_view, 3> period_names{"day", "week", "month"};

struct Trend {
    std::int64_t first_day = 0;
    Usage usage;
    /// In the order of `Stats::patterns`.
    std::vector<std::size_t> pattern_jobs;
};

/// A storage target that several jobs found slow on one day.
struct SlowTarget {
    std::int64_t day = 0;
    std::string file_system;
    std::int64_t target = 0;
    std::size_t jobs = 0;
    std::size_t users = 0;
    double rank_hours = 0;
};

struct BadLogs {
    std::string kind;
    std::size_t logs = 0;
    std::string example;
    std::string cause;
};

struct Stats {
    /// Each with the jobs that are left after it.
    std::vector<CleaningStep> cleaning;
    std::vector<BadLogs> bad_logs;
    /// The rest is of the jobs that pass the cleaning.
    Usage total;
    std::optional<std::pair<std::int64_t, std::int64_t>> days;
    std::vector<std::pair<std::string, std::size_t>> models;
    /// The most time first, as in the lists of groups, which hold only those with something to recover.
    std::vector<PatternShare> patterns;
    std::vector<UsageGroup> conversations;
    std::vector<UsageGroup> applications;
    std::vector<UsageGroup> users;
    std::vector<UsageGroup> projects;
    /// Empty without accounting.
    std::optional<std::size_t> joined_jobs;
    Period period = Period::day;
    std::vector<Trend> trends;
    std::vector<SlowTarget> slow_targets;
    std::vector<std::string> warnings;
};

struct StatsRequest {
    Filter filter;
    /// Counts the jobs that the cleaning would drop, too.
    bool keeps_all = false;
    /// By default the shortest that gives at most 31.
    std::optional<Period> period;
    /// The length of each list of groups.
    std::size_t top = 10;
    const Accounting* accounting = nullptr;
};

/// In one pass over the jobs.
Stats compute_stats(const Store& store, const StatsRequest& request, const Aliases& aliases);

} // namespace iosage::fleet
