#include "base/id_index.h"

#include <chrono>

namespace iosage::inline base {

const std::uint64_t hash_salt = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());

IdIndex::IdIndex(std::size_t expected_keys) : numbers_(expected_keys * 2) {}

std::uint32_t IdIndex::insert(std::uint64_t key) {
    return numbers_.try_emplace({key}, size()).first->second;
}

std::optional<std::uint32_t> IdIndex::find(std::uint64_t key) const {
    const auto found = numbers_.find({key});
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace iosage::inline base
