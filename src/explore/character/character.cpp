#include "explore/character/character.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/statistics.h"
#include "explore/close_up.h"

namespace iosage::explore {
namespace {

/// These bound the result's size and the work, whatever the job's size.
constexpr std::size_t most_calls = 64;
constexpr std::size_t most_groups = 32;
constexpr std::size_t most_judged_bins = 1024;
constexpr std::size_t most_kept_bins = 128;
/// A node does more from this factor on, and a call is its own from twice the others' count.
constexpr double uneven = 1.25;
constexpr double own_factor = 2;

std::size_t bins_per_count(std::size_t bins, std::size_t most) {
    return std::max<std::size_t>(1, (bins + most - 1) / most);
}

/// Beyond the factor, and beyond what chance gives for so few.
bool exceeds(double amount, double other, double factor) {
    return amount > factor * other && amount - other > 2 * std::sqrt(other + 1);
}

std::pair<double, double> first_and_usual(const std::vector<double>& by_node) {
    return {by_node[0], median({by_node.begin() + 1, by_node.end()}).value_or(0)};
}

FirstNode::Load load_of(const FirstNode& node) {
    for (const auto& [own, usual] :
         {std::pair(node.calls, node.usual_calls), std::pair(node.bytes, node.usual_bytes)}) {
        if (exceeds(own, usual, uneven)) {
            return FirstNode::Load::more;
        }
    }
    return exceeds(node.usual_calls, node.calls, uneven) || exceeds(node.usual_bytes, node.bytes, uneven)
               ? FirstNode::Load::less
               : FirstNode::Load::same;
}

class Counter {
public:
    Counter(const Aggregate& aggregate, const CellList& cells)
        : aggregate_(aggregate), cells_(cells), calls_(make_dimension(aggregate, "call")),
          nodes_(make_dimension(aggregate, "node")),
          nodes_per_group_(bins_per_count(std::max<std::size_t>(nodes_.subject_count, 1) - 1, most_groups - 1)) {}

    Characterisation run() && {
        rank_calls();
        count();
        const std::size_t kept = bins_per_count(bins_, most_kept_bins);
        Characterisation character{.bin_seconds = bin_seconds() * static_cast<double>(kept),
                                   .bins = (bins_ + kept - 1) / kept,
                                   .nodes = groups(),
                                   .call_count = call_count_};
        for (const Tally& tally : tallies_) {
            character.calls.push_back(series_of(tally));
        }
        if (nodes_.subject_count > 1 && !tallies_.empty()) {
            character.first_node = first_node();
        }
        return character;
    }

private:
    struct Tally {
        std::uint32_t call = 0;
        /// By group, then by time bin.
        std::vector<std::vector<double>> counts{};
        std::vector<double> by_node{};
    };

    [[nodiscard]] std::size_t group_of(std::size_t node) const {
        return node == 0 ? 0 : 1 + (node - 1) / nodes_per_group_;
    }
    [[nodiscard]] double bin_seconds() const { return to_seconds(aggregate_.bin_width) * static_cast<double>(joined_); }

    void rank_calls() {
        std::vector<double> totals(calls_.subject_count);
        auto bins = static_cast<std::size_t>(
            std::clamp(std::ceil(aggregate_.runtime_seconds.value_or(0) / bin_seconds()), 1.0, 1e12));
        for (const std::uint32_t index : cells_) {
            const Cell& cell = aggregate_.cells[index];
            totals[calls_.subject_of(cell)] += static_cast<double>(cell.calls);
            bins = std::max<std::size_t>(bins, cell.bin + std::size_t{1});
        }
        joined_ = bins_per_count(bins, most_judged_bins);
        bins_ = (bins + joined_ - 1) / joined_;
        for (std::uint32_t call = 0; call < totals.size(); ++call) {
            if (totals[call] > 0) {
                tallies_.push_back({call});
            }
        }
        std::stable_sort(tallies_.begin(), tallies_.end(),
                         [&](const Tally& a, const Tally& b) { return totals[a.call] > totals[b.call]; });
        call_count_ = tallies_.size();
        tallies_.resize(std::min(call_count_, most_calls));
    }

    void count() {
        node_calls_.resize(nodes_.subject_count);
        node_bytes_.resize(nodes_.subject_count);
        std::vector<Tally*> tally_of(calls_.subject_count);
        for (Tally& tally : tallies_) {
            tally.counts.assign(group_of(nodes_.subject_count - 1) + 1, std::vector<double>(bins_));
            tally.by_node.resize(nodes_.subject_count);
            tally_of[tally.call] = &tally;
        }
        for (const std::uint32_t index : cells_) {
            const Cell& cell = aggregate_.cells[index];
            const std::uint32_t node = nodes_.subject_of(cell);
            const auto calls = static_cast<double>(cell.calls);
            node_calls_[node] += calls;
            node_bytes_[node] += static_cast<double>(cell.bytes);
            if (Tally* tally = tally_of[calls_.subject_of(cell)]) {
                tally->counts[group_of(node)][cell.bin / joined_] += calls;
                tally->by_node[node] += calls;
            }
        }
    }

    [[nodiscard]] std::vector<NodeGroup> groups() const {
        std::vector<NodeGroup> groups;
        for (std::uint32_t node = 0; node < nodes_.subject_count; ++node) {
            if (group_of(node) == groups.size()) {
                groups.push_back({nodes_.name_of(node), "", 0});
            }
            groups.back().last = nodes_.name_of(node);
            ++groups.back().nodes;
        }
        return groups;
    }

    [[nodiscard]] TimeSeries series_of(const std::vector<double>& counts) const {
        return {std::accumulate(counts.begin(), counts.end(), 0.0), find_rhythm(counts, bin_seconds()),
                coarsened(counts, most_kept_bins)};
    }

    [[nodiscard]] CallSeries series_of(const Tally& tally) const {
        CallSeries series{calls_.name_of(tally.call), {}, {}};
        std::vector<double> whole(bins_);
        for (const std::vector<double>& counts : tally.counts) {
            series.by_node.push_back(series_of(counts));
            std::ranges::transform(whole, counts, whole.begin(), std::plus<>());
        }
        series.whole = tally.counts.size() == 1 ? series.by_node[0] : series_of(whole);
        return series;
    }

    [[nodiscard]] FirstNode first_node() const {
        FirstNode node{nodes_.name_of(0)};
        std::tie(node.calls, node.usual_calls) = first_and_usual(node_calls_);
        std::tie(node.bytes, node.usual_bytes) = first_and_usual(node_bytes_);
        node.load = load_of(node);
        for (const Tally& tally : tallies_) {
            if (const auto [own, usual] = first_and_usual(tally.by_node); exceeds(own, usual, own_factor)) {
                node.own_calls.push_back(calls_.name_of(tally.call));
            }
        }
        return node;
    }

    const Aggregate& aggregate_;
    const CellList& cells_;
    Dimension calls_;
    /// In the order of their first processes.
    Dimension nodes_;
    std::size_t nodes_per_group_;
    /// How many of the aggregate's time bins make one of `bins_`.
    std::size_t joined_ = 1;
    std::size_t bins_ = 0;
    std::size_t call_count_ = 0;
    std::vector<Tally> tallies_;
    std::vector<double> node_calls_;
    std::vector<double> node_bytes_;
};

} // namespace

std::vector<double> coarsened(std::span<const double> counts, std::size_t most) {
    const std::size_t joined = bins_per_count(counts.size(), most);
    std::vector<double> sums((counts.size() + joined - 1) / joined);
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        sums[bin / joined] += counts[bin];
    }
    return sums;
}

Characterisation characterise(const Aggregate& aggregate, const CellList& cells) {
    if (aggregate.fine_cells.empty()) {
        return Counter(aggregate, cells).run();
    }
    const CloseUp close_up(aggregate, cells, nullptr);
    return Counter(close_up.aggregate, close_up.cells).run();
}

} // namespace iosage::explore
