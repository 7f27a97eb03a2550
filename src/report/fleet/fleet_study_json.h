#pragma once

#include "report/fleet/fleet_report.h"

namespace iosage {

struct FleetStudy {
    const fleet::Clustering& clustering;
    const fleet::Study& study;
};

void write_study_json(JsonWriter& json, const FleetStudy& result);

} // namespace iosage
