#include "formats/iotrace/seats.h"

#include <algorithm>
#include <queue>
#include <set>

namespace iosage::iotrace {
namespace {

void seat_by_rank(Seating& seating) {
    std::map<std::int64_t, Seat*> busiest;
    for (Seat& seat : seating.seats) {
        seat.number = seat.process->rank.value_or(0);
        if (seat.process->rank) {
            Seat*& best = busiest[seat.number];
            best = best == nullptr || seat.process->record_bytes > best->process->record_bytes ? &seat : best;
        }
    }
    for (const auto& [rank, seat] : busiest) {
        seat->is_rank = true;
    }
}

void seat_by_lifetime(const std::vector<NodeIndex>& nodes, Seating& seating) {
    using Leaving = std::pair<Nanoseconds, std::int64_t>;
    std::priority_queue<Leaving, std::vector<Leaving>, std::greater<>> taken;
    std::set<std::int64_t> vacant;
    seating.count = 0;
    for (Seat& seat : seating.seats) {
        const NodeIndex& node = nodes[seat.node];
        for (; !taken.empty() && taken.top().first <= seat.process->start + node.clock; taken.pop()) {
            vacant.insert(taken.top().second);
        }
        seat.number = vacant.empty() ? seating.count++ : vacant.extract(vacant.begin()).value();
        taken.emplace(seat.process->has_ended ? seat.process->end + node.clock : INT64_MAX, seat.number);
    }
    seating.count = std::max<std::int64_t>(seating.count, 1);
}

} // namespace

Seating seat_processes(const std::vector<NodeIndex>& nodes) {
    Seating seating;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        for (const ProcessIndex& process : nodes[node].processes) {
            seating.count = std::max(seating.count, process.rank.value_or(0) + 1);
            if (!process.pieces.empty() || !process.has_ended) {
                seating.seats.push_back({node, &process});
            }
        }
    }
    std::stable_sort(seating.seats.begin(), seating.seats.end(), [&](const Seat& a, const Seat& b) {
        return a.process->start + nodes[a.node].clock < b.process->start + nodes[b.node].clock;
    });
    // A scheduler gives rank 0 to a plain script too, which shows in that all its processes have it.
    const auto has_rank = [](const Seat& seat) { return seat.process->rank.has_value(); };
    const auto ranked = static_cast<std::size_t>(std::count_if(seating.seats.begin(), seating.seats.end(), has_rank));
    seating.is_by_rank = seating.count > 1 || (ranked > 0 && ranked < seating.seats.size());
    if (seating.is_by_rank) {
        seat_by_rank(seating);
    } else {
        seat_by_lifetime(nodes, seating);
    }
    return seating;
}

} // namespace iosage::iotrace
