#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace iosage::inline base {

/// FNV-1a. Stored keys depend on it, so it never changes.
constexpr std::uint64_t hash_text(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325) {
    for (const char c : text) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
    return hash;
}

/// Each bit of the result depends on all bits of both, by SplitMix64's last step.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) + 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 30U) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27U) * 0x94d049bb133111eb;
    return hash ^ hash >> 31U;
}

/// The SHA-256 digest (FIPS 180-4), in hexadecimal.
std::string sha256(std::string_view bytes);

} // namespace iosage::inline base
