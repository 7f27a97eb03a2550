#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Lustre's stripe patterns and component flags as darshan-parser spells them. Unknown is -1, or "N/A".
namespace iosage::inline core {

std::string_view stripe_pattern_name(std::int64_t pattern);
std::int64_t parse_stripe_pattern(std::string_view name);

std::string stripe_flag_names(std::int64_t flags);
std::int64_t parse_stripe_flags(std::string_view names);

} // namespace iosage::inline core
