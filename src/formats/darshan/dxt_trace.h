#pragma once

#include <memory>

#include "base/input_file.h"
#include "core/events.h"
#include "core/profile.h"

namespace iosage::darshan {

/// Where a log stands in a job that left several.
struct LogPlace {
    std::int64_t first_rank = 0;
    double delay_seconds = 0;
};

/// A log's DXT segments as events. It points into the log and into its profile, which gives the names.
std::unique_ptr<Trace> open_dxt_trace(const InputFile& log, const Profile& profile, LogPlace place = {});

} // namespace iosage::darshan
