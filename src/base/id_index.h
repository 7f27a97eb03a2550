#pragma once

#include <optional>

#include "base/hash_map.h"

namespace iosage::inline base {

/// Numbers 64-bit keys 0, 1, 2, ... in the order they are first seen.
class IdIndex {
public:
    explicit IdIndex(std::size_t expected_keys = 0);

    /// The key's number, which equals the previous `size()` if the key is new.
    std::uint32_t insert(std::uint64_t key);
    [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t key) const;
    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(numbers_.size()); }

private:
    /// Packed, so that a bucket takes 16 bytes and not 24.
    struct [[gnu::packed]] Key {
        std::uint64_t id;
        bool operator==(const Key&) const = default;
    };
    struct Hash {
        std::size_t operator()(Key key) const { return hash_word(hash_word(hash_salt, key.id), 0); }
    };

    HashMap<Key, std::uint32_t, Hash> numbers_;
};

} // namespace iosage::inline base
