#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

std::string part_of(std::size_t part, std::size_t whole) {
    return whole == 0 ? "-" : format_share(static_cast<double>(part) / static_cast<double>(whole));
}

std::string hours(double amount) {
    if (amount >= 9.95 || amount == 0) {
        return format_count(amount);
    }
    return amount < 0.005 ? "under 0.01" : fmt::format("{:.{}f}", amount, amount < 0.995 ? 2 : 1);
}

std::string named(const std::string& name) {
    return name.empty() ? "(unknown)" : name;
}

void write_usage_groups(render::Document& page, const Stats& stats, std::string_view title,
                        const std::vector<UsageGroup>& groups,
                        const std::vector<std::pair<std::string, std::string UsageGroup::*>>& names) {
    if (groups.empty()) {
        return;
    }
    page.heading(title);
    render::Table table{{}, {}, names.size() + 1};
    for (const auto& [header, name] : names) {
        table.header.push_back(header);
    }
    table.header.insert(table.header.end(),
                        {"Main pattern", "Jobs", "Costly", "Rank-hours", "Of its run time", "Of all"});
    if (stats.joined_jobs) {
        table.header.emplace_back("Node-hours");
    }
    for (const UsageGroup& group : groups) {
        std::vector<std::string>& row = table.rows.emplace_back();
        for (const auto& [header, name] : names) {
            row.push_back(named(group.*name));
        }
        const double lost = group.usage.recoverable_rank_hours;
        row.insert(row.end(), {group.pattern, format_count(group.usage.jobs), format_count(group.usage.costly_jobs),
                               hours(lost), format_share(share_of(lost, group.usage.rank_hours)),
                               format_share(share_of(lost, stats.total.recoverable_rank_hours))});
        if (stats.joined_jobs) {
            row.push_back(hours(group.usage.recoverable_node_hours));
        }
    }
    page.table(table);
}

void write_examples(render::Document& page, const std::vector<UsageGroup>& conversations) {
    if (conversations.empty() || conversations[0].worst_source.empty()) {
        return;
    }
    page.paragraph("The costliest log of each, to show them with iosage diagnose:");
    for (const UsageGroup& group : conversations) {
        page.item(group.worst_source);
    }
}

void write_patterns(render::Document& page, const Stats& stats) {
    if (stats.patterns.empty()) {
        return;
    }
    page.heading("Patterns", "their times overlap");
    render::Table table{{"Pattern", "Jobs", "Of jobs", "Worth changing", "Rank-hours", "Of I/O time"}, {}};
    for (const PatternShare& pattern : stats.patterns) {
        table.rows.push_back({pattern.name, format_count(pattern.jobs),
                              part_of(pattern.jobs, stats.total.diagnosed_jobs), format_count(pattern.costly_jobs),
                              hours(pattern.rank_hours),
                              format_share(share_of(pattern.rank_hours, stats.total.io_rank_hours))});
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
                              format_count(target.jobs), format_count(target.users), hours(target.rank_hours)});
    }
    page.table(table);
}

void write_trends(render::Document& page, const Stats& stats) {
    if (stats.trends.size() < 2) {
        return;
    }
    constexpr std::array<const char*, 3> periods{"Day", "Week of", "Month"};
    constexpr std::size_t month_length = 7;
    page.heading("Over time");
    render::Table table{{periods[static_cast<std::size_t>(stats.period)], "Commonest pattern", "Jobs", "Costly",
                         "Moved", "In I/O", "Recoverable rank-hours"},
                        {},
                        2};
    for (const auto& [day, usage, pattern_jobs] : stats.trends) {
        const auto most = std::ranges::max_element(pattern_jobs);
        const bool has_any = most != pattern_jobs.end() && *most > 0;
        table.rows.push_back(
            {format_day(day).substr(0, stats.period == Period::month ? month_length : SIZE_MAX),
             has_any ? stats.patterns[static_cast<std::size_t>(most - pattern_jobs.begin())].name : "-",
             format_count(usage.jobs), part_of(usage.costly_jobs, usage.diagnosed_jobs), format_bytes(usage.bytes),
             format_share(share_of(usage.io_rank_hours, usage.rank_hours)), hours(usage.recoverable_rank_hours)});
    }
    page.table(table);
}

void write_page(render::Document& page, const Stats& stats) {
    const Usage& total = stats.total;
    std::vector<std::string> facts{format_count(total.jobs, "job")};
    if (stats.days) {
        facts.push_back(fmt::format("{} to {}", format_day(stats.days->first), format_day(stats.days->second)));
    }
    if (total.rank_hours > 0) {
        facts.push_back(fmt::format("{} rank-hours, {} in I/O", hours(total.rank_hours),
                                    format_share(total.io_rank_hours / total.rank_hours)));
    }
    facts.push_back(format_bytes(total.bytes) + " moved");
    page.title(join(facts, " · "));
    if (total.costly_jobs > 0) {
        page.paragraph(fmt::format(
            "{} of the jobs have a bottleneck worth changing. At most {} rank-hours{} are recoverable.",
            part_of(total.costly_jobs, total.diagnosed_jobs), hours(std::max(total.recoverable_rank_hours, 0.01)),
            stats.joined_jobs > 0U ? fmt::format(" ({} node-hours)", hours(total.recoverable_node_hours)) : ""));
    } else if (total.diagnosed_jobs > 0) {
        page.paragraph("No job has a bottleneck worth changing.");
    }
    page.notes(stats.warnings);
    write_usage_groups(page, stats, "Whom to talk to, by recoverable time", stats.conversations,
                       {{"User", &UsageGroup::user}, {"Application", &UsageGroup::application}});
    write_examples(page, stats.conversations);
    write_patterns(page, stats);
    write_usage_groups(page, stats, "Applications", stats.applications, {{"Application", &UsageGroup::application}});
    write_usage_groups(page, stats, "Users", stats.users, {{"User", &UsageGroup::user}});
    write_usage_groups(page, stats, "Projects", stats.projects, {{"Project", &UsageGroup::project}});
    write_slow_targets(page, stats.slow_targets);
    write_trends(page, stats);
    write_cleaning(page, stats.cleaning);
    for (const BadLogs& bad : stats.bad_logs) {
        page.paragraph(fmt::format("Not read: {} of the kind \"{}\"{}.", format_count(bad.logs, "log"), bad.kind,
                                   bad.example.empty() ? "" : fmt::format(", such as {}: {}", bad.example, bad.cause)));
    }
}

} // namespace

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
