#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "diagnose/compare/comparison.h"
#include "diagnose/report/diagnosis_report.h"
#include "render/render.h"

namespace iosage::diagnose {
namespace {

using Kind = PatternChange::Kind;
using Layout = JsonWriter::Layout;

constexpr const char* reminder = "one pair of runs proves little, as the same job can differ this much by chance; "
                                 "iosage validate measures a change";

std::string shown(std::optional<double> value, std::string (*format)(double)) {
    return value ? format(*value) : "-";
}

std::optional<double> if_timed(const detect::JobSummary& job, std::optional<double> seconds) {
    return job.has_durations ? seconds : std::nullopt;
}

std::string describe_cost(const Comparison& comparison, const PatternChange& change) {
    std::vector<std::string> costs;
    for (const auto& [job, seconds] :
         {std::pair(&comparison.before, change.seconds_before), std::pair(&comparison.after, change.seconds_after)}) {
        if (seconds) {
            costs.push_back(job->has_durations ? format_seconds(*seconds) : "cost unknown");
        }
    }
    costs.resize(comparison.before.has_durations || comparison.after.has_durations ? costs.size() : 1);
    return join(costs, " → ");
}

void write_totals(render::Document& page, const Comparison& comparison) {
    render::Table table{{"", "Before", "After"}, {}};
    const auto add = [&](const char* name, std::optional<double> detect::JobSummary::* figure,
                         std::string (*format)(double)) {
        table.rows.push_back({name, shown(comparison.before.*figure, format), shown(comparison.after.*figure, format)});
    };
    add("Run time", &detect::JobSummary::runtime_seconds, format_seconds);
    add("I/O time", &detect::JobSummary::io_seconds, format_seconds);
    add("Read", &detect::JobSummary::bytes_read, format_bytes);
    add("Written", &detect::JobSummary::bytes_written, format_bytes);
    table.rows.push_back(
        {"Processes", format_count(comparison.before.processes), format_count(comparison.after.processes)});
    table.rows.push_back(
        {"Verdict", std::string(name_of(comparison.verdict_before)), std::string(name_of(comparison.verdict_after))});
    page.table(table);
}

void write_budgets(render::Document& page, const std::vector<BudgetChange>& changes) {
    const auto size_of = [](const BudgetChange& change) {
        return std::abs(change.seconds_after - change.seconds_before);
    };
    if (changes.empty() || size_of(changes[0]) == 0) {
        return;
    }
    render::Table table{{"Where the difference lies", "Before", "After", "Change"}, {}};
    for (const BudgetChange& change : changes) {
        if (size_of(change) >= size_of(changes[0]) / 100) {
            table.rows.push_back(
                {change.label, change.seconds_before > 0 ? format_seconds(change.seconds_before) : "-",
                 change.seconds_after > 0 ? format_seconds(change.seconds_after) : "-",
                 (change.seconds_after > change.seconds_before ? "+" : "-") + format_seconds(size_of(change))});
            table.bars.push_back(size_of(change) / size_of(changes[0]));
        }
    }
    page.table(table);
}

void write_patterns(render::Document& page, const Comparison& comparison) {
    const std::vector<PatternChange>& changes = comparison.patterns;
    constexpr std::array<std::string_view, 4> labels{"Gone:", "New:", "Still there:", "Cannot tell:"};
    page.heading("Patterns");
    for (const PatternChange& change : changes) {
        const std::string cost = describe_cost(comparison, change);
        const char* blind =
            change.seconds_before ? "; the second input cannot show it" : "; the first input cannot show it";
        page.labelled_item(
            labels[static_cast<std::size_t>(change.kind)],
            fmt::format("{} ({}, {}){}", change.title, change.id, cost, change.kind == Kind::unknown ? blind : ""));
    }
    if (changes.empty()) {
        page.item("None in either run.");
    }
}

std::vector<std::string> row_of(std::string name, const char* run, const FamilyMetrics& family,
                                const detect::JobSummary& job) {
    return {std::move(name),
            run,
            format_count(family.files),
            shown(if_timed(job, family.seconds), format_seconds),
            format_bytes(family.bytes_read),
            format_bytes(family.bytes_written),
            format_count(family.reads + family.writes),
            shown(family.request_bytes(), format_bytes)};
}

void write_families(render::Document& page, const Comparison& comparison) {
    const std::vector<FamilyChange>& changes = comparison.families;
    constexpr std::size_t most_families = 10;
    if (changes.empty()) {
        return;
    }
    render::Table table{{"Files", "Run", "Count", "Time", "Read", "Written", "Requests", "Mean size"}, {}, 2};
    for (const auto& [before, after] : std::views::take(changes, most_families)) {
        if (before) {
            table.rows.push_back(row_of(before->name, after ? "before" : "only before", *before, comparison.before));
        }
        if (after) {
            const bool is_named = before && before->name == after->name;
            table.rows.push_back(
                row_of(is_named ? "" : after->name, before ? "after" : "only after", *after, comparison.after));
        }
    }
    page.table(table);
    if (changes.size() > most_families) {
        const bool by_time = comparison.before.has_durations && comparison.after.has_durations;
        page.paragraph(fmt::format("{} more {}; --format json has them.", changes.size() - most_families,
                                   by_time ? "took less time" : "had fewer calls"));
    }
}

void write_page(render::Document& page, const Comparison& comparison) {
    page.title(fmt::format("{} → {}", comparison.before.source, comparison.after.source));
    if (const auto speedup = comparison.speedup) {
        const std::string factor = format_factor(std::max(*speedup, 1 / *speedup));
        page.paragraph(factor == format_factor(1)
                           ? "The two runs took equally long."
                           : fmt::format("The second run {} {} as {}.", *speedup > 1 ? "was" : "took", factor,
                                         *speedup > 1 ? "fast" : "long"));
    }
    write_totals(page, comparison);
    write_budgets(page, comparison.budget);
    write_patterns(page, comparison);
    write_families(page, comparison);
    page.gap();
    page.notes(comparison.warnings);
    page.paragraph(fmt::format("Note: {}.", reminder));
}

void write_family(JsonWriter& json, std::string_view key, const std::optional<FamilyMetrics>& family,
                  const detect::JobSummary& job) {
    if (!family) {
        json.key(key).null();
        return;
    }
    json.key(key).begin_object(Layout::one_line).field("name", family->name).field("files", family->files);
    json.field("seconds", if_timed(job, family->seconds)).field("bytes_read", family->bytes_read);
    json.field("bytes_written", family->bytes_written).field("reads", family->reads).field("writes", family->writes);
    json.field("request_bytes", family->request_bytes()).field("metadata_calls", family->metadata_calls).end_object();
}

void write_json(JsonWriter& json, const Comparison& comparison) {
    constexpr std::array<std::string_view, 4> kinds{"gone", "new", "remaining", "unknown"};
    json.begin_object().field("schema_version", render::schema_version);
    write_job_json(json.key("before"), comparison.before);
    write_job_json(json.key("after"), comparison.after);
    json.field("speedup", comparison.speedup).field("verdict_before", name_of(comparison.verdict_before));
    json.field("verdict_after", name_of(comparison.verdict_after)).key("time_budget").begin_array();
    for (const BudgetChange& change : comparison.budget) {
        json.begin_object(Layout::one_line).field("cause", change.cause).field("seconds_before", change.seconds_before);
        json.field("seconds_after", change.seconds_after).end_object();
    }
    json.end_array().key("patterns").begin_object();
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        json.key(kinds[kind]).begin_array();
        for (const PatternChange& change : comparison.patterns) {
            if (change.kind == static_cast<Kind>(kind)) {
                json.begin_object(Layout::one_line).field("id", change.id).field("title", change.title);
                json.field("seconds_before", if_timed(comparison.before, change.seconds_before));
                json.field("seconds_after", if_timed(comparison.after, change.seconds_after)).end_object();
            }
        }
        json.end_array();
    }
    json.end_object().key("families").begin_array();
    for (const FamilyChange& change : comparison.families) {
        write_family(json.begin_object(), "before", change.before, comparison.before);
        write_family(json, "after", change.after, comparison.after);
        json.end_object();
    }
    std::vector<std::string> warnings = comparison.warnings;
    warnings.emplace_back(reminder);
    json.end_array().field("warnings", warnings).end_object();
}

} // namespace

std::string render_comparison(const Comparison& comparison, render::Format format, render::TextStyle style) {
    return render::render(comparison, format, style, write_page, write_json);
}

} // namespace iosage::diagnose
