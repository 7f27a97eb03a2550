#pragma once

#include <optional>
#include <span>
#include <vector>

namespace iosage::inline base {

/// All are empty for no values.
std::optional<double> mean(std::span<const double> values);
std::optional<double> median(std::vector<double> values);
/// The sample standard deviation, which needs two values.
std::optional<double> standard_deviation(std::span<const double> values);

/// `part / whole`, or 0 if there is no whole.
constexpr double share_of(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/// The same, but empty if there is no whole.
constexpr std::optional<double> ratio(double part, double whole) {
    return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

} // namespace iosage::inline base
