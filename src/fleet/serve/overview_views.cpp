#include <cmath>
#include <map>

#include "base/text.h"
#include "fleet/report/fleet_report.h"
#include "fleet/serve/views.h"
#include "render/render.h"

namespace iosage::serve {
namespace {

using Layout = JsonWriter::Layout;

/// Cells [x, y, jobs], each from 2^x of the amount and 2^y bytes a second to twice as much.
void write_density(JsonWriter& json, const JobIndex& index, float JobIndex::Job::* amount) {
    std::map<std::pair<int, int>, std::size_t> cells;
    const auto is_drawn = [](float value) { return value >= 1 && value < 0x1p64F; };
    for (const JobIndex::Job& job : index.jobs) {
        if (is_drawn(job.*amount) && is_drawn(job.throughput)) {
            ++cells[{std::ilogb(job.*amount), std::ilogb(job.throughput)}];
        }
    }
    json.begin_array();
    for (const auto& [cell, jobs] : cells) {
        json.begin_array().value(cell.first).value(cell.second).value(jobs).end_array();
    }
    json.end_array();
}

} // namespace

std::string status_json(const Snapshot& snapshot, const DashboardRequest& request) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object().field("schema_version", render::schema_version).field("state", snapshot.state);
    json.field("error", render::or_null(snapshot.failure)).field("anonymized", request.anonymise);
    json.field("store", render::or_null(request.anonymise ? std::string_view() : base_name(request.path)));
    json.field("filtered", request.filter.is_set());
    json.field("jobs", snapshot.index ? std::optional(snapshot.index->jobs.size()) : std::nullopt);
    json.field("has_overview", snapshot.overview != nullptr).key("patterns").begin_object();
    for (const detect::Card& card : request.cards) {
        json.key(card.name).begin_object().field("title", card.title).field("change", card.change).end_object();
    }
    json.end_object().key("titles").begin_object();
    for (const auto& [cause, title] : fleet::cause_titles(request.cards)) {
        json.field(cause, title);
    }
    json.end_object().end_object();
    return text;
}

std::string overview_json(const fleet::Stats& stats, const JobIndex& index) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    fleet::write_stats_json(json.begin_object().key("stats"), stats);
    write_density(json.key("density").begin_object().key("bytes"), index, &JobIndex::Job::bytes);
    write_density(json.key("processes"), index, &JobIndex::Job::processes);
    json.end_object().end_object();
    return text;
}

} // namespace iosage::serve
