#include <algorithm>

#include "base/parallel.h"
#include "support/ml/box_tree.h"
#include "support/ml/disjoint_sets.h"
#include "support/ml/hierarchy.h"
#include "support/ml/tree_search.h"

namespace iosage::ml {
namespace {

/// What surrounds a slot of a tree.
struct Core {
    struct Member {
        std::uint32_t slot = 0;
        float distance = 0;
    };

    float distance = 0;
    /// The nearest other slots, as many as it takes to hold the neighbours that are not copies of the point itself.
    std::vector<Member> members;
};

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

/// One for each slot. `neighbours` must be less than the number of rows.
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

/// Boruvka's algorithm over a tree's slots: in each round, components take their lightest edge to another. Ties need
/// no rule, since edges chosen this way can close a cycle only if they weigh the same.
class Boruvka {
public:
    Boruvka(const BoxTree& tree, const std::vector<Core>& cores, unsigned threads)
        : tree_(tree), cores_(cores), threads_(threads), sets_(tree.slots()), components_(tree.slots()),
          floors_(tree.slots()), known_(tree.slots(), no_edge), summaries_(tree.nodes.size()) {
        for (std::uint32_t slot = 0; slot < tree.slots(); ++slot) {
            if (tree.copies[slot] > 0) {
                slots_.push_back(slot);
                floors_[slot] = cores[slot].distance;
            }
        }
    }

    /// Between slots.
    std::vector<Edge> edges() && {
        while (edges_.size() + 1 < slots_.size()) {
            const std::uint32_t largest = label_components();
            summarize_nodes();
            offer_known_edges();
            // The others will come to it, and its search would cost the most.
            lightest_[largest].weight = 0;
            search_in_waves();
            lightest_[largest] = no_edge;
            join();
        }
        return std::move(edges_);
    }

private:
    static constexpr Edge no_edge{0, 0, unbounded};
    static constexpr std::uint32_t mixed = UINT32_MAX;

    struct Summary {
        std::uint32_t component = mixed;
        float least_floor = unbounded;
    };

    /// Returns the largest.
    std::uint32_t label_components() {
        std::vector<std::uint32_t> sizes(tree_.slots());
        for (const std::uint32_t slot : slots_) {
            components_[slot] = sets_.root_of(slot);
            ++sizes[components_[slot]];
        }
        return static_cast<std::uint32_t>(std::ranges::max_element(sizes) - sizes.begin());
    }

    void summarize_nodes() {
        const auto both = [](Summary a, Summary b) {
            return Summary{a.component == b.component ? a.component : mixed, std::min(a.least_floor, b.least_floor)};
        };
        for (std::size_t index = tree_.nodes.size(); index-- > 0;) {
            const BoxTree::Node& node = tree_.nodes[index];
            Summary& summary = summaries_[index];
            summary = node.is_leaf() ? Summary{components_[node.first_slot]}
                                     : both(summaries_[node.below], summaries_[node.below + 1]);
            for_each_lane(node.used, [&](std::size_t lane) {
                summary = both(summary, {components_[node.first_slot + lane], floors_[node.first_slot + lane]});
            });
        }
    }

    [[nodiscard]] Edge edge(std::uint32_t a, std::uint32_t b, float length) const {
        return {a, b, std::max({length, cores_[a].distance, cores_[b].distance})};
    }

    void offer(Edge edge) {
        if (components_[edge.a] == components_[edge.b]) {
            return;
        }
        for (const std::uint32_t end : {edge.a, edge.b}) {
            if (Edge& lightest = lightest_[components_[end]]; edge.weight < lightest.weight) {
                lightest = edge;
            }
        }
    }

    /// These are often the lightest already, which spares most slots their search.
    void offer_known_edges() {
        lightest_.assign(tree_.slots(), no_edge);
        for (const std::uint32_t slot : slots_) {
            offer(known_[slot]);
            for (const Core::Member& member : cores_[slot].members) {
                offer(edge(slot, member.slot, member.distance));
            }
        }
    }

    [[nodiscard]] bool may_improve(std::uint32_t slot) const {
        return floors_[slot] < lightest_[components_[slot]].weight;
    }

    /// What a search finds bounds only those of later waves: sharing it at once would let the threads' timing choose
    /// among equal edges. Each wave is spread over the whole tree, and as large as all before it.
    void search_in_waves() {
        // A smaller first wave gives the later ones their bounds sooner, and adds waves.
        constexpr std::size_t first_stride = 64;
        std::vector<std::uint32_t> open;
        std::ranges::copy_if(slots_, std::back_inserter(open), [&](std::uint32_t slot) { return may_improve(slot); });
        std::ranges::stable_sort(open, {}, [&](std::uint32_t slot) { return components_[slot]; });
        search_wave(open, 0, first_stride);
        for (std::size_t stride = first_stride; stride > 1; stride /= 2) {
            search_wave(open, stride / 2, stride);
        }
    }

    /// Takes every `stride`th run of `lanes` slots, from run `first` on.
    void search_wave(std::span<const std::uint32_t> open, std::size_t first, std::size_t stride) {
        std::vector<std::uint32_t> wave;
        for (std::size_t at = first * lanes; at < open.size(); at += stride * lanes) {
            std::ranges::copy_if(open.subspan(at, std::min(lanes, open.size() - at)), std::back_inserter(wave),
                                 [&](std::uint32_t slot) { return may_improve(slot); });
        }
        std::vector<Lanes> floors((wave.size() + lanes - 1) / lanes);
        run_in_order(floors.size(), threads_, [&](std::size_t group) -> Completion {
            const auto rest = std::span(wave).subspan(group * lanes);
            floors[group] = search_from(rest.first(std::min(lanes, rest.size())));
            return [] {};
        });
        for (std::size_t at = 0; at < wave.size(); ++at) {
            floors_[wave[at]] = std::max(floors_[wave[at]], floors[at / lanes][at % lanes]);
            offer(known_[wave[at]]);
        }
    }

    /// Leaves out what is in a query's own component, or has no edge that is light enough.
    struct Filter {
        const Boruvka& state;
        const Lanes& bounds;
        std::array<std::uint32_t, lanes> components{};
        Lanes floors{};

        [[nodiscard]] LaneSet queries_for(std::uint32_t node, LaneSet queries) const {
            const Summary summary = state.summaries_[node];
            LaneSet kept = 0;
            for_each_lane(queries, [&](std::size_t lane) {
                const bool may_be_lighter = std::max(summary.least_floor, floors[lane]) < bounds[lane];
                kept |= LaneSet{may_be_lighter && summary.component != components[lane]} << lane;
            });
            return kept;
        }

        [[nodiscard]] LaneSet points_for(const BoxTree::Node& leaf, LaneSet queries, float bound) const {
            // The queries are sorted by component.
            const std::uint32_t first = components[static_cast<std::size_t>(std::countr_zero(queries))];
            const std::uint32_t last = components[lanes - 1 - static_cast<std::size_t>(std::countl_zero(queries))];
            const std::uint32_t shared = first == last ? first : mixed;
            LaneSet kept = 0;
            for_each_lane(leaf.used, [&](std::size_t lane) {
                const std::size_t slot = leaf.first_slot + lane;
                kept |= LaneSet{state.floors_[slot] < bound && state.components_[slot] != shared} << lane;
            });
            return kept;
        }
    };

    /// Writes only what belongs to these slots, and returns a floor for each.
    Lanes search_from(std::span<const std::uint32_t> slots) {
        TreeSearch search(tree_);
        Filter filter{*this, search.bounds};
        auto& own = filter.components;
        for (std::size_t lane = 0; lane < slots.size(); ++lane) {
            own[lane] = components_[slots[lane]];
            filter.floors[lane] = floors_[slots[lane]];
            search.add(tree_.point(slots[lane]), lanes, lightest_[own[lane]].weight);
        }
        const auto found = [&](std::size_t lane, std::uint32_t slot, float distance) {
            const Edge candidate = edge(slots[lane], slot, distance);
            if (components_[slot] != own[lane] && candidate.weight < search.bounds[lane]) {
                known_[slots[lane]] = candidate;
                for (std::size_t other = 0; other < slots.size(); ++other) {
                    search.bounds[other] = own[other] == own[lane] ? candidate.weight : search.bounds[other];
                }
            }
        };
        search.run(found, filter);
        return search.bounds;
    }

    void join() {
        for (const Edge& edge : lightest_) {
            const std::uint32_t a = sets_.root_of(edge.a);
            const std::uint32_t b = sets_.root_of(edge.b);
            if (a != b) {
                sets_.attach(std::max(a, b), std::min(a, b));
                edges_.push_back(edge);
            }
        }
    }

    const BoxTree& tree_;
    const std::vector<Core>& cores_;
    unsigned threads_;
    /// Those in use.
    std::vector<std::uint32_t> slots_;
    DisjointSets sets_;
    std::vector<std::uint32_t> components_;
    /// No edge from the slot to another component weighs less. As components only grow, that stays true.
    std::vector<float> floors_;
    /// The edge that each slot found last.
    std::vector<Edge> known_;
    /// For each component.
    std::vector<Edge> lightest_;
    /// For each node.
    std::vector<Summary> summaries_;
    std::vector<Edge> edges_;
};

} // namespace

std::vector<Edge> spanning_tree(Points points, std::size_t neighbours, unsigned threads) {
    if (points.size() < 2) {
        return {};
    }
    const BoxTree tree(points);
    const std::vector<Core> cores = core_distances(tree, std::min(neighbours, points.size() - 1), threads);
    std::vector<Edge> edges;
    edges.reserve(points.size() - 1);
    // No edge of a copy can be lighter than the one to its original.
    for (std::uint32_t row = 0; row < points.size(); ++row) {
        if (const std::uint32_t slot = tree.slot_of_row[row]; tree.rows[slot] != row) {
            edges.push_back({tree.rows[slot], row, cores[slot].distance});
        }
    }
    for (const Edge& edge : Boruvka(tree, cores, threads).edges()) {
        edges.push_back({tree.rows[edge.a], tree.rows[edge.b], edge.weight});
    }
    std::ranges::stable_sort(edges, {}, &Edge::weight);
    return edges;
}

} // namespace iosage::ml
