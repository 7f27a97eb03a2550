#pragma once

#include <optional>

#include "base/statistics.h"

namespace iosage::ml {

struct Confusion {
    double hits = 0;
    double false_alarms = 0;
    double misses = 0;

    void count(bool truth, bool predicted) {
        hits += truth && predicted ? 1 : 0;
        false_alarms += !truth && predicted ? 1 : 0;
        misses += truth && !predicted ? 1 : 0;
    }
    Confusion& operator+=(const Confusion& other) {
        hits += other.hits;
        false_alarms += other.false_alarms;
        misses += other.misses;
        return *this;
    }

    /// Empty where there is nothing to divide by.
    [[nodiscard]] std::optional<double> precision() const { return ratio(hits, hits + false_alarms); }
    [[nodiscard]] std::optional<double> recall() const { return ratio(hits, hits + misses); }
    [[nodiscard]] std::optional<double> f1() const { return ratio(2 * hits, 2 * hits + false_alarms + misses); }
};

} // namespace iosage::ml
