#pragma once

#include "app/fleet/fleet_scan.h"
#include "report/format.h"

namespace iosage {

struct ScanSummary {
    std::string store;
    std::string model;
    std::size_t ranks = 1;
    ScanCounts counts{};
    double seconds = 0;
};

/// As text or JSON.
std::string render_scan(const ScanSummary& summary, Format format, TextStyle style);

} // namespace iosage
