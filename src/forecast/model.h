#pragma once

#include "forecast/burst_model.h"
#include "forecast/call_model.h"

namespace iosage::forecast {

inline constexpr int model_format_version = 1;

struct ForecastModel {
    CallModel calls;
    BurstModel bursts;
};

/// The same model always gives the same bytes.
std::string model_to_json(const ForecastModel& model);
/// Throws if the text is no forecast model, a newer one, or damaged.
ForecastModel model_from_json(std::string_view text, const std::string& source);

} // namespace iosage::forecast
