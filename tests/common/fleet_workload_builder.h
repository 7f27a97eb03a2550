#pragma once

#include "common/dice.h"
#include "common/fleet_builder.h"

namespace iosage::testing {

/// Draws all that a rerun repeats: the kind, group, user, command, size and files of a job.
PlantedJob draw_workload(Dice dice, bool is_witness);

} // namespace iosage::testing
