#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace iosage::inline base {

/// Numbers 64-bit keys 0, 1, 2, ... in the order they are first seen. One allocation, where
/// std::unordered_map takes one per key: joining records by id is the hot path of a diagnosis.
class IdIndex {
public:
    explicit IdIndex(std::size_t expected_keys = 0);

    /// The key's number, which equals the previous `size()` if the key is new.
    std::uint32_t insert(std::uint64_t key);
    [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t key) const;
    [[nodiscard]] std::uint32_t size() const { return size_; }

private:
    static constexpr std::uint32_t unused = UINT32_MAX;
    struct Slot {
        std::uint64_t key = 0;
        std::uint32_t number = unused;
    };

    [[nodiscard]] std::size_t slot_of(std::uint64_t key) const;
    void rehash(std::size_t slot_count);

    std::vector<Slot> slots_;
    std::uint32_t size_ = 0;
};

} // namespace iosage::inline base
