#include <algorithm>
#include <cmath>

#include "fleet/report/fleet_report.h"
#include "fleet/serve/views.h"
#include "render/render.h"

namespace iosage::serve {
namespace {

using Layout = JsonWriter::Layout;

/// More lines than this hide each other.
constexpr std::size_t most_drawn_jobs = 500;
constexpr std::size_t most_modelled_jobs = 20'000;
constexpr std::size_t most_explained_features = 8;

void write_ranges(JsonWriter& json, const fleet::JobTable& table, const fleet::Rows& rows) {
    std::vector<std::pair<float, float>> ranges(1 + table.features.size(), {INFINITY, -INFINITY});
    const auto widen = [](std::pair<float, float>& range, float value) {
        range = {std::min(range.first, value), std::max(range.second, value)};
    };
    for (const std::uint32_t row : rows) {
        widen(ranges[0], table.jobs[row].speed);
        std::size_t axis = 0;
        for (const float value : table.points()[row]) {
            widen(ranges[++axis], value);
        }
    }
    json.begin_array();
    for (const auto& [low, high] : ranges) {
        json.begin_array().value(low).value(high).end_array();
    }
    json.end_array();
}

void write_explained(JsonWriter& json, const fleet::JobTable& table, const fleet::ThroughputModel& model) {
    const std::span effects(model.effects.data(), std::min(model.effects.size(), most_explained_features));
    for (std::size_t place = 0; place < model.explained.size(); ++place) {
        const std::uint32_t row = model.explained[place];
        json.begin_object().field("key", table.jobs[row].key_text()).key("values").begin_array();
        for (const fleet::Effect& effect : effects) {
            json.value(table.points()[row][effect.feature]);
        }
        json.end_array().key("shap").begin_array();
        for (const fleet::Effect& effect : effects) {
            json.value(static_cast<float>(model.attributions[place][effect.feature]));
        }
        json.end_array().end_object();
    }
}

} // namespace

std::string tree_json(const Clusters& clusters, std::optional<float> epsilon) {
    const fleet::Clustering& clustering = clusters.clustering;
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object().field("jobs", clustering.table.jobs.size()).field("sampled_jobs", clustering.sample.size());
    json.field("epsilon", epsilon).field("clusters", clusters.cut).key("axes").begin_array();
    json.begin_object().field("name", speed_axis).field("meaning", "throughput").end_object();
    for (const fleet::Feature& feature : clustering.table.features) {
        json.begin_object().field("name", feature.name).field("meaning", feature.meaning).end_object();
    }
    fleet::write_cleaning_json(json.end_array().key("cleaning"), clustering.table.cleaning);
    fleet::write_tree_json(json.key("tree"), clustering);
    json.end_object();
    return text;
}

std::string cluster_json(const Snapshot& snapshot, std::uint32_t node, std::uint64_t seed) {
    const Clusters& clusters = snapshot.need(snapshot.clusters);
    const fleet::JobTable& table = clusters.clustering.table;
    fleet::Rows rows = clusters.clustering.members(node);
    std::string text;
    JsonWriter json(text, Layout::one_line);
    write_ranges(json.begin_object().field("id", node).field("jobs", rows.size()).key("ranges"), table, rows);
    json.key("sample").begin_array();
    for (const std::uint32_t row : fleet::draw_rows(table, std::move(rows), most_drawn_jobs, seed)) {
        const fleet::JobTable::Job& job = table.jobs[row];
        const std::int64_t id = snapshot.index->jobs[clusters.places[row]].id;
        json.begin_object().field("key", job.key_text()).field("job_id", id < 0 ? std::nullopt : std::optional(id));
        json.field("user", render::or_null(table.users[job.user]));
        json.field("application", render::or_null(table.applications[job.application]));
        json.key("values").begin_array().value(job.speed);
        for (const float value : table.points()[row]) {
            json.value(value);
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
    return text;
}

std::string model_json(const fleet::Clustering& clustering, std::uint32_t node, std::uint64_t seed) {
    const fleet::JobTable& table = clustering.table;
    const fleet::Rows rows = fleet::draw_rows(table, clustering.members(node), most_modelled_jobs, seed);
    const auto model = fleet::model_throughput(table, rows, seed, nullptr);
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object().field("id", node).field("modelled_jobs", rows.size());
    fleet::write_model_json(json.field("least_jobs", fleet::least_modelled_jobs).key("model"), table, model);
    json.key("explained").begin_array();
    if (model) {
        write_explained(json, table, *model);
    }
    json.end_array().end_object();
    return text;
}

} // namespace iosage::serve
