#pragma once

#include "explore/aggregate/aggregate.h"

namespace iosage::explore {

/// Raise it with any change to the layout, or to what a reader or the summing gives. An older file is then
/// not converted but made anew, as it holds nothing that its input does not.
inline constexpr std::uint32_t aggregate_file_version = 3;

/// In the machine's byte order.
std::string aggregate_to_bytes(const Aggregate& aggregate);
/// Empty for another version, and for damaged bytes.
std::optional<Aggregate> aggregate_from_bytes(std::string_view bytes);

} // namespace iosage::explore
