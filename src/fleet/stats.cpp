#include "fleet/stats.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/calendar.h"
#include "base/units.h"
#include "fleet/finding_tally.h"
#include "fleet/usage_groups.h"

namespace iosage::fleet {
namespace {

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

void add_trends(const std::vector<Trend>& days, std::optional<Period> period, Stats& stats) {
    if (days.empty()) {
        return;
    }
    // A month of days, which is as long a table as is still read.
    constexpr std::int64_t most_periods = 31;
    const std::int64_t span = days.back().first_day - days.front().first_day;
    stats.days = {days.front().first_day, days.back().first_day};
    stats.period = period.value_or(span < most_periods             ? Period::day
                                   : span < 7 * (most_periods - 1) ? Period::week
                                                                   : Period::month);
    for (const Trend& day : days) {
        if (const std::int64_t first = start_of(stats.period, day.first_day);
            stats.trends.empty() || stats.trends.back().first_day != first) {
            stats.trends.push_back({first});
        }
        stats.trends.back().usage += day.usage;
    }
}

void note_outdated_rows(const std::vector<Trend>& days, Stats& stats) {
    if (stats.total.outdated_jobs == 0) {
        return;
    }
    std::vector<std::int64_t> outdated;
    for (const Trend& day : days) {
        if (day.usage.outdated_jobs > 0) {
            outdated.push_back(day.first_day);
        }
    }
    stats.warnings.push_back(fmt::format(
        "a rescan is needed for {}{}. An earlier IOSage gave them no verdict or budget, and an upper bound for a "
        "saving. Run iosage fleet scan on their logs again; iosage fleet stats --verdict outdated -o jobs.csv lists "
        "them",
        format_count(stats.total.outdated_jobs, "job"),
        outdated.empty() ? ""
                         : fmt::format(" from {} to {}", format_day(outdated.front()), format_day(outdated.back()))));
}

void add_totals(const Runs& runs, const StatsRequest& request, const Aliases& aliases, Stats& stats) {
    std::vector<Trend> days;
    Usage undated;
    ShareTally everyone;
    ShareTally recoverable;
    ShareTally unexplained;
    std::array<ShareTally, standing_names.size()> verdicts;
    double end_of_day = 0;
    for (const Run& run : runs.all) {
        if (!run.is_selected) {
            continue;
        }
        if (run.start_time > 0 && run.start_time >= end_of_day) {
            days.push_back({day_of(run.start_time)});
            end_of_day = static_cast<double>(days.back().first_day + 1) * seconds_per_day;
        }
        (run.start_time > 0 ? days.back().usage : undated) += run;
        const std::uint32_t user = runs.programs[run.program].user;
        everyone.add(user, 0);
        if (run.standing != Standing::undiagnosed) {
            verdicts[static_cast<std::size_t>(run.standing)].add(user, run.rank_hours(run.seconds));
        }
        if (run.saving > 0) {
            recoverable.add(user, run.rank_hours(run.saving));
        }
        if (run.unexplained > 0) {
            unexplained.add(user, run.rank_hours(run.unexplained));
        }
    }
    stats.total = undated;
    for (const Trend& day : days) {
        stats.total += day.usage;
    }
    stats.user_count = everyone.finish("", runs.users, aliases).users;
    stats.recoverable = recoverable.finish("", runs.users, aliases);
    stats.unexplained_time = unexplained.finish("", runs.users, aliases);
    for (std::size_t standing = 0; standing < verdicts.size(); ++standing) {
        stats.verdicts.push_back(verdicts[standing].finish(standing_names[standing], runs.users, aliases));
    }
    add_trends(days, request.period, stats);
    note_outdated_rows(days, stats);
}

NamedRegression name_regression(const Regression& regression, const Runs& runs, const Store& store,
                                const Aliases& aliases) {
    using Scope = Regression::Scope;
    const Program& first = runs.programs[regression.programs.at(0)];
    std::set<std::uint32_t> users;
    for (const std::uint32_t program : regression.programs) {
        users.insert(runs.programs[program].user);
    }
    return {regression,
            regression.scope == Scope::program ? aliases.user(runs.users[first.user]) : "",
            regression.scope == Scope::file_system ? "" : aliases.application(runs.applications[first.application]),
            aliases.file_system(runs.file_systems, regression.file_system),
            users.size(),
            std::string(runs.causes[regression.new_cause]),
            example_of(runs.all[regression.example_before], store, aliases),
            example_of(runs.all[regression.example_after], store, aliases)};
}

void add_history(const History& history, const Store& store, std::size_t top, const Aliases& aliases, Stats& stats) {
    const Runs& runs = history.runs;
    for (const Regression& regression : history.regressions) {
        if (regression.hits_selected_jobs && stats.regressions.size() < top) {
            stats.regressions.push_back(name_regression(regression, runs, store, aliases));
        }
    }
    for (const SlowHours& hours : history.slow_hours) {
        if (hours.hits_selected_jobs) {
            stats.slow_hours.push_back({hours, aliases.file_system(runs.file_systems, hours.file_system)});
        }
    }
    std::ranges::stable_sort(stats.slow_hours, std::greater(),
                             [](const NamedSlowHours& one) { return one.hours.rank_hours; });
    stats.slow_hours.resize(std::min(stats.slow_hours.size(), top));
    stats.rates = history.rates;
    for (StorageRate& rate : stats.rates) {
        rate.learned.mount =
            aliases.file_system(runs.file_systems, runs.file_systems.find(rate.learned.mount).value_or(0));
    }
}

void add_warnings(const StatsRequest& request, Stats& stats) {
    // Outdated rows have a note of their own.
    if (stats.models.size() > (stats.total.outdated_jobs > 0 ? 2U : 1U)) {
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
}

} // namespace

Usage& Usage::operator+=(const Usage& other) {
    for (const auto count :
         {&Usage::jobs, &Usage::diagnosed_jobs, &Usage::costly_jobs, &Usage::unexplained_jobs, &Usage::outdated_jobs}) {
        this->*count += other.*count;
    }
    for (const auto sum :
         {&Usage::bytes, &Usage::rank_hours, &Usage::io_rank_hours, &Usage::recoverable_rank_hours,
          &Usage::least_recoverable_rank_hours, &Usage::most_recoverable_rank_hours, &Usage::unexplained_rank_hours,
          &Usage::storage_rank_hours, &Usage::recoverable_node_hours}) {
        this->*sum += other.*sum;
    }
    return *this;
}

Usage& Usage::operator+=(const Run& run) {
    const double hours = run.rank_hours(1);
    ++jobs;
    diagnosed_jobs += run.standing == Standing::undiagnosed ? 0U : 1U;
    costly_jobs += run.saving > 0 ? 1U : 0U;
    unexplained_jobs += run.unexplained > 0 ? 1U : 0U;
    outdated_jobs += run.standing == Standing::outdated ? 1U : 0U;
    bytes += run.bytes;
    rank_hours += run.seconds * hours;
    io_rank_hours += run.io_seconds * hours;
    recoverable_rank_hours += run.saving * hours;
    least_recoverable_rank_hours += std::min<double>(run.least_saving, run.saving) * hours;
    most_recoverable_rank_hours += std::max<double>(run.most_saving, run.saving) * hours;
    unexplained_rank_hours += run.unexplained * hours;
    storage_rank_hours += run.storage_seconds * hours;
    return *this;
}

Example example_of(const Run& run, const Store& store, const Aliases& aliases) {
    Example example{std::string(run.key_text().substr(0, run.key_text().find('\0'))), ""};
    auto row = store.database().query("SELECT source FROM jobs WHERE key = ?", {example.key});
    example.source = !aliases.hides() && row.next() ? row.text(0) : "";
    return example;
}

Stats compute_stats(const Store& store, const StatsRequest& request, const Aliases& aliases) {
    Stats stats{.is_cleaned = !request.keeps_all, .bad_logs = count_bad_logs(store, aliases)};
    FindingTally findings(request);
    const History history = study_history(read_runs(store, request.filter, findings.columns()));
    double node_hours = 0;
    // They fill different parts of the stats.
    run_together({[&] { add_totals(history.runs, request, aliases, stats); },
                  [&] { node_hours = rank_groups(history, store, request, aliases, stats); }});
    stats.total.recoverable_node_hours = node_hours;
    add_history(history, store, request.top, aliases, stats);
    const auto jobs = request.filter.is_set()
                          ? static_cast<std::size_t>(store.database().integer("SELECT count(*) FROM jobs"))
                          : findings.selected();
    std::size_t found = jobs;
    for (const BadLogs& bad : stats.bad_logs) {
        found += bad.logs;
    }
    stats.cleaning = {{"found", "found", found}, {"unreadable", "that could be read", jobs}};
    std::move(findings).finish(stats, history.runs, aliases);
    add_warnings(request, stats);
    stats.titles = cause_titles(request.cards);
    return stats;
}

} // namespace iosage::fleet
