#include "train/feature_table.h"

#include <algorithm>
#include <cmath>

#include "detect/behaviour_features.h"
#include "detect/total_features.h"
#include "train/behaviour_table.h"

namespace iosage::train {

FeatureTable::FeatureTable(const CsvReader& table, detect::FeatureSet set) : table_(table), set_(set) {
    if (set == detect::FeatureSet::behaviour && has_behaviour_columns(table)) {
        return;
    }
    for (const std::string& name : detect::feature_names(set)) {
        const bool is_needed =
            set == detect::FeatureSet::behaviour || columns_.size() < detect::first_derived_feature();
        columns_.push_back(table.column(name));
        if (is_needed && !columns_.back() && !missing_) {
            missing_ = name;
        }
    }
}

detect::Observation FeatureTable::observe(const CsvRow& row) const {
    const auto value_in = [&](std::optional<std::size_t> column) {
        return (column ? table_.number(row, *column) : std::nullopt).value_or(NAN);
    };
    detect::Observation observation;
    if (set_ == detect::FeatureSet::behaviour) {
        detect::Scope& job = observation.scopes.emplace_back();
        if (columns_.empty()) {
            job.behaviour = read_behaviour(table_, row);
            job.features = detect::encode_behaviour(job.behaviour);
        }
        for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
            job.features.push_back(detect::behaviour_features()[feature].encode(value_in(columns_[feature])));
        }
        return observation;
    }
    const bool derives = std::find(columns_.begin(), columns_.end(), std::nullopt) != columns_.end();
    const std::vector<double> derived =
        derives ? detect::total_features([&](const std::string& name) { return value_in(table_.column(name)); })
                : std::vector<double>();
    for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
        observation.totals.push_back(
            static_cast<float>(columns_[feature] ? value_in(columns_[feature]) : derived[feature]));
    }
    return observation;
}

} // namespace iosage::train
