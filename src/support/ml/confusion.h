#pragma once

#include <optional>

namespace iosage::ml {

struct Confusion {
    double hits = 0;
    double false_alarms = 0;
    double misses = 0;

    void count(bool truth, bool predicted);
    Confusion& operator+=(const Confusion& other);

    /// Empty where there is nothing to divide by.
    [[nodiscard]] std::optional<double> precision() const;
    [[nodiscard]] std::optional<double> recall() const;
    [[nodiscard]] std::optional<double> f1() const;
};

} // namespace iosage::ml
