#include "core/lustre_words.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace iosage::inline core {
namespace {

constexpr std::array<std::pair<std::int64_t, std::string_view>, 4> patterns{
    {{0, "raid0"}, {2, "mdt"}, {4, "raid0,overstriped"}, {8, "foreign"}}};

constexpr std::array<std::string_view, 12> flag_bits{"stale",     "prefrd", "prefwr",   "offline", "init",    "nosync",
                                                     "extension", "parity", "compress", "partial", "nocompr", "neg"};

} // namespace

std::string_view stripe_pattern_name(std::int64_t pattern) {
    for (const auto& [value, name] : patterns) {
        if (value == pattern) {
            return name;
        }
    }
    return "N/A";
}

std::int64_t parse_stripe_pattern(std::string_view name) {
    for (const auto& [value, known] : patterns) {
        if (known == name) {
            return value;
        }
    }
    return -1;
}

std::string stripe_flag_names(std::int64_t flags) {
    if (flags == -1) {
        return "N/A";
    }
    std::vector<std::string> names;
    for (std::size_t bit = 0; bit < flag_bits.size(); ++bit) {
        if (((static_cast<std::uint64_t>(flags) >> bit) & 1U) != 0) {
            names.emplace_back(flag_bits[bit]);
        }
    }
    return names.empty() ? "0" : join(names, ",");
}

std::int64_t parse_stripe_flags(std::string_view names) {
    if (names == "N/A") {
        return -1;
    }
    std::int64_t flags = 0;
    for (const std::string_view name : split(names, ',')) {
        const auto* found = std::ranges::find(flag_bits, name);
        if (found != flag_bits.end()) {
            flags |= std::int64_t{1} << (found - flag_bits.begin());
        }
    }
    return flags;
}

} // namespace iosage::inline core
