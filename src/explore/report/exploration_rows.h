#pragma once

#include "explore/exploration.h"
#include "support/sqlite/database.h"

namespace iosage::explore {

/// One set of fields serves JSON, CSV and SQLite, so that they cannot drift apart.
struct Field {
    std::string_view name;
    /// Empty for unknown.
    sqlite::Value value;
};
using Row = std::vector<Field>;

Row workload_row(const Exploration& exploration);
Row subject_row(const Workload& workload, const Subject& subject);
Row finding_row(const Workload& workload, const Bottleneck& finding);
Row reason_row(const Reason& reason);
Row phase_row(const Phase& phase);
Row straggler_row(const Straggler& straggler);
Row size_row(const Workload& workload, std::size_t bin);

} // namespace iosage::explore
