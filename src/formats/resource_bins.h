#pragma once

#include <array>
#include <string_view>

#include "core/samples.h"

namespace iosage::formats {

/// Spreads the samples of one quantity over the even time bins of a run, one node after another.
class ResourceBins {
public:
    ResourceBins(std::string_view name, ResourceUnit unit, double runtime_seconds);

    /// The value held between these seconds of the run. NaN adds nothing.
    void add(double from, double to, double value);
    void finish_node();

    friend std::vector<ResourceUse> uses_of(std::vector<ResourceBins> all);

private:
    /// Enough for a chart, whatever the run's length.
    static constexpr std::size_t bin_count = 128;

    ResourceUse use_;
    double bin_width_;
    std::array<double, bin_count> sums_{};
    std::array<double, bin_count> covered_{};
    std::array<double, bin_count> nodes_{};
};

/// Without those that are 0 or unknown throughout.
std::vector<ResourceUse> uses_of(std::vector<ResourceBins> all);

} // namespace iosage::formats
