#include "diagnose/report/diagnosis_report.h"

#include "detect/card.h"

#include <fmt/format.h>

#include <cmath>

#include "detect/behaviour_features.h"
#include "render/render.h"

namespace iosage::diagnose {
namespace {

render::Table median_table(const detect::PatternClassifier& pattern, detect::FeatureSet set) {
    render::Table table{{"Median over the training runs", fmt::format("{} with", pattern.runs_with),
                         fmt::format("{} without", pattern.runs_without)},
                        {}};
    for (std::size_t index = 0; index < pattern.inputs.size(); ++index) {
        const std::size_t feature = pattern.inputs[index].feature;
        const detect::FeatureMedians& medians = pattern.medians[index];
        const auto shown = [&](float value) {
            return std::isnan(value) ? "-" : detect::format_feature(set, feature, value);
        };
        if (set == detect::FeatureSet::behaviour) {
            table.rows.push_back({std::string(detect::behaviour_features()[feature].meaning),
                                  shown(medians.with_pattern), shown(medians.without_pattern)});
        } else if (medians.with_pattern != medians.without_pattern) {
            table.rows.push_back(
                {detect::feature_names(set)[feature], shown(medians.with_pattern), shown(medians.without_pattern)});
        }
    }
    return table;
}

void write_card(render::Document& page, const detect::Card& card, const detect::DetectorModel& model) {
    page.title(fmt::format("{}: {}", card.name, card.title));
    page.paragraph(card.meaning);
    if (const detect::PatternClassifier* pattern = model.find(card.name)) {
        page.table(median_table(*pattern, model.feature_set));
    }
    if (const std::string call = detect::inducing_call_of(card); !call.empty()) {
        page.labelled_item("Induced by:", call);
    }
    for (const auto& [label, code] : {std::pair("Before:", &card.before), std::pair("After:", &card.after)}) {
        if (!code->empty()) {
            page.labelled_item(label, "");
            page.code(*code);
        }
    }
    page.labelled_item("Change:", card.change);
    for (const std::string& exception : card.not_when) {
        page.labelled_item("Not when:", exception);
    }
}

void write_card(JsonWriter& json, const detect::Card& card, const detect::DetectorModel& model) {
    json.begin_object().field("pattern", card.name).field("title", card.title).field("meaning", card.meaning);
    json.field("inducing_call", render::or_null(detect::inducing_call_of(card)))
        .field("before", render::or_null(card.before))
        .field("after", render::or_null(card.after));
    json.field("change", card.change).field("not_when", card.not_when);
    const detect::PatternClassifier untrained;
    const detect::PatternClassifier& pattern = model.find(card.name) != nullptr ? *model.find(card.name) : untrained;
    json.field("runs_with", pattern.runs_with).field("runs_without", pattern.runs_without).key("medians").begin_array();
    for (std::size_t index = 0; index < pattern.inputs.size(); ++index) {
        const std::size_t feature = pattern.inputs[index].feature;
        const auto plain = [&](float value) {
            return static_cast<float>(detect::plain_value(model.feature_set, feature, value));
        };
        json.begin_object(JsonWriter::Layout::one_line)
            .field("feature", detect::feature_names(model.feature_set)[feature]);
        json.field("with", plain(pattern.medians[index].with_pattern));
        json.field("without", plain(pattern.medians[index].without_pattern)).end_object();
    }
    json.end_array().end_object();
}

} // namespace

std::string render_cards(const std::vector<detect::Card>& cards, const detect::DetectorModel& model,
                         render::Format format, render::TextStyle style) {
    if (format == render::Format::json) {
        std::string text;
        JsonWriter json(text);
        json.begin_object().field("schema_version", render::schema_version).key("cards").begin_array();
        for (const detect::Card& card : cards) {
            write_card(json, card, model);
        }
        json.end_array().end_object();
        return text + '\n';
    }
    render::Document page;
    for (const detect::Card& card : cards) {
        write_card(page, card, model);
    }
    return render::as_text(page, format, style);
}

} // namespace iosage::diagnose
