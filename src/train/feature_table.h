#pragma once

#include "base/csv_reader.h"
#include "detect/feature_set.h"
#include "detect/observation.h"

namespace iosage::train {

/// A table whose columns are features, for runs whose logs are not at hand. Behaviour features are plain
/// shares, counts and bytes. Of the totals, the derived ones may be left out. A sweep's measures serve too.
class FeatureTable {
public:
    FeatureTable(const CsvReader& table, detect::FeatureSet set);

    /// The first feature that the table needs and lacks.
    [[nodiscard]] const std::optional<std::string>& missing_column() const { return missing_; }
    [[nodiscard]] detect::Observation observe(const CsvRow& row) const;

private:
    const CsvReader& table_;
    detect::FeatureSet set_;
    std::vector<std::optional<std::size_t>> columns_;
    std::optional<std::string> missing_;
};

} // namespace iosage::train
