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
    json.field("unexplained_jobs", usage.unexplained_jobs).field("outdated_jobs", usage.outdated_jobs);
    json.field("bytes", usage.bytes)
        .field("rank_seconds", usage.rank_hours * hour)
        .field("io_rank_seconds", usage.io_rank_hours * hour);
    json.field("recoverable_rank_seconds", usage.recoverable_rank_hours * hour);
    json.field("least_recoverable_rank_seconds", usage.least_recoverable_rank_hours * hour);
    json.field("most_recoverable_rank_seconds", usage.most_recoverable_rank_hours * hour);
    json.field("unexplained_rank_seconds", usage.unexplained_rank_hours * hour);
    json.field("storage_rank_seconds", usage.storage_rank_hours * hour);
    json.field("recoverable_node_seconds",
               has_nodes ? std::optional(usage.recoverable_node_hours * hour) : std::nullopt);
}

void write_example(JsonWriter& json, const std::string& role, const Example& example) {
    json.field(role + "_job", example.key).field(role + "_source", render::or_null(example.source));
}

void write_conversation(JsonWriter& json, const UsageGroup& group) {
    json.field("later_jobs", group.later_jobs);
    json.field("slower_since", group.slower_since ? std::optional(format_day(*group.slower_since)) : std::nullopt);
    json.key("causes").begin_array();
    for (const CauseUsage& cause : group.causes) {
        json.begin_object().field("cause", cause.name).field("jobs", cause.usage.jobs);
        json.field("recoverable_rank_seconds", cause.usage.recoverable_rank_hours * hour).end_object();
    }
    json.end_array();
}

void write_usage_groups(JsonWriter& json, std::string_view key, const std::vector<UsageGroup>& groups, bool has_nodes) {
    json.key(key).begin_array();
    for (const UsageGroup& group : groups) {
        json.begin_object(Layout::one_line)
            .field("user", render::or_null(group.user))
            .field("application", render::or_null(group.application));
        json.field("project", render::or_null(group.project)).field("pattern", render::or_null(group.pattern));
        write_usage(json, group.usage, has_nodes);
        write_example(json, "worst", group.worst);
        if (!group.causes.empty()) {
            write_conversation(json, group);
        }
        json.end_object();
    }
    json.end_array();
}

/// The fields that say how many it concerns, and whether one job or user makes the figure.
JsonWriter& write_share(JsonWriter& json, const Share& share, const Stats& stats) {
    const auto part = [](std::size_t some, std::size_t all) {
        return share_of(static_cast<double>(some), static_cast<double>(all));
    };
    json.begin_object(Layout::one_line).field("jobs", share.jobs).field("users", share.users);
    json.field("rank_seconds", share.rank_hours * hour)
        .field("share_of_jobs", part(share.jobs, stats.total.diagnosed_jobs));
    json.field("share_of_users", part(share.users, stats.user_count)).field("top_job_share", share.top_job_share);
    json.field("top_user", render::or_null(share.by_hours.user)).field("top_user_share", share.by_hours.share);
    return json.field("busiest_user", render::or_null(share.by_jobs.user))
        .field("busiest_user_share", share.by_jobs.share);
}

void write_shares(JsonWriter& json, const Stats& stats) {
    const auto with_io_time = [&](const Share& share) -> JsonWriter& {
        return write_share(json, share, stats)
            .field("share_of_io_time", share_of(share.rank_hours, stats.total.io_rank_hours));
    };
    json.field("user_count", stats.user_count).key("recoverable");
    with_io_time(stats.recoverable).end_object().key("unexplained_time");
    with_io_time(stats.unexplained_time).end_object().key("verdicts").begin_object();
    for (const Share& verdict : stats.verdicts) {
        write_share(json.key(verdict.name), verdict, stats)
            .field("share_of_run_time", share_of(verdict.rank_hours, stats.total.rank_hours))
            .end_object();
    }
    json.end_object().key("time_budget").begin_object();
    for (const Share& line : stats.budget) {
        json.key(line.name);
        with_io_time(line).end_object();
    }
    json.end_object().key("patterns").begin_object();
    for (const auto& [share, costly_jobs] : stats.patterns) {
        json.key(share.name);
        with_io_time(share).field("costly_jobs", costly_jobs).end_object();
    }
    json.end_object();
}

void write_changes(JsonWriter& json, const Stats& stats) {
    constexpr std::array scopes{"user", "application", "file_system"};
    json.key("regressions").begin_array();
    for (const NamedRegression& named : stats.regressions) {
        const Regression& regression = named.regression;
        json.begin_object(Layout::one_line).field("scope", scopes[static_cast<std::size_t>(regression.scope)]);
        json.field("user", render::or_null(named.user)).field("application", render::or_null(named.application));
        json.field("file_system", render::or_null(named.file_system)).field("since", format_day(regression.day));
        json.field("factor", regression.factor).field("users", named.users).field("jobs", regression.jobs);
        json.field("jobs_before", regression.jobs_before).field("rank_seconds", regression.rank_hours * hour);
        json.field("new_cause", render::or_null(named.new_cause));
        write_example(json, "before", named.before);
        write_example(json, "after", named.after);
        json.end_object();
    }
    json.end_array().key("slow_hours").begin_array();
    for (const auto& [hours, file_system] : stats.slow_hours) {
        json.begin_object(Layout::one_line).field("file_system", render::or_null(file_system));
        json.field("start_time", hours.start_time).field("end_time", hours.end_time).field("factor", hours.factor);
        json.field("jobs", hours.jobs).field("users", hours.users).field("applications", hours.applications);
        json.field("rank_seconds", hours.rank_hours * hour).end_object();
    }
    json.end_array();
}

void write_storage(JsonWriter& json, const Stats& stats) {
    for (const auto& [key, paths] :
         {std::pair("costly_files", &stats.costly_files), std::pair("shared_files", &stats.shared_files),
          std::pair("costly_software", &stats.costly_software)}) {
        json.key(key).begin_array();
        for (const CostlyPath& path : *paths) {
            json.begin_object(Layout::one_line).field("path", path.path).field("jobs", path.jobs);
            json.field("users", path.users).field("rank_seconds", path.rank_hours * hour).end_object();
        }
        json.end_array();
    }
    json.key("reference_rates").begin_array();
    for (const auto& [learned, jobs, applications] : stats.rates) {
        json.begin_object(Layout::one_line)
            .field("file_system", learned.mount)
            .field("direction", learned.is_writing ? "write" : "read");
        json.field("processes", learned.processes).field("rate", learned.rate);
        json.field("jobs", jobs).field("applications", applications).end_object();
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
            json.field(stats.patterns[place].share.name, trend.pattern_jobs[place]);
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
    write_shares(json.end_object(), stats);
    write_usage_groups(json, "conversations", stats.conversations, has_nodes);
    write_usage_groups(json, "applications", stats.applications, has_nodes);
    write_usage_groups(json, "users", stats.users, has_nodes);
    write_usage_groups(json, "projects", stats.projects, has_nodes);
    write_usage_groups(json, "unexplained", stats.unexplained, has_nodes);
    write_changes(json, stats);
    write_storage(json, stats);
    json.key("slow_targets").begin_array();
    for (const SlowTarget& target : stats.slow_targets) {
        json.begin_object(Layout::one_line)
            .field("day", format_day(target.day))
            .field("file_system", render::or_null(target.file_system));
        json.field("target", target.target).field("jobs", target.jobs).field("users", target.users);
        json.field("rank_seconds", target.rank_hours * hour).end_object();
    }
    write_trends(json.end_array(), stats);
    write_cleaning_json(json.field("cleaned", stats.is_cleaned).key("cleaning"), stats.cleaning);
    json.key("bad_logs").begin_array();
    for (const BadLogs& bad : stats.bad_logs) {
        json.begin_object(Layout::one_line).field("kind", bad.kind).field("logs", bad.logs);
        json.field("example", render::or_null(bad.example)).field("cause", render::or_null(bad.cause)).end_object();
    }
    json.end_array().field("warnings", stats.warnings).end_object();
}

} // namespace iosage::fleet
