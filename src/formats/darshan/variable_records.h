#pragma once

#include <string_view>
#include <vector>

#include "core/profile.h"

/// Both decoders keep the records before the first damaged one, and return false if there is one.
namespace iosage::darshan {

bool decode_layouts(std::string_view bytes, std::uint32_t version, bool swapped, std::vector<StripeLayout>& layouts);
bool decode_heatmaps(std::string_view bytes, bool swapped, std::vector<Heatmap>& heatmaps);

} // namespace iosage::darshan
