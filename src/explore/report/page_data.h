#pragma once

#include <string>

#include "explore/exploration.h"

namespace iosage::explore {

/// The JSON from which the scripts draw charts and tables, ready for a script element. Null stands for what the
/// input cannot show. To fit `most_bytes`, the tables lose their cheapest rows.
std::string page_data(const Exploration& exploration, std::size_t most_bytes);

} // namespace iosage::explore
