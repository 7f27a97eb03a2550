#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/calendar.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

/// One job or user with more than this makes a figure.
constexpr double leading_share = 0.5;

std::string part_of(std::size_t part, std::size_t whole) {
    return whole == 0 ? "-" : format_share(static_cast<double>(part) / static_cast<double>(whole));
}

std::string named(const std::string& name) {
    return name.empty() ? "(unknown)" : name;
}

/// A table's last cell. It is empty unless one job or user makes the row's figures.
std::string mostly_from(const Share& share, const Stats& stats) {
    std::vector<std::string> parts;
    const bool has_others = stats.user_count > 1 && share.jobs > 1;
    if (share.jobs > 1 && share.top_job_share > leading_share) {
        parts.push_back(fmt::format("one job: {} of the hours", format_share(share.top_job_share)));
    } else if (has_others && share.by_hours.share > leading_share) {
        parts.push_back(
            fmt::format("{}: {} of the hours", named(share.by_hours.user), format_share(share.by_hours.share)));
    }
    if (has_others && share.by_jobs.share > leading_share) {
        const bool is_same =
            !parts.empty() && share.top_job_share <= leading_share && share.by_jobs.user == share.by_hours.user;
        parts.push_back(fmt::format("{}{} of the jobs", is_same ? "" : named(share.by_jobs.user) + ": ",
                                    format_share(share.by_jobs.share)));
    }
    return join(parts, ", ");
}

/// Adds the remarks as a last column, if there is any.
void write_with_remarks(render::Document& page, render::Table table, const std::vector<std::string>& remarks) {
    if (std::ranges::any_of(remarks, [](const std::string& remark) { return !remark.empty(); })) {
        table.header.emplace_back("Mostly from");
        for (std::size_t row = 0; row < remarks.size(); ++row) {
            table.rows[row].push_back(remarks[row]);
        }
    }
    page.table(table);
}

/// A sentence, with a blank before it, or nothing.
std::string who_makes(const Share& share, const Stats& stats) {
    const bool is_one_job = share.jobs > 1 && share.top_job_share > leading_share;
    if (!is_one_job && (share.users < 2 || share.by_hours.share <= leading_share)) {
        return "";
    }
    const double part = is_one_job ? share.top_job_share : share.by_hours.share;
    const std::string user = named(share.by_hours.user);
    return fmt::format(" {} {} of that; the rest is {} rank-hours.",
                       is_one_job ? fmt::format("One job{} has", stats.user_count > 1 ? " of " + user : "")
                                  : fmt::format("One user, {}, has", user),
                       format_share(part), format_hours(share.rank_hours * (1 - part)));
}

std::string jobs_and_users(const Share& share) {
    const std::string jobs = format_count(share.jobs, "job");
    return share.users > 1 ? fmt::format("{} of {} users", jobs, format_count(share.users)) : jobs;
}

void write_summary(render::Document& page, const Stats& stats) {
    const Usage& total = stats.total;
    std::vector<std::string> facts{format_count(total.jobs, "job")};
    if (stats.user_count > 1) {
        facts.push_back(format_count(stats.user_count, "user"));
    }
    if (stats.days) {
        facts.push_back(fmt::format("{} to {}", format_day(stats.days->first), format_day(stats.days->second)));
    }
    if (total.rank_hours > 0) {
        facts.push_back(format_hours(total.rank_hours) + " rank-hours");
        facts.back() += total.io_rank_hours > 0
                            ? fmt::format(", {} in I/O", format_share(total.io_rank_hours / total.rank_hours))
                            : "";
    }
    facts.push_back(format_bytes(total.bytes) + " moved");
    page.title(join(facts, " · "));
    if (total.costly_jobs > 0) {
        page.paragraph(fmt::format(
            "Changes to {} should save {} rank-hours{}.{}", jobs_and_users(stats.recoverable), format_saving(total),
            stats.joined_jobs > 0U ? fmt::format(", or {} node-hours", format_hours(total.recoverable_node_hours)) : "",
            who_makes(stats.recoverable, stats)));
    } else if (total.diagnosed_jobs > 0) {
        page.paragraph(stats.verdicts[0].jobs > 0 ? "No saving is forecast for any job."
                                                  : "No job has a bottleneck worth changing.");
    }
    if (total.unexplained_jobs > 0) {
        page.paragraph(fmt::format("No cause is proven for {} rank-hours of slow I/O, in {}.{}",
                                   format_hours(total.unexplained_rank_hours), jobs_and_users(stats.unexplained_time),
                                   who_makes(stats.unexplained_time, stats)));
    }
    if (total.storage_rank_hours > 0) {
        page.paragraph(fmt::format(
            "Jobs lost {} rank-hours while the storage was slow for everyone. No ranking counts those against them.",
            format_hours(total.storage_rank_hours)));
    }
    page.notes(stats.warnings);
}

using Names = std::vector<std::pair<std::string, std::string UsageGroup::*>>;

/// With the columns of names and causes.
render::Table start_table(const std::vector<UsageGroup>& groups, const Names& names, const std::string& cause) {
    render::Table table{{}, std::vector<std::vector<std::string>>(groups.size()), names.size() + 1};
    for (const auto& [header, name] : names) {
        table.header.push_back(header);
        for (std::size_t row = 0; row < groups.size(); ++row) {
            table.rows[row].push_back(named(groups[row].*name));
        }
    }
    table.header.push_back(cause);
    for (std::size_t row = 0; row < groups.size(); ++row) {
        table.rows[row].push_back(groups[row].pattern);
    }
    return table;
}

void write_savings(render::Document& page, const Stats& stats, std::string_view title,
                   const std::vector<UsageGroup>& groups, const Names& names) {
    if (groups.empty()) {
        return;
    }
    page.heading(title);
    render::Table table = start_table(groups, names, "Main cause");
    table.header.insert(table.header.end(), {"Jobs", "Saving in rank-hours", "Of its run time", "Of all"});
    if (stats.joined_jobs) {
        table.header.emplace_back("Node-hours");
    }
    for (std::size_t place = 0; place < groups.size(); ++place) {
        const Usage& usage = groups[place].usage;
        std::vector<std::string>& row = table.rows[place];
        row.insert(row.end(),
                   {fmt::format("{} of {}", format_count(usage.costly_jobs), format_count(usage.jobs)),
                    format_saving(usage), format_share(share_of(usage.recoverable_rank_hours, usage.rank_hours)),
                    format_share(share_of(usage.recoverable_rank_hours, stats.total.recoverable_rank_hours))});
        if (stats.joined_jobs) {
            row.push_back(format_hours(usage.recoverable_node_hours));
        }
    }
    page.table(table);
}

void write_examples(render::Document& page, const std::vector<UsageGroup>& groups, std::string_view advice) {
    if (groups.empty() || groups[0].worst.source.empty()) {
        return;
    }
    page.paragraph(advice);
    for (const UsageGroup& group : groups) {
        page.item(group.worst.source);
    }
}

void write_unexplained(render::Document& page, const Stats& stats, const Names& names) {
    if (stats.unexplained.empty()) {
        return;
    }
    page.heading("Slow I/O without a proven cause");
    render::Table table = start_table(stats.unexplained, names, "Best lead");
    table.header.insert(table.header.end(), {"Jobs", "Rank-hours", "Of its run time"});
    for (std::size_t place = 0; place < stats.unexplained.size(); ++place) {
        const Usage& usage = stats.unexplained[place].usage;
        std::vector<std::string>& row = table.rows[place];
        row.back() = row.back() == detect::budget_cause::unexplained ? "Slow reads and writes"
                                                                     : title_of_cause(stats.titles, row.back());
        row.insert(row.end(), {fmt::format("{} of {}", format_count(usage.unexplained_jobs), format_count(usage.jobs)),
                               format_hours(usage.unexplained_rank_hours),
                               format_share(share_of(usage.unexplained_rank_hours, usage.rank_hours))});
    }
    page.table(table);
    write_examples(page, stats.unexplained,
                   "The slowest log of each. For it, iosage diagnose --store names the measurement that would tell:");
}

std::string describe_regression(const NamedRegression& named_one) {
    const Regression& regression = named_one.regression;
    std::string subject = fmt::format(
        "{}, run by {},", named(named_one.application),
        regression.scope == Regression::Scope::program ? named(named_one.user) : format_count(named_one.users, "user"));
    if (regression.scope == Regression::Scope::file_system) {
        subject = fmt::format("What {} run on {}", format_count(named_one.users, "user"),
                              named_one.file_system.empty() ? "the storage" : named_one.file_system);
    }
    return fmt::format("{} has taken {} as long for its I/O since {}. That has cost {} rank-hours in {}.", subject,
                       format_factor(regression.factor), format_day(regression.day),
                       format_hours(regression.rank_hours), format_count(regression.jobs, "job"));
}

void write_changes(render::Document& page, const Stats& stats) {
    if (stats.regressions.empty() && stats.slow_hours.empty()) {
        return;
    }
    page.heading("What changed");
    for (const NamedRegression& regression : stats.regressions) {
        page.labelled_item("Slower:", describe_regression(regression));
        if (!regression.new_cause.empty() && regression.new_cause != detect::budget_cause::unexplained) {
            page.detail("New since then: " + title_of_cause(stats.titles, regression.new_cause));
        }
        if (!regression.before.source.empty()) {
            page.detail("Before: " + regression.before.source);
            page.detail("After: " + regression.after.source);
        }
    }
    for (const auto& [hours, file_system] : stats.slow_hours) {
        page.labelled_item(
            "Storage:",
            fmt::format("{} was slow {}. I/O took {} as long as usual for {} of {} and {}, which lost {} rank-hours.",
                        file_system.empty() ? "The storage" : file_system, describe_hours(hours),
                        format_factor(hours.factor), format_count(hours.jobs, "job"), format_count(hours.users, "user"),
                        format_count(hours.applications, "application"), format_hours(hours.rank_hours)));
    }
}

void write_verdicts(render::Document& page, const Stats& stats) {
    constexpr std::array<std::string_view, standing_names.size()> labels{
        "Worth changing", "Healthy", "Slow, without a proven cause", "Too incomplete to clear", "To be scanned again"};
    render::Table table{{"Verdict", "Jobs", "Of jobs", "Of users", "Of rank-hours"}, {}};
    std::vector<std::string> remarks;
    for (std::size_t place = 0; place < stats.verdicts.size(); ++place) {
        if (const Share& share = stats.verdicts[place]; share.jobs > 0) {
            table.rows.push_back({std::string(labels[place]), format_count(share.jobs),
                                  part_of(share.jobs, stats.total.diagnosed_jobs),
                                  part_of(share.users, stats.user_count),
                                  format_share(share_of(share.rank_hours, stats.total.rank_hours))});
            remarks.push_back(mostly_from(share, stats));
        }
    }
    if (!table.rows.empty()) {
        page.heading("Verdicts", "of the scan, without the learned rates");
        write_with_remarks(page, table, remarks);
    }
}

void write_budget(render::Document& page, const Stats& stats) {
    constexpr double least_share = 0.001;
    render::Table table{{"Line of the budget", "Rank-hours", "Share"}, {}};
    std::vector<std::string> remarks;
    double rest = 0;
    for (Share line : stats.budget) {
        const double share = share_of(line.rank_hours, stats.total.io_rank_hours);
        if (share < least_share) {
            rest += line.rank_hours;
            continue;
        }
        table.rows.push_back(
            {title_of_cause(stats.titles, line.name), format_hours(line.rank_hours), format_share(share)});
        // This table counts no jobs.
        line.by_jobs = {};
        remarks.push_back(line.jobs == 1 && stats.total.jobs > 1 ? "one job" : mostly_from(line, stats));
    }
    if (rest > 0) {
        table.rows.push_back({"The rest", format_hours(rest), format_share(rest / stats.total.io_rank_hours)});
        remarks.emplace_back();
    }
    if (std::ranges::any_of(stats.budget, [](const Share& line) { return line.name != no_budget; })) {
        page.heading("Where the I/O time goes");
        write_with_remarks(page, table, remarks);
    }
}

void write_patterns(render::Document& page, const Stats& stats) {
    if (stats.patterns.empty()) {
        return;
    }
    page.heading("Findings", "with their symptoms, so their times overlap");
    render::Table table{{"Finding", "Jobs", "Worth changing", "Of jobs", "Of users", "Of I/O time"}, {}};
    std::vector<std::string> remarks;
    for (const auto& [share, costly_jobs] : stats.patterns) {
        table.rows.push_back({share.name, format_count(share.jobs), format_count(costly_jobs),
                              part_of(share.jobs, stats.total.diagnosed_jobs), part_of(share.users, stats.user_count),
                              format_share(share_of(share.rank_hours, stats.total.io_rank_hours))});
        remarks.push_back(mostly_from(share, stats));
    }
    write_with_remarks(page, table, remarks);
}

void write_paths(render::Document& page, const Stats& stats, std::string_view title,
                 const std::vector<CostlyPath>& paths) {
    if (paths.empty()) {
        return;
    }
    page.heading(title);
    render::Table table{{"Path", "Jobs", "Users", "Rank-hours", "Of I/O time"}, {}};
    for (const CostlyPath& path : paths) {
        table.rows.push_back({path.path, format_count(path.jobs), format_count(path.users),
                              format_hours(path.rank_hours),
                              format_share(share_of(path.rank_hours, stats.total.io_rank_hours))});
    }
    page.table(table);
}

void write_rates(render::Document& page, const std::vector<StorageRate>& rates) {
    if (rates.empty()) {
        return;
    }
    page.heading("What the file systems give", "the reference for diagnose --store");
    render::Table table{{"File system", "Direction", "Processes", "Median rate", "Applications", "Jobs"}, {}, 2};
    for (const auto& [learned, jobs, applications] : rates) {
        table.rows.push_back({learned.mount, learned.is_writing ? "write" : "read", format_count(learned.processes),
                              format_bytes(learned.rate) + "/s", format_count(applications), format_count(jobs)});
    }
    page.table(table);
}

void write_slow_targets(render::Document& page, const std::vector<SlowTarget>& targets) {
    if (targets.empty()) {
        return;
    }
    page.heading("Storage targets that several jobs found slow");
    render::Table table{{"Day", "File system", "OST", "Jobs", "Users", "Rank-hours"}, {}, 2};
    for (const SlowTarget& target : targets) {
        table.rows.push_back({format_day(target.day), target.file_system, std::to_string(target.target),
                              format_count(target.jobs), format_count(target.users), format_hours(target.rank_hours)});
    }
    page.table(table);
}

void write_trends(render::Document& page, const Stats& stats) {
    if (stats.trends.size() < 2) {
        return;
    }
    constexpr std::array<const char*, 3> periods{"Day", "Week of", "Month"};
    constexpr std::size_t month_length = 7;
    page.heading("Over time", "savings and unexplained time in rank-hours");
    render::Table table{{periods[static_cast<std::size_t>(stats.period)], "Commonest finding", "Jobs", "To change",
                         "Moved", "In I/O", "Saving", "Unexplained"},
                        {},
                        2};
    for (const auto& [day, usage, pattern_jobs] : stats.trends) {
        const auto most = std::ranges::max_element(pattern_jobs);
        const bool has_any = most != pattern_jobs.end() && *most > 0;
        table.rows.push_back(
            {format_day(day).substr(0, stats.period == Period::month ? month_length : SIZE_MAX),
             has_any ? stats.patterns[static_cast<std::size_t>(most - pattern_jobs.begin())].share.name : "-",
             format_count(usage.jobs), part_of(usage.costly_jobs, usage.diagnosed_jobs), format_bytes(usage.bytes),
             format_share(share_of(usage.io_rank_hours, usage.rank_hours)), format_hours(usage.recoverable_rank_hours),
             format_hours(usage.unexplained_rank_hours)});
    }
    page.table(table);
}

void write_page(render::Document& page, const Stats& stats) {
    const Names of_program{{"User", &UsageGroup::user}, {"Application", &UsageGroup::application}};
    write_summary(page, stats);
    write_savings(page, stats, "Whom to talk to, by expected saving", stats.conversations, of_program);
    write_examples(page, stats.conversations,
                   "iosage fleet pages writes a page for each, to send as it is. Their costliest logs:");
    write_changes(page, stats);
    write_unexplained(page, stats, of_program);
    write_verdicts(page, stats);
    write_budget(page, stats);
    write_patterns(page, stats);
    write_paths(page, stats, "Files and folders that cost most, across jobs", stats.costly_files);
    write_paths(page, stats, "The same, of those that several users share", stats.shared_files);
    write_paths(page, stats, "Software that costs most to load", stats.costly_software);
    // For one user, they would repeat the first table.
    if (stats.user_count > 1) {
        write_savings(page, stats, "Applications", stats.applications, {of_program[1]});
        write_savings(page, stats, "Users", stats.users, {of_program[0]});
    }
    write_savings(page, stats, "Projects", stats.projects, {{"Project", &UsageGroup::project}});
    write_slow_targets(page, stats.slow_targets);
    write_rates(page, stats.rates);
    write_trends(page, stats);
    if (stats.is_cleaned) {
        write_cleaning(page, stats.cleaning);
    }
    page.gap();
    for (const BadLogs& bad : stats.bad_logs) {
        page.paragraph(fmt::format("Not read: {} of the kind \"{}\"{}.", format_count(bad.logs, "log"), bad.kind,
                                   bad.example.empty() ? "" : fmt::format(", such as {}: {}", bad.example, bad.cause)));
    }
}

} // namespace

std::string format_hours(double amount) {
    if (amount >= 9.95 || amount == 0) {
        return format_count(amount);
    }
    return amount < 0.005 ? "under 0.01" : fmt::format("{:.{}f}", amount, amount < 0.995 ? 2 : 1);
}

std::string format_saving(const Usage& usage) {
    const std::string expected = format_hours(usage.recoverable_rank_hours);
    if (usage.least_recoverable_rank_hours == 0 && usage.outdated_jobs > 0) {
        return expected.starts_with("under") ? expected : "at most " + expected;
    }
    const std::string least = format_hours(usage.least_recoverable_rank_hours);
    return least.starts_with("under")
               ? expected
               : fmt::format("{} ({} to {})", expected, least, format_hours(usage.most_recoverable_rank_hours));
}

void write_cleaning(render::Document& page, const std::vector<CleaningStep>& steps) {
    page.heading("Cleaning");
    render::Table table{{"Jobs", "Left", "Dropped"}, {}};
    for (const CleaningStep& step : steps) {
        table.rows.push_back({step.kept, format_count(step.jobs),
                              &step == steps.data() ? "" : format_count((&step - 1)->jobs - step.jobs)});
    }
    page.table(table);
}

std::string render_stats(const Stats& stats, render::Format format, render::TextStyle style) {
    return render::render(stats, format, style, write_page, write_stats_json);
}

} // namespace iosage::fleet
