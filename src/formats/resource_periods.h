#pragma once

#include <array>
#include <string_view>

#include "core/samples.h"

namespace iosage::formats {

/// Spreads the samples of one quantity over the even periods of a run, one node after another.
class ResourcePeriods {
public:
    ResourcePeriods(std::string_view name, ResourceUnit unit, double runtime_seconds);

    /// The value held between these seconds of the run. NaN adds nothing.
    void add(double from, double to, double value);
    void finish_node();

    friend std::vector<ResourceUse> uses_of(std::vector<ResourcePeriods> all);

private:
    /// Enough for a chart, whatever the run's length.
    static constexpr std::size_t periods = 128;

    ResourceUse use_;
    double period_;
    std::array<double, periods> sums_{};
    std::array<double, periods> covered_{};
    std::array<double, periods> nodes_{};
};

/// Without those that are 0 or unknown throughout.
std::vector<ResourceUse> uses_of(std::vector<ResourcePeriods> all);

} // namespace iosage::formats
