#include "support/ml/core_distances.h"

#include <algorithm>

#include "base/parallel.h"
#include "support/ml/tree_search.h"

namespace iosage::ml {
namespace {

void find_cores(const BoxTree& tree, std::span<const std::uint32_t> slots, std::size_t neighbours,
                std::vector<Core>& cores) {
    TreeSearch search(tree);
    std::array<std::size_t, lanes> held{};
    for (std::size_t lane = 0; lane < slots.size(); ++lane) {
        search.add(tree.point(slots[lane]), lanes, unbounded);
        held[lane] = tree.copies[slots[lane]] - 1;
    }
    search.run([&](std::size_t lane, std::uint32_t slot, float distance) {
        if (slot == slots[lane]) {
            return;
        }
        Core& core = cores[slots[lane]];
        auto& members = core.members;
        members.insert(std::ranges::upper_bound(members, distance, {}, &Core::Member::distance), {slot, distance});
        held[lane] += tree.copies[slot];
        while (held[lane] - tree.copies[members.back().slot] >= neighbours) {
            held[lane] -= tree.copies[members.back().slot];
            members.pop_back();
        }
        if (held[lane] >= neighbours) {
            search.bounds[lane] = core.distance = members.back().distance;
        }
    });
}

} // namespace

std::vector<Core> core_distances(const BoxTree& tree, std::size_t neighbours, unsigned threads) {
    std::vector<std::uint32_t> slots;
    for (std::uint32_t slot = 0; slot < tree.slots(); ++slot) {
        if (tree.copies[slot] > 0 && tree.copies[slot] <= neighbours) {
            slots.push_back(slot);
        }
    }
    std::vector<Core> cores(tree.slots());
    run_in_order((slots.size() + lanes - 1) / lanes, threads, [&](std::size_t group) -> Completion {
        const auto rest = std::span(slots).subspan(group * lanes);
        find_cores(tree, rest.first(std::min(lanes, rest.size())), neighbours, cores);
        return [] {};
    });
    return cores;
}

} // namespace iosage::ml
