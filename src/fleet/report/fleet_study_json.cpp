#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

using Layout = JsonWriter::Layout;

void write_errors(JsonWriter& json, std::string_view key, const Errors& errors) {
    if (errors.jobs == 0) {
        json.key(key).null();
        return;
    }
    json.key(key).begin_object(Layout::one_line).field("jobs", errors.jobs).field("median", errors.median());
    json.field("percentiles", std::vector(errors.percentiles.begin(), errors.percentiles.end())).end_object();
}

void write_composition(JsonWriter& json, const Composition& composition) {
    json.field("jobs", composition.jobs)
        .field("throughput", std::vector(composition.throughput.begin(), composition.throughput.end()));
    for (const auto& [key, counts] :
         {std::pair("users", &composition.users), std::pair("applications", &composition.applications)}) {
        json.key(key).begin_array(Layout::one_line);
        for (const auto& [name, jobs] : *counts) {
            json.begin_object().field("name", render::or_null(name)).field("jobs", jobs).end_object();
        }
        json.end_array();
    }
    json.key("causes").begin_array();
    for (const CauseShare& cause : composition.causes) {
        json.begin_object(Layout::one_line).field("cause", cause.name).field("share", cause.share);
        json.field("share_in_slowest", cause.share_in_slowest).field("share_in_fastest", cause.share_in_fastest);
        json.field("sets_speed", cause.sets_speed).end_object();
    }
    json.end_array();
}

} // namespace

void write_tree_json(JsonWriter& json, const Clustering& clustering) {
    json.begin_array();
    for (const TreeNode& node : clustering.tree) {
        json.begin_object().field("id", &node - clustering.tree.data()).field("parent", node.parent);
        write_composition(json.field("children", node.children).field("epsilon", node.epsilon), node.composition);
        json.key("cause_separation");
        if (const auto& cause = node.cause_separation) {
            json.begin_object(Layout::one_line).field("cause", cause->name);
            json.field("shares", std::vector(cause->shares.begin(), cause->shares.end())).end_object();
        } else {
            json.null();
        }
        json.key("separations").begin_array();
        for (const Separation& separation : node.separations) {
            json.begin_object(Layout::one_line).field("feature", clustering.table.features[separation.feature].name);
            json.field("threshold", separation.threshold)
                .field("above", node.children[separation.is_first_above ? 0 : 1]);
            json.field("medians", std::vector(separation.medians.begin(), separation.medians.end()));
            json.field("accuracy", separation.accuracy).field("clear", separation.is_clear).end_object();
        }
        json.end_array().end_object();
    }
    json.end_array();
}

void write_model_json(JsonWriter& json, const JobTable& table, const std::optional<ThroughputModel>& model) {
    if (!model) {
        json.null();
        return;
    }
    json.begin_object().key("errors").begin_object();
    write_errors(json, "constant", model->constant);
    write_errors(json, "linear", model->linear);
    write_errors(json, "boosted", model->boosted);
    write_errors(json, "boosted_on_training", model->boosted_on_training);
    write_errors(json, "global", model->global);
    write_errors(json, "noise_floor", model->floor.errors);
    json.end_object().field("duplicate_sets", model->floor.sets).key("shap").begin_array();
    for (const Effect& effect : model->effects) {
        json.begin_object(Layout::one_line).field("feature", table.features[effect.feature].name);
        json.field("magnitude", effect.magnitude).field("low", effect.low).field("high", effect.high);
        json.field("factor", effect.factor).field("clear", effect.is_clear).end_object();
    }
    json.end_array().end_object();
}

void write_study_json(JsonWriter& json, const FleetStudy& result) {
    const JobTable& table = result.clustering.table;
    json.begin_object().field("schema_version", render::schema_version).field("jobs", table.jobs.size());
    json.field("sampled_jobs", result.clustering.sample.size()).field("epsilon", result.study.epsilon);
    json.key("features").begin_array(Layout::one_line);
    for (const Feature& feature : table.features) {
        json.value(feature.name);
    }
    json.end_array().field("dropped_features", table.dropped_features);
    write_cleaning_json(json.key("cleaning"), table.cleaning);
    write_tree_json(json.key("tree"), result.clustering);
    json.key("clusters").begin_array();
    for (const GroupStudy& group : result.study.groups) {
        write_composition(json.begin_object().field("node", group.group.node), group.composition);
        write_model_json(json.key("model"), table, group.model);
        json.end_object();
    }
    write_model_json(json.end_array().key("global_model"), table, result.study.global);
    json.key("holdouts").begin_array();
    for (const Holdout& holdout : result.study.holdouts) {
        constexpr std::array<std::string_view, 4> kinds{"random", "clusters", "application", "time"};
        json.begin_object(Layout::one_line).field("kind", kinds[static_cast<std::size_t>(holdout.kind)]);
        json.field("detail", render::or_null(holdout.detail)).field("obstacle", render::or_null(holdout.obstacle));
        write_errors(json.field("training_jobs", holdout.training_jobs), "errors", holdout.errors);
        json.field("median_distance", holdout.obstacle.empty() ? std::optional(holdout.median_distance) : std::nullopt);
        json.end_object();
    }
    json.end_array().end_object();
}

} // namespace iosage::fleet
