#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace iosage::advise {

/// The figures in a claim that its sources do not have, as they are written. A figure may be rounded, or
/// given in another unit of its kind.
std::vector<std::string> unfounded_figures(std::string_view claim, std::string_view sources);

} // namespace iosage::advise
