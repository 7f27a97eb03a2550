#include "base/id_index.h"

#include <bit>
#include <chrono>
#include <utility>

namespace iosage::inline base {
namespace {

/// Differs between runs, so that no file can be crafted to make every key collide.
const auto salt = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());

} // namespace

IdIndex::IdIndex(std::size_t expected_keys) {
    if (expected_keys > 0) {
        rehash(std::bit_ceil(expected_keys * 2 + 2));
    }
}

std::size_t IdIndex::slot_of(std::uint64_t key) const {
    std::uint64_t hash = (key ^ salt) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ (hash >> 32U)) * 0xBF58476D1CE4E5B9U;
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (hash >> 29U) & mask;
    while (slots_[slot].number != unused && slots_[slot].key != key) {
        slot = (slot + 1) & mask;
    }
    return slot;
}

void IdIndex::rehash(std::size_t slot_count) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slot_count))) {
        if (old.number != unused) {
            slots_[slot_of(old.key)] = old;
        }
    }
}

std::uint32_t IdIndex::insert(std::uint64_t key) {
    if (std::size_t{size_} * 2 >= slots_.size()) {
        rehash(slots_.empty() ? 16 : slots_.size() * 4);
    }
    Slot& slot = slots_[slot_of(key)];
    if (slot.number == unused) {
        slot = {key, size_++};
    }
    return slot.number;
}

std::optional<std::uint32_t> IdIndex::find(std::uint64_t key) const {
    if (slots_.empty()) {
        return std::nullopt;
    }
    const std::uint32_t number = slots_[slot_of(key)].number;
    return number == unused ? std::nullopt : std::optional(number);
}

} // namespace iosage::inline base
