#include "formats/iotrace/seats.h"

#include <algorithm>
#include <array>
#include <queue>
#include <set>

#include "base/text.h"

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
        if (!seat.process->programs.empty() && is_starter(seat.process->programs.back())) {
            // It mostly waits for its commands.
            seat.number = 0;
            continue;
        }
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

bool is_starter(std::string_view program) {
    constexpr auto starters = std::to_array<std::string_view>(
        {"sh",    "bash",    "dash", "zsh",    "ksh",  "csh",        "tcsh",  "busybox", "env",   "time",
         "nohup", "timeout", "srun", "sbatch", "nice", "slurmstepd", "orted", "prte",    "prted", "hydra_pmi_proxy"});
    return std::ranges::count(starters, base_name(program)) > 0;
}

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
    std::ranges::stable_sort(seating.seats, {},
                             [&](const Seat& seat) { return seat.process->start + nodes[seat.node].clock; });
    // A scheduler gives rank 0 to a plain script too, which shows in that all its processes have it.
    const auto has_rank = [](const Seat& seat) { return seat.process->rank.has_value(); };
    const auto ranked = static_cast<std::size_t>(std::ranges::count_if(seating.seats, has_rank));
    seating.is_by_rank = seating.count > 1 || (ranked > 0 && ranked < seating.seats.size());
    if (seating.is_by_rank) {
        seat_by_rank(seating);
    } else {
        seat_by_lifetime(nodes, seating);
    }
    return seating;
}

std::string main_command(const std::vector<NodeIndex>& nodes, const Seating& seating, const std::string& typed) {
    const auto first = std::ranges::find_if(
        seating.seats, [&](const Seat& seat) { return seating.is_by_rank ? seat.is_rank : typed.empty(); });
    if (first != seating.seats.end()) {
        return first->process->command;
    }
    const std::vector<ProcessIndex>& processes = nodes.front().processes;
    if (processes.empty() || processes[0].programs.empty() || !is_starter(processes[0].programs[0])) {
        return typed;
    }
    // Forked workers share their parent's command.
    std::map<std::string_view, std::uint64_t> records;
    std::uint64_t all = 0;
    for (const Seat& seat : seating.seats) {
        all += seat.process->record_bytes;
        if (!seat.process->programs.empty() && !is_starter(seat.process->programs.back())) {
            records[seat.process->command] += seat.process->record_bytes;
        }
    }
    const auto most = std::ranges::find_if(records, [&](const auto& entry) { return entry.second > all / 2; });
    return most == records.end() ? typed : std::string(most->first);
}

} // namespace iosage::iotrace
