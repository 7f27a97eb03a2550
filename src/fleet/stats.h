#pragma once

#include "fleet/accounting.h"
#include "fleet/costly_paths.h"
#include "fleet/history/history.h"
#include "fleet/schema.h"
#include "fleet/shares.h"

namespace iosage::fleet {

/// Sums over jobs. Rank-hours are a time multiplied by the job's processes, all of which wait for the slowest.
struct Usage {
    std::size_t jobs = 0;
    /// Those that have a diagnosis, which rows from a table lack, and those with something to save.
    std::size_t diagnosed_jobs = 0;
    std::size_t costly_jobs = 0;
    std::size_t unexplained_jobs = 0;
    /// Scanned into a store of version 1, and so without a verdict or a budget.
    std::size_t outdated_jobs = 0;
    double bytes = 0;
    double rank_hours = 0;
    double io_rank_hours = 0;
    /// The expected saving, and the ends of its range.
    double recoverable_rank_hours = 0;
    double least_recoverable_rank_hours = 0;
    double most_recoverable_rank_hours = 0;
    double unexplained_rank_hours = 0;
    /// Lost in hours when a file system was slow for everyone.
    double storage_rank_hours = 0;
    /// Of the jobs that the accounting has.
    double recoverable_node_hours = 0;

    Usage& operator+=(const Usage& other);
    Usage& operator+=(const Run& run);
};

struct PatternShare {
    /// Its rank-hours overlap with those of other patterns in the same files.
    Share share;
    std::size_t costly_jobs = 0;
};

/// A job that a report points to. Its source is empty where names are hidden.
struct Example {
    std::string key;
    std::string source;
};

/// The jobs of a conversation that have one main cause.
struct CauseUsage {
    std::string name;
    Usage usage;
    /// The one with the most to save.
    Example example;
    double last_start_time = 0;
};

/// A user, an application, a project, or one user's runs of one application; the other names are empty.
struct UsageGroup {
    std::string user;
    std::string application;
    std::string project;
    Usage usage;
    /// The cause that costs it most, or in the ranking of unexplained time the line of the budget.
    std::string pattern;
    /// The job with the most to save, or the most unexplained time.
    Example worst;

    /// Only a conversation has the rest. The most to save first.
    std::vector<CauseUsage> causes{};
    std::vector<Run> costliest_jobs{};
    /// Of its first and last job.
    double first_start_time = 0;
    double last_start_time = 0;
    /// Its other jobs of that time, which do not pass the filters.
    std::size_t other_jobs = 0;
    /// The accounting lacks one of the jobs with something to save.
    bool lacks_node_hours = false;
    /// Empty unless another person's jobs have the same name for a user.
    std::optional<std::int64_t> user_id{};
    /// Those that started after the last one that had something to save.
    std::size_t later_jobs = 0;
    /// The day since which it has been slower than before, if it is.
    std::optional<std::int64_t> slower_since{};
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

struct NamedSlowHours {
    SlowHours hours;
    std::string file_system;
};

/// The user is empty for all of an application's, and the application too for all that runs on a file system.
struct NamedRegression {
    Regression regression;
    std::string user;
    std::string application;
    std::string file_system;
    std::size_t users = 0;
    std::string new_cause;
    Example before;
    Example after;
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
    /// Whether the rest is only of the jobs that pass the cleaning.
    bool is_cleaned = false;
    std::vector<BadLogs> bad_logs;
    Usage total;
    std::size_t user_count = 0;
    std::optional<std::pair<std::int64_t, std::int64_t>> days;
    std::vector<std::pair<std::string, std::size_t>> models;
    /// Who has the expected saving, and who the unexplained time.
    Share recoverable;
    Share unexplained_time;
    /// With the whole run time of their jobs.
    std::vector<Share> verdicts;
    /// The lines of the jobs' time budgets, which add up to their I/O time. The most time first, as in all that
    /// follows.
    std::vector<Share> budget;
    std::vector<PatternShare> patterns;
    /// These hold only the groups with something to save.
    std::vector<UsageGroup> conversations;
    std::vector<UsageGroup> applications;
    std::vector<UsageGroup> users;
    std::vector<UsageGroup> projects;
    std::vector<UsageGroup> unexplained;
    std::vector<NamedRegression> regressions;
    std::vector<NamedSlowHours> slow_hours;
    std::vector<CostlyPath> costly_files;
    /// Of those that several users have used.
    std::vector<CostlyPath> shared_files;
    std::vector<CostlyPath> costly_software;
    std::vector<StorageRate> rates;
    /// Empty without accounting.
    std::optional<std::size_t> joined_jobs;
    Period period = Period::day;
    std::vector<Trend> trends;
    std::vector<SlowTarget> slow_targets;
    CauseTitles titles;
    std::vector<std::string> warnings;
};

struct StatsRequest {
    Filter filter;
    /// Counts the jobs that the cleaning would drop, too.
    bool keeps_all = true;
    /// By default the shortest that gives at most 31.
    std::optional<Period> period;
    /// The length of each ranking.
    std::size_t top = 10;
    const Accounting* accounting = nullptr;
    /// For the titles.
    std::span<const detect::Card> cards{};
};

Stats compute_stats(const Store& store, const StatsRequest& request, const Aliases& aliases);

/// Looks up the job's log.
Example example_of(const Run& run, const Store& store, const Aliases& aliases);

} // namespace iosage::fleet
