#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::llm {

/// A number with its unit.
struct Quantity {
    enum class Kind { count, bytes, seconds, percent, factor, rate };

    Kind kind = Kind::count;
    double number = 0;
    /// In the first unit of its kind: bytes, seconds, percent, bytes a second.
    double unit_size = 1;
    /// Points into the text that quotes it; empty for a measured figure.
    std::string_view text{};
    /// Half a step of the last digit.
    double rounding = 0;

    [[nodiscard]] double value() const { return number * unit_size; }
};

/// "6 min 10 s" is one quantity.
std::vector<Quantity> quantities_in(std::string_view text);

/// Whether a claim is that figure, rounded or in another unit of its kind. `slack` is a share of the figure.
bool states(const Quantity& claim, const Quantity& figure, double slack = 0);

struct CheckedFigures {
    std::size_t quoted = 0;
    /// As they are written.
    std::vector<std::string> unfounded;
};

/// Looks for each quantity of a model's text among the known figures, unless it `needs_no_source`.
/// It does not understand what the text says of them.
CheckedFigures check_figures(std::string_view text, const std::vector<Quantity>& known,
                             const std::function<bool(const Quantity&)>& needs_no_source);

} // namespace iosage::llm
