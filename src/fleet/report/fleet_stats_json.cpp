#include "base/calendar.h"
#include "base/statistics.h"
#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

using Layout = JsonWriter::Layout;

constexpr double hour = 3600;

void write_usage(JsonWriter& json, const Usage& usage, bool has_nodes) {
    json.field("jobs", usage.jobs)
        .field("diagnosed_jobs", usage.diagnosed_jobs)
        .field("costly_jobs", usage.costly_jobs);
    json.field("bytes", usage.bytes)
        .field("rank_seconds", usage.rank_hours * hour)
        .field("io_rank_seconds", usage.io_rank_hours * hour);
    json.field("recoverable_rank_seconds", usage.recoverable_rank_hours * hour);
    json.field("recoverable_node_seconds",
               has_nodes ? std::optional(usage.recoverable_node_hours * hour) : std::nullopt);
}

void write_usage_groups(JsonWriter& json, std::string_view key, const std::vector<UsageGroup>& groups, bool has_nodes) {
    json.key(key).begin_array();
    for (const UsageGroup& group : groups) {
        json.begin_object(Layout::one_line)
            .field("user", render::or_null(group.user))
            .field("application", render::or_null(group.application));
        json.field("project", render::or_null(group.project)).field("pattern", render::or_null(group.pattern));
        write_usage(json, group.usage, has_nodes);
        json.field("worst_job", group.worst_key)
            .field("worst_source", render::or_null(group.worst_source))
            .end_object();
    }
    json.end_array();
}

void write_trends(JsonWriter& json, const Stats& stats) {
    json.field("period", period_names[static_cast<std::size_t>(stats.period)]).key("trends").begin_array();
    for (const Trend& trend : stats.trends) {
        write_usage(json.begin_object(Layout::one_line).field("first_day", format_day(trend.first_day)), trend.usage,
                    false);
        json.key("pattern_jobs").begin_object();
        for (std::size_t place = 0; place < stats.patterns.size(); ++place) {
            json.field(stats.patterns[place].name, trend.pattern_jobs[place]);
        }
        json.end_object().end_object();
    }
    json.end_array();
}

} // namespace

void write_cleaning_json(JsonWriter& json, const std::vector<CleaningStep>& steps) {
    json.begin_array();
    for (const CleaningStep& step : steps) {
        json.begin_object(Layout::one_line)
            .field("step", step.name)
            .field("kept", step.kept)
            .field("jobs", step.jobs)
            .end_object();
    }
    json.end_array();
}

void write_stats_json(JsonWriter& json, const Stats& stats) {
    const bool has_nodes = stats.joined_jobs.has_value();
    write_usage(json.begin_object().field("schema_version", render::schema_version), stats.total, has_nodes);
    json.field("first_day", stats.days ? std::optional(format_day(stats.days->first)) : std::nullopt);
    json.field("last_day", stats.days ? std::optional(format_day(stats.days->second)) : std::nullopt);
    json.field("joined_jobs", stats.joined_jobs).key("models").begin_object();
    for (const auto& [model, jobs] : stats.models) {
        json.field(model, jobs);
    }
    json.end_object().key("patterns").begin_object();
    for (const PatternShare& pattern : stats.patterns) {
        json.key(pattern.name)
            .begin_object(Layout::one_line)
            .field("jobs", pattern.jobs)
            .field("costly_jobs", pattern.costly_jobs);
        json.field("share_of_jobs",
                   share_of(static_cast<double>(pattern.jobs), static_cast<double>(stats.total.diagnosed_jobs)));
        json.field("rank_seconds", pattern.rank_hours * hour);
        json.field("share_of_io_time", share_of(pattern.rank_hours, stats.total.io_rank_hours)).end_object();
    }
    json.end_object();
    write_usage_groups(json, "conversations", stats.conversations, has_nodes);
    write_usage_groups(json, "applications", stats.applications, has_nodes);
    write_usage_groups(json, "users", stats.users, has_nodes);
    write_usage_groups(json, "projects", stats.projects, has_nodes);
    json.key("slow_targets").begin_array();
    for (const SlowTarget& target : stats.slow_targets) {
        json.begin_object(Layout::one_line)
            .field("day", format_day(target.day))
            .field("file_system", render::or_null(target.file_system));
        json.field("target", target.target).field("jobs", target.jobs).field("users", target.users);
        json.field("rank_seconds", target.rank_hours * hour).end_object();
    }
    write_trends(json.end_array(), stats);
    write_cleaning_json(json.key("cleaning"), stats.cleaning);
    json.key("bad_logs").begin_array();
    for (const BadLogs& bad : stats.bad_logs) {
        json.begin_object(Layout::one_line).field("kind", bad.kind).field("logs", bad.logs);
        json.field("example", render::or_null(bad.example)).field("cause", render::or_null(bad.cause)).end_object();
    }
    json.end_array().field("warnings", stats.warnings).end_object();
}

} // namespace iosage::fleet
