#include <fmt/format.h>

#include <algorithm>

#include "base/units.h"
#include "forecast/report/report.h"

namespace iosage::forecast {

std::string spaced(std::string_view name) {
    std::string text(name);
    std::replace(text.begin(), text.end(), '_', ' ');
    return text;
}

std::string time_text(std::optional<double> seconds) {
    if (!seconds) {
        return "-";
    }
    if (*seconds >= 100) {
        return format_seconds(*seconds);
    }
    double value = *seconds;
    for (const std::string_view unit : {"s", "ms", "µs"}) {
        if (value >= 0.9995 || value == 0) {
            return fmt::format("{:.3g} {}", value, unit);
        }
        value *= 1000;
    }
    return fmt::format("{:.3g} ns", value);
}

std::string burst_rule(std::int64_t threshold, double window_seconds) {
    return fmt::format("{} or more in {}", format_count(threshold, "call"), time_text(window_seconds));
}

std::string nothing_stands_out(double window_seconds) {
    return fmt::format("no training window of {} stands out after the start-up", time_text(window_seconds));
}

} // namespace iosage::forecast
