#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "export/search/search_export.h"
#include "render/render.h"

namespace iosage::search {
namespace {

using exporting::document_kind_names;

/// "556 documents (547 tracer, 9 dstat)".
std::string describe(const CountsByKind& counts, std::uint64_t total) {
    std::vector<std::string> parts;
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
        if (counts[kind] > 0) {
            parts.push_back(fmt::format("{} {}", format_count(counts[kind]), document_kind_names[kind]));
        }
    }
    if (total > sum_of(counts)) {
        parts.push_back(format_count(total - sum_of(counts)) + " other");
    }
    return format_count(total, "document") + (parts.empty() ? "" : " (" + join(parts, ", ") + ')');
}

void write_run(render::Document& page, const RunLoad& run) {
    page.heading(run.label.text(), run.index);
    if (run.counted || sum_of(run.sent) > 0) {
        const std::uint64_t retries = run.bulk.retries;
        page.item(fmt::format("{} {} in {}{}", run.is_complete ? "Sent and counted" : "Sent",
                              describe(run.sent, sum_of(run.sent)), format_seconds(run.seconds),
                              retries > 0 ? ", repeating " + format_count(retries, "request") : ""));
    }
    if (run.counted && !run.is_complete) {
        page.item("Counted " + describe(run.counted->by_kind, run.counted->total));
    }
    if (run.error) {
        page.item("Failed: " + run.error->cause());
    }
    for (const Rejection& rejection : run.bulk.rejections) {
        page.detail(fmt::format("{}: {}", rejection.origin, rejection.reason));
    }
    if (run.bulk.rejected > run.bulk.rejections.size()) {
        page.detail(fmt::format("and {} more", format_count(run.bulk.rejected - run.bulk.rejections.size())));
    }
    if (!run.dashboard.empty()) {
        page.item("Dashboard: " + run.dashboard);
    }
    page.gap();
}

void write_page(render::Document& page, const SearchExport& result) {
    std::uint64_t complete = 0;
    std::uint64_t documents = 0;
    for (const RunLoad& run : result.runs) {
        complete += run.is_complete ? 1 : 0;
        documents += run.is_complete ? sum_of(run.sent) : 0;
    }
    page.title(fmt::format(
        "{}: loaded {}{}{}", result.server, complete < result.runs.size() ? format_count(complete) + " of " : "",
        format_count(result.runs.size(), "run"), complete > 0 ? ", " + format_count(documents, "document") : ""));
    page.gap();
    for (const RunLoad& run : result.runs) {
        write_run(page, run);
    }
}

void write_counts(JsonWriter& json, const CountsByKind& counts, std::uint64_t total) {
    json.begin_object(JsonWriter::Layout::one_line);
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
        json.field(document_kind_names[kind], counts[kind]);
    }
    json.field("total", total).end_object();
}

void write_run(JsonWriter& json, const RunLoad& run) {
    json.begin_object().field("source", run.source).field("session_name", run.label.session());
    json.field("index", run.index).field("complete", run.is_complete);
    write_counts(json.key("sent"), run.sent, sum_of(run.sent));
    if (run.counted) {
        write_counts(json.key("counted"), run.counted->by_kind, run.counted->total);
    } else {
        json.key("counted").null();
    }
    json.field("rejected", run.bulk.rejected).key("rejections").begin_array();
    for (const Rejection& rejection : run.bulk.rejections) {
        json.begin_object(JsonWriter::Layout::one_line).field("origin", rejection.origin);
        json.field("status", rejection.status).field("reason", rejection.reason).end_object();
    }
    json.end_array().field("retries", run.bulk.retries).field("seconds", run.seconds);
    json.field("dashboard", render::or_null(run.dashboard)).field("warnings", run.warnings);
    json.field("error", run.error ? render::or_null(run.error->cause()) : std::nullopt).end_object();
}

void write_json(JsonWriter& json, const SearchExport& result) {
    json.begin_object().field("schema_version", render::schema_version).field("server", result.server);
    json.key("runs").begin_array();
    for (const RunLoad& run : result.runs) {
        write_run(json, run);
    }
    json.end_array().end_object();
}

} // namespace

std::string render_search_export(const SearchExport& result, render::Format format, render::TextStyle style) {
    return render::render(result, format, style, write_page, write_json);
}

} // namespace iosage::search
