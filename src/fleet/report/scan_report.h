#pragma once

#include "fleet/scan/fleet_scan.h"
#include "render/format.h"

namespace iosage::fleet {

struct ScanSummary {
    std::string store;
    std::string model;
    std::size_t ranks = 1;
    ScanCounts counts{};
    double seconds = 0;
};

/// As text or JSON.
std::string render_scan(const ScanSummary& summary, render::Format format, render::TextStyle style);

} // namespace iosage::fleet
