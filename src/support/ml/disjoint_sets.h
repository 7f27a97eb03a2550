#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace iosage::ml {

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

    std::uint32_t root_of(std::uint32_t member) {
        while (parents_[member] != member) {
            parents_[member] = parents_[parents_[member]];
            member = parents_[member];
        }
        return member;
    }

    void attach(std::uint32_t root, std::uint32_t new_root) { parents_[root] = new_root; }

private:
    std::vector<std::uint32_t> parents_;
};

} // namespace iosage::ml
