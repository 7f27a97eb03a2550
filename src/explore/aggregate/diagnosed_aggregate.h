#pragma once

#include "explore/aggregate/aggregate_builder.h"
#include "explore/dimension.h"

namespace iosage::explore {

/// A trace as its views need it, and as its diagnosis does.
struct SummedTrace {
    Aggregate aggregate;
    Profile profile;
};

/// In one pass.
SummedTrace sum_up_trace(const Trace& trace, const Binning& binning, unsigned threads);

/// Gives the aggregate the diagnosis of its job.
void attach_diagnosis(Aggregate& aggregate, const detect::JobView& job, detect::Diagnosis diagnosis);

/// The calls that a finding of that diagnosis is about, at this layer or, for a storage layer, at both.
CellList cells_of_finding(const Aggregate& aggregate, const detect::Finding& finding, EventLayer layer);

} // namespace iosage::explore
