#include "formats/resource_bins.h"

#include <algorithm>
#include <cmath>

namespace iosage::formats {

ResourceBins::ResourceBins(std::string_view name, ResourceUnit unit, double runtime_seconds)
    : use_{std::string(name), unit, std::vector<double>(bin_count, NAN), std::vector<double>(bin_count, NAN)},
      bin_width_(std::max(runtime_seconds, 1e-9) / bin_count) {}

void ResourceBins::add(double from, double to, double value) {
    const double first = std::clamp(from / bin_width_, 0.0, static_cast<double>(bin_count));
    const double last = std::clamp(to / bin_width_, 0.0, static_cast<double>(bin_count));
    for (auto bin = static_cast<std::size_t>(first);
         std::isfinite(value) && first < last && static_cast<double>(bin) < last; ++bin) {
        const double part = std::min(last, static_cast<double>(bin + 1)) - std::max(first, static_cast<double>(bin));
        sums_[bin] += value * part;
        covered_[bin] += part;
    }
}

void ResourceBins::finish_node() {
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
        if (covered_[bin] > 0) {
            const double value = sums_[bin] / covered_[bin];
            use_.mean[bin] = ++nodes_[bin] == 1 ? value : use_.mean[bin] + (value - use_.mean[bin]) / nodes_[bin];
            use_.most[bin] = std::fmax(use_.most[bin], value);
        }
    }
    sums_ = covered_ = {};
}

std::vector<ResourceUse> uses_of(std::vector<ResourceBins> all) {
    std::vector<ResourceUse> uses;
    for (ResourceBins& quantity : all) {
        if (std::ranges::any_of(quantity.use_.most, [](double value) { return value > 0; })) {
            uses.push_back(std::move(quantity.use_));
        }
    }
    return uses;
}

} // namespace iosage::formats
