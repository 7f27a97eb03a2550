#include "fleet/finding_tally.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/node.h"
#include "base/units.h"

namespace iosage::fleet {
namespace {

namespace tallied {
enum : int { model = run_column::count, complete, dropped, slow_targets, budget, files, software };
} // namespace tallied

/// -1 for a job without a date.
std::int64_t day_of_run(const Run& run) {
    return run.start_time > 0 ? day_of(run.start_time) : -1;
}

} // namespace

MoreColumns FindingTally::columns() {
    return {{"model", "complete", "dropped", "slow_targets", "time_budget", "costly_files", "costly_software"},
            [this](const JobRow& row, const Run& run, const Runs& runs) {
                return add(row, run, runs.programs[run.program].user);
            }};
}

bool FindingTally::add(const JobRow& row, const Run& run, std::uint32_t user) {
    ++selected_;
    const double hours = run.rank_hours(1);
    if (const std::string_view rule = row.text(tallied::dropped); !rule.empty()) {
        ++dropped_[std::string(rule)];
        if (!request_.keeps_all) {
            dropped_rank_hours_ += run.seconds * hours;
            return false;
        }
    }
    const double complete = row.number(tallied::complete);
    incomplete_ += complete == 0 ? 1U : 0U;
    untimed_ += std::isnan(row.number(run_column::io_seconds)) && run.standing != Standing::undiagnosed && complete == 1
                    ? 1U
                    : 0U;
    const std::uint32_t model = models_.quick_number_of(row.text(tallied::model));
    model_jobs_.resize(models_.size());
    ++model_jobs_[model];
    add_patterns(row, run, user);
    const auto add_line = [&](std::string_view name, double seconds) {
        const std::uint32_t line = line_names_.quick_number_of(name);
        lines_.resize(line_names_.size());
        lines_[line].add(user, seconds * hours);
    };
    std::string_view budget = row.text(tallied::budget);
    if (budget.empty() && run.io_seconds > 0) {
        add_line(no_budget, run.io_seconds);
    }
    while (const auto line = take_seconds(budget)) {
        add_line(line->name, line->seconds);
    }
    files_.add_job(row.text(tallied::files), user, hours);
    software_.add_job(row.text(tallied::software), user, hours);
    return true;
}

void FindingTally::add_patterns(const JobRow& row, const Run& run, std::uint32_t user) {
    std::string_view found = row.text(run_column::patterns);
    while (const auto cost = take_pattern(found)) {
        const std::uint32_t number = pattern_names_.quick_number_of(cost->name);
        patterns_.resize(pattern_names_.size());
        costly_jobs_.resize(patterns_.size());
        // In version 1, the times of threads added up, and could exceed the run's.
        const double seconds = run.seconds > 0 ? std::min(cost->seconds, run.seconds) : cost->seconds;
        patterns_[number].add(user, seconds > 0 ? run.rank_hours(seconds) : 0);
        costly_jobs_[number] += cost->is_worth_changing ? 1U : 0U;
        // Rows come in the order of time.
        if (const std::int64_t day = day_of_run(run); days_.empty() || days_.back().first != day) {
            days_.emplace_back().first = day;
        }
        days_.back().second.resize(patterns_.size());
        ++days_.back().second[number];
        if (cost->name == detect::slow_target_id && !row.text(tallied::slow_targets).empty()) {
            add_slow_targets(row, run);
        }
    }
}

void FindingTally::add_slow_targets(const JobRow& row, const Run& run) {
    const std::int64_t day = std::max<std::int64_t>(day_of_run(run), 0);
    const Node list = parse_json(row.text(tallied::slow_targets), "the store's column slow_targets");
    for (const Node& entry : list.items()) {
        const std::string& file_system = entry.items().at(0).text();
        const auto number = static_cast<std::int64_t>(entry.items().at(1).number());
        auto& [target, users] = targets_[{day, file_system, number}];
        target = {day,    file_system,
                  number, target.jobs + 1,
                  0,      target.rank_hours + run.rank_hours(entry.items().at(2).number())};
        users.emplace(row.text(run_column::user));
    }
}

void FindingTally::finish_cleaning(Stats& stats) {
    std::size_t left = selected_;
    if (request_.filter.is_set()) {
        stats.cleaning.push_back({"filters", "that match the filters", left});
    }
    for (const CleaningRule& rule : cleaning_rules) {
        // It is not among the paper's steps, and no Darshan log fails it.
        if (rule.name == "no_durations" && !dropped_.contains(rule.name)) {
            continue;
        }
        left -= dropped_[std::string(rule.name)];
        stats.cleaning.push_back({std::string(rule.name), std::string(rule.kept), left});
    }
    if (dropped_rank_hours_ > stats.total.rank_hours / 10) {
        stats.warnings.push_back(
            fmt::format("the jobs that the cleaning leaves out have {} of all rank-hours",
                        format_share(dropped_rank_hours_ / (dropped_rank_hours_ + stats.total.rank_hours))));
    }
    if (untimed_ > 0) {
        stats.warnings.push_back(fmt::format("the calls were not timed in {}, whose I/O time and savings are unknown",
                                             format_count(untimed_, "job")));
    }
    if (incomplete_ > 0) {
        stats.warnings.push_back(
            fmt::format("records are missing in {}, whose figures are lower bounds", format_count(incomplete_, "log")));
    }
}

void FindingTally::finish_patterns(Stats& stats, const Numbering& users, const Aliases& aliases) const {
    for (std::size_t number = 0; number < patterns_.size(); ++number) {
        stats.patterns.push_back(
            {patterns_[number].finish(pattern_names_[number], users, aliases), costly_jobs_[number]});
    }
    std::ranges::stable_sort(stats.patterns, std::greater(),
                             [](const PatternShare& one) { return one.share.rank_hours; });
    for (Trend& trend : stats.trends) {
        trend.pattern_jobs.resize(patterns_.size());
    }
    for (const auto& [day, jobs] : days_) {
        const auto next = std::ranges::upper_bound(stats.trends, day, {}, &Trend::first_day);
        for (std::size_t place = 0; place < stats.patterns.size() && next != stats.trends.begin(); ++place) {
            const std::uint32_t number = pattern_names_.find(stats.patterns[place].share.name).value_or(0);
            (next - 1)->pattern_jobs[place] += number < jobs.size() ? jobs[number] : 0;
        }
    }
}

void FindingTally::finish(Stats& stats, const Runs& runs, const Aliases& aliases) && {
    finish_cleaning(stats);
    finish_patterns(stats, runs.users, aliases);
    for (std::size_t number = 0; number < model_jobs_.size(); ++number) {
        if (!models_[number].empty()) {
            stats.models.emplace_back(models_[number], model_jobs_[number]);
        }
    }
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        stats.budget.push_back(lines_[number].finish(line_names_[number], runs.users, aliases));
    }
    std::ranges::stable_sort(stats.budget, std::greater(), &Share::rank_hours);
    for (auto& [place, sums] : targets_) {
        auto& [target, users] = sums;
        target.users = users.size();
        if (target.jobs > 1) {
            stats.slow_targets.push_back(target);
            stats.slow_targets.back().file_system = aliases.hides() ? "" : target.file_system;
        }
    }
    if (!aliases.hides()) {
        files_.add_folders(runs.file_systems);
        stats.costly_files = files_.rank(request_.top);
        stats.shared_files = files_.rank(request_.top, true);
        stats.costly_software = software_.rank(request_.top);
    }
}

} // namespace iosage::fleet
