#pragma once

#include "fleet/report/fleet_report.h"

namespace iosage::fleet {

struct FleetStudy {
    const Clustering& clustering;
    const Study& study;
};

void write_study_json(JsonWriter& json, const FleetStudy& result);

} // namespace iosage::fleet
