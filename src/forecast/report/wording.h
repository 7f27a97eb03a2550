#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::forecast::wording {

/// "repeat last" for "repeat_last".
std::string spaced(std::string_view name);
/// Three digits in a fitting unit, down to nanoseconds; "-" if unknown.
std::string time_text(std::optional<double> seconds);
/// "72 calls or more in 1 s".
std::string burst_rule(std::int64_t threshold, double window_seconds);
/// Why a model has no threshold.
std::string nothing_stands_out(double window_seconds);

} // namespace iosage::forecast::wording
