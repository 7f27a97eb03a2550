#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

void write_page(render::Document& page, const ScanSummary& summary) {
    const ScanCounts& counts = summary.counts;
    std::vector<std::string> parts{format_count(counts.added) + " new"};
    for (const auto& [count, words] : {std::pair(counts.updated, "updated"),
                                       {counts.unchanged, "unchanged"},
                                       {counts.duplicates, "copies of known logs"},
                                       {counts.bad, "that could not be read"}}) {
        if (count > 0) {
            parts.push_back(fmt::format("{} {}", format_count(count), words));
        }
    }
    if (counts.unchanged_archives > 0) {
        parts.push_back(format_count(counts.unchanged_archives, "unchanged archive"));
    }
    page.paragraph(fmt::format("{}: {} in {}{}: {}", summary.store, format_count(counts.logs(), "log"),
                               format_seconds(summary.seconds),
                               summary.ranks > 1 ? fmt::format(" on {} ranks", summary.ranks) : "", join(parts, ", ")));
    if (counts.damaged > 0) {
        page.paragraph(fmt::format("{} of them {} damaged, and stored with what is left.", format_count(counts.damaged),
                                   counts.damaged == 1 ? "is" : "are"));
    }
    page.paragraph("Next: iosage fleet stats " + jobfiles::shell_quote(summary.store));
}

void write_json(JsonWriter& json, const ScanSummary& summary) {
    const ScanCounts& counts = summary.counts;
    json.begin_object()
        .field("schema_version", render::schema_version)
        .field("store", summary.store)
        .field("model", summary.model);
    json.field("logs", counts.logs()).field("added", counts.added).field("updated", counts.updated);
    json.field("unchanged", counts.unchanged).field("duplicates", counts.duplicates).field("bad", counts.bad);
    json.field("damaged", counts.damaged);
    json.field("unchanged_archives", counts.unchanged_archives).field("ranks", summary.ranks);
    json.field("seconds", summary.seconds).end_object();
}

} // namespace

std::string render_scan(const ScanSummary& summary, render::Format format, render::TextStyle style) {
    return render::render(summary, format, style, write_page, write_json);
}

} // namespace iosage::fleet
