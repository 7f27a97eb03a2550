#pragma once

#include <string>
#include <string_view>

namespace iosage::svg {

/// A plot as a file of its own, on white and with its title at the top.
std::string document(double width, double height, std::string_view title, std::string_view body);

/// `text` stays text.
std::string label(double x, double y, std::string_view attributes, std::string_view text);

/// The smallest of 1, 2 and 5 times a power of ten that is at least `rough`, as a step between ticks.
double round_step(double rough);

} // namespace iosage::svg
