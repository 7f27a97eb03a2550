#include "fleet/stats.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/calendar.h"
#include "base/node.h"
#include "base/numbering.h"
#include "base/units.h"
#include "detect/finding.h"
#include "fleet/job_row.h"
#include "fleet/usage_groups.h"

namespace iosage::fleet {
namespace {

constexpr double seconds_per_hour = 3600;

constexpr std::string_view read_columns = "key, source, model, job_id, user, application, start_time, processes, "
                                          "runtime_seconds, io_seconds, bytes_read + bytes_written, dropped, "
                                          "recoverable_seconds, patterns, slow_targets, complete";
enum : int {
    key,
    source,
    model,
    job_id,
    user,
    application,
    start,
    processes,
    runtime,
    io,
    bytes,
    dropped,
    recoverable,
    patterns,
    slow_targets,
    complete
};

double or_zero(double number) {
    return number > 0 ? number : 0;
}

std::int64_t start_of(Period period, std::int64_t day) {
    return period == Period::day ? day : (period == Period::week ? monday_before(day) : first_of_month(day));
}

std::vector<BadLogs> count_bad_logs(const Store& store, const Aliases& aliases) {
    std::vector<BadLogs> kinds;
    auto rows =
        store.database().query("SELECT error_kind, count(*), min(path), error FROM logs WHERE error_kind IS NOT "
                               "NULL GROUP BY error_kind ORDER BY count(*) DESC, error_kind");
    while (rows.next()) {
        kinds.push_back({std::string(rows.text(0)), static_cast<std::size_t>(rows.integer(1)),
                         std::string(aliases.hides() ? "" : rows.text(2)),
                         std::string(aliases.hides() ? "" : rows.text(3))});
    }
    return kinds;
}

class Tally {
public:
    explicit Tally(const StatsRequest& request) : request_(request), groups_(request.accounting) {}

    void add(const sqlite::Statement& row) {
        ++selected_;
        if (const std::string_view rule = row.text(dropped); !rule.empty()) {
            ++dropped_[std::string(rule)];
            if (!request_.keeps_all) {
                dropped_rank_hours_ += or_zero(row.number(runtime)) * or_zero(row.number(processes)) / seconds_per_hour;
                return;
            }
        }
        const double hours = or_zero(row.number(processes)) / seconds_per_hour;
        const double run = or_zero(row.number(runtime));
        // The times of threads add up, so they can exceed the run's.
        const auto within_run = [&](double seconds) {
            return run > 0 ? std::min(or_zero(seconds), run) : or_zero(seconds);
        };
        const double lost = or_zero(row.number(recoverable));
        std::string_view found = row.text(patterns);
        const Usage usage{1,
                          found.empty() ? 0U : 1U,
                          lost > 0 ? 1U : 0U,
                          or_zero(row.number(bytes)),
                          run * hours,
                          within_run(row.number(io)) * hours,
                          lost * hours};
        total_ += usage;
        incomplete_ += row.number(complete) == 0 ? 1U : 0U;
        const std::uint32_t model_number = models_.number_of(row.text(model));
        model_jobs_.resize(models_.size());
        ++model_jobs_[model_number];

        Trend& day = day_of_job(row.number(start));
        day.usage += usage;
        UsageByGroup::Entry& group = groups_.add(row.text(user), row.text(application), usage,
                                                 request_.accounting == nullptr ? 0 : row.integer(job_id), run, lost);
        if (usage.recoverable_rank_hours > group.worst_rank_hours) {
            group.worst_rank_hours = usage.recoverable_rank_hours;
            group.group.worst_key = row.text(key);
            group.group.worst_source = row.text(source);
        }
        // The findings are ranked, and a cause stands before its symptoms, which cost the same seconds.
        double unassigned = usage.recoverable_rank_hours;
        while (const auto cost = take_pattern(found)) {
            const std::uint32_t number = pattern_names_.number_of(cost->name);
            patterns_.resize(pattern_names_.size());
            day.pattern_jobs.resize(patterns_.size());
            group.pattern_rank_hours.resize(patterns_.size());
            ++day.pattern_jobs[number];
            ++patterns_[number].jobs;
            patterns_[number].costly_jobs += cost->is_worth_changing ? 1U : 0U;
            patterns_[number].rank_hours += within_run(cost->seconds) * hours;
            if (cost->name == detect::slow_target_id) {
                add_slow_targets(row, day.first_day, hours);
            } else if (cost->is_worth_changing && cost->name != detect::stragglers_id) {
                group.pattern_rank_hours[number] += std::exchange(unassigned, 0);
            }
        }
    }

    void finish(Stats& stats, const Aliases& aliases) {
        std::size_t left = selected_;
        if (request_.filter.is_set()) {
            stats.cleaning.push_back({"filters", "that match the filters", left});
        }
        for (const CleaningRule& rule : cleaning_rules) {
            // It is not among the paper's steps, and no Darshan log fails it.
            if (rule.name == "no_durations" && !dropped_.contains(std::string(rule.name))) {
                continue;
            }
            left -= dropped_[std::string(rule.name)];
            stats.cleaning.push_back({std::string(rule.name), std::string(rule.kept), left});
        }
        stats.total = total_;
        if (dropped_rank_hours_ > total_.rank_hours / 10) {
            stats.warnings.push_back(
                fmt::format("the jobs that the cleaning leaves out have {} of all rank-hours; --all counts them too",
                            format_share(dropped_rank_hours_ / (dropped_rank_hours_ + total_.rank_hours))));
        }
        if (incomplete_ > 0) {
            stats.warnings.push_back(fmt::format("records are missing in {}, whose figures are lower bounds",
                                                 format_count(incomplete_, "log")));
        }
        for (std::size_t number = 0; number < model_jobs_.size(); ++number) {
            if (!models_[number].empty()) {
                stats.models.emplace_back(models_[number], model_jobs_[number]);
            }
        }
        for (std::size_t number = 0; number < patterns_.size(); ++number) {
            patterns_[number].name = pattern_names_[number];
        }
        stats.patterns = patterns_;
        std::ranges::stable_sort(stats.patterns, std::greater(), &PatternShare::rank_hours);
        groups_.finish(stats, pattern_names_.names(), request_.top, aliases);
        finish_trends(stats);
        for (auto& [place, sums] : targets_) {
            auto& [target, users] = sums;
            target.users = users.size();
            if (target.jobs > 1) {
                stats.slow_targets.push_back(target);
                stats.slow_targets.back().file_system = aliases.hides() ? "" : target.file_system;
            }
        }
    }

    [[nodiscard]] std::size_t selected() const { return selected_; }

private:
    Trend& day_of_job(double time) {
        if (!(time > 0)) {
            return undated_;
        }
        // Rows come in the order of time.
        const std::int64_t day = day_of(time);
        return days_.empty() || days_.back().first_day != day ? days_.emplace_back(Trend{day}) : days_.back();
    }

    void add_slow_targets(const sqlite::Statement& row, std::int64_t day, double hours) {
        const Node list = parse_json(row.text(slow_targets), "the store's column slow_targets");
        for (const Node& entry : list.items()) {
            const std::string& file_system = entry.items().at(0).text();
            const auto number = static_cast<std::int64_t>(entry.items().at(1).number());
            auto& [target, users] = targets_[{day, file_system, number}];
            target = {
                day, file_system, number, target.jobs + 1, 0, target.rank_hours + entry.items().at(2).number() * hours};
            users.emplace(row.text(user));
        }
    }

    void finish_trends(Stats& stats) const {
        if (days_.empty()) {
            return;
        }
        // A month of days, which is as long a table as is still read.
        constexpr std::int64_t most_periods = 31;
        const std::int64_t span = days_.back().first_day - days_.front().first_day;
        stats.days = {days_.front().first_day, days_.back().first_day};
        stats.period = request_.period.value_or(span < most_periods             ? Period::day
                                                : span < 7 * (most_periods - 1) ? Period::week
                                                                                : Period::month);
        for (const Trend& day : days_) {
            if (const std::int64_t first = start_of(stats.period, day.first_day);
                stats.trends.empty() || stats.trends.back().first_day != first) {
                stats.trends.push_back({first, {}, std::vector<std::size_t>(patterns_.size())});
            }
            stats.trends.back().usage += day.usage;
            for (std::size_t place = 0; place < stats.patterns.size(); ++place) {
                const std::uint32_t number = pattern_names_.find(stats.patterns[place].name).value_or(0);
                stats.trends.back().pattern_jobs[place] +=
                    number < day.pattern_jobs.size() ? day.pattern_jobs[number] : 0;
            }
        }
    }

    const StatsRequest& request_;
    std::size_t selected_ = 0;
    std::size_t incomplete_ = 0;
    double dropped_rank_hours_ = 0;
    std::map<std::string, std::size_t> dropped_;
    Usage total_;
    Numbering models_;
    std::vector<std::size_t> model_jobs_;
    Numbering pattern_names_;
    std::vector<PatternShare> patterns_;
    std::vector<Trend> days_;
    Trend undated_;
    UsageByGroup groups_;
    std::map<std::tuple<std::int64_t, std::string, std::int64_t>, std::pair<SlowTarget, std::set<std::string>>>
        targets_;
};

} // namespace

Usage& Usage::operator+=(const Usage& other) {
    jobs += other.jobs;
    diagnosed_jobs += other.diagnosed_jobs;
    costly_jobs += other.costly_jobs;
    bytes += other.bytes;
    rank_hours += other.rank_hours;
    io_rank_hours += other.io_rank_hours;
    recoverable_rank_hours += other.recoverable_rank_hours;
    recoverable_node_hours += other.recoverable_node_hours;
    return *this;
}

Stats compute_stats(const Store& store, const StatsRequest& request, const Aliases& aliases) {
    Tally tally(request);
    for (auto rows = request.filter.select(store, read_columns); rows.next();) {
        tally.add(rows);
    }
    Stats stats{.bad_logs = count_bad_logs(store, aliases)};
    const auto jobs = request.filter.is_set()
                          ? static_cast<std::size_t>(store.database().integer("SELECT count(*) FROM jobs"))
                          : tally.selected();
    std::size_t found = jobs;
    for (const BadLogs& bad : stats.bad_logs) {
        found += bad.logs;
    }
    stats.cleaning = {{"found", "found", found}, {"unreadable", "that could be read", jobs}};
    tally.finish(stats, aliases);
    if (stats.models.size() > 1) {
        stats.warnings.push_back(fmt::format("the jobs were judged by {} different models; scan their logs again to "
                                             "bring all to one",
                                             stats.models.size()));
    }
    if (const std::size_t undiagnosed = stats.total.jobs - stats.total.diagnosed_jobs; undiagnosed > 0) {
        stats.warnings.push_back(
            fmt::format("{} came from a table, which has too little for a diagnosis or the cleaning",
                        format_count(undiagnosed, "job")));
    }
    if (request.accounting != nullptr) {
        stats.warnings.insert(stats.warnings.end(), request.accounting->notes.begin(), request.accounting->notes.end());
        if (stats.joined_jobs < stats.total.jobs) {
            stats.warnings.push_back(
                fmt::format("the accounting has {} of the {}; node-hours and projects lack the rest",
                            format_count(stats.joined_jobs.value_or(0)), format_count(stats.total.jobs, "job")));
        }
    }
    return stats;
}

} // namespace iosage::fleet
