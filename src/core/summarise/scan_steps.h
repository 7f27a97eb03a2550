#pragma once

#include "core/summarise/scan.h"

// The two steps of `scan`, for parts that are read in different processes.
namespace iosage::inline core {

struct ScannedPart {
    EventSummary summary;
    PartReport report;
};

ScannedPart scan_part(const Trace& trace, std::size_t part, Catalogue& catalogue,
                      const std::vector<ObserverSource>& observers);

/// Takes all parts in their order, as warnings name the first damage.
ScanResult join_parts(const TraceInfo& info, const std::vector<ScannedPart>& parts, const Catalogue& catalogue);

} // namespace iosage::inline core
