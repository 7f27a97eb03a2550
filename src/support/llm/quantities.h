#pragma once

#include <string_view>
#include <vector>

namespace iosage::llm {

/// A number that a text quotes, with its unit.
struct Quantity {
    enum class Kind { count, bytes, seconds, percent, factor, rate };

    /// Points into the text.
    std::string_view text;
    Kind kind = Kind::count;
    double number = 0;
    double unit_size = 1;
    /// Half a step of the last digit.
    double rounding = 0;

    [[nodiscard]] double value() const { return number * unit_size; }
};

std::vector<Quantity> quantities_in(std::string_view text);

} // namespace iosage::llm
