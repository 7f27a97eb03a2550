#pragma once

#include <cmath>
#include <fmt/format.h>
#include <optional>
#include <string>

namespace iosage::render {

/// A score for a table, or a dash if there is none.
inline std::string decimals(std::optional<double> value, int digits = 3) {
    // Rounding errors must not print as -0.00.
    return value ? fmt::format("{:.{}f}", std::abs(*value) < 1e-9 ? 0 : *value, digits) : "-";
}

} // namespace iosage::render
