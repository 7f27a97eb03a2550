#include "formats/resource_periods.h"

#include <algorithm>
#include <cmath>

namespace iosage::formats {

ResourcePeriods::ResourcePeriods(std::string_view name, ResourceUnit unit, double runtime_seconds)
    : use_{std::string(name), unit, std::vector<double>(periods, NAN), std::vector<double>(periods, NAN)},
      period_(std::max(runtime_seconds, 1e-9) / periods) {}

void ResourcePeriods::add(double from, double to, double value) {
    const double first = std::clamp(from / period_, 0.0, static_cast<double>(periods));
    const double last = std::clamp(to / period_, 0.0, static_cast<double>(periods));
    for (auto bin = static_cast<std::size_t>(first);
         std::isfinite(value) && first < last && static_cast<double>(bin) < last; ++bin) {
        const double part = std::min(last, static_cast<double>(bin + 1)) - std::max(first, static_cast<double>(bin));
        sums_[bin] += value * part;
        covered_[bin] += part;
    }
}

void ResourcePeriods::finish_node() {
    for (std::size_t bin = 0; bin < periods; ++bin) {
        if (covered_[bin] > 0) {
            const double value = sums_[bin] / covered_[bin];
            use_.mean[bin] = ++nodes_[bin] == 1 ? value : use_.mean[bin] + (value - use_.mean[bin]) / nodes_[bin];
            use_.most[bin] = std::fmax(use_.most[bin], value);
        }
    }
    sums_ = covered_ = {};
}

std::vector<ResourceUse> uses_of(std::vector<ResourcePeriods> all) {
    std::vector<ResourceUse> uses;
    for (ResourcePeriods& quantity : all) {
        if (std::ranges::any_of(quantity.use_.most, [](double value) { return value > 0; })) {
            uses.push_back(std::move(quantity.use_));
        }
    }
    return uses;
}

} // namespace iosage::formats
