#include "formats/iotrace/process_numbers.h"

#include <algorithm>
#include <array>
#include <queue>
#include <set>

#include "base/text.h"

namespace iosage::iotrace {
namespace {

void number_by_rank(ProcessNumbering& numbering) {
    std::map<std::int64_t, NumberedProcess*> busiest;
    for (NumberedProcess& numbered : numbering.processes) {
        numbered.number = numbered.process->rank.value_or(0);
        if (numbered.process->rank) {
            NumberedProcess*& best = busiest[numbered.number];
            best = best == nullptr || numbered.process->record_bytes > best->process->record_bytes ? &numbered : best;
        }
    }
    for (const auto& [rank, numbered] : busiest) {
        numbered->is_rank = true;
    }
}

void number_by_lifetime(const std::vector<NodeIndex>& nodes, ProcessNumbering& numbering) {
    using ProcessEnd = std::pair<Nanoseconds, std::int64_t>;
    std::priority_queue<ProcessEnd, std::vector<ProcessEnd>, std::greater<>> taken;
    std::set<std::int64_t> vacant;
    numbering.count = 0;
    for (NumberedProcess& numbered : numbering.processes) {
        if (!numbered.process->programs.empty() && is_starter(numbered.process->programs.back())) {
            // It mostly waits for its commands.
            numbered.number = 0;
            continue;
        }
        const NodeIndex& node = nodes[numbered.node];
        for (; !taken.empty() && taken.top().first <= numbered.process->start + node.clock; taken.pop()) {
            vacant.insert(taken.top().second);
        }
        numbered.number = vacant.empty() ? numbering.count++ : vacant.extract(vacant.begin()).value();
        taken.emplace(numbered.process->has_ended ? numbered.process->end + node.clock : INT64_MAX, numbered.number);
    }
    numbering.count = std::max<std::int64_t>(numbering.count, 1);
}

bool waits_for(const ProcessIndex& parent, const ProcessIndex& child) {
    constexpr std::ptrdiff_t fewest_samples = 10;
    const auto first = std::ranges::lower_bound(parent.samples, child.start, {}, &TimedSample::time);
    const auto last = std::ranges::lower_bound(first, parent.samples.end(), child.end, {}, &TimedSample::time);
    const auto waiting = std::count_if(first, last, [](const TimedSample& sample) { return sample.state.is_waiting; });
    return last - first >= fewest_samples && waiting >= (last - first) * 3 / 4;
}

/// The time of a worker then adds to that of the parent that waits for it, as that of a rank's child does.
void join_workers_to_parents(ProcessNumbering& numbering) {
    // With the time until which another worker has its number.
    std::map<std::pair<std::size_t, std::int64_t>, std::pair<const NumberedProcess*, Nanoseconds>> parents;
    for (NumberedProcess& numbered : numbering.processes) {
        const ProcessIndex& process = *numbered.process;
        if (const auto found = parents.find({numbered.node, process.parent}); found != parents.end()) {
            if (auto& [parent, lent_until] = found->second;
                process.start >= lent_until && waits_for(*parent->process, process)) {
                numbered.number = parent->number;
                lent_until = process.end;
            }
        }
        if (!process.samples.empty() && !process.programs.empty() && !is_starter(process.programs.back())) {
            parents[{numbered.node, process.id}] = {&numbered, 0};
        }
    }
}

/// Those that a launcher has started, and that left no trace.
void count_missing_ranks(const std::vector<NodeIndex>& nodes, ProcessNumbering& numbering) {
    std::set<std::int64_t> seen;
    std::int64_t started = 0;
    for (const NodeIndex& node : nodes) {
        // The shell of an interactive job is one rank of several, and hands that down to all its commands.
        const auto inherited = node.runs.empty() ? std::nullopt : number_in(node.runs[0], "inherited_ranks");
        for (const ProcessIndex& process : node.processes) {
            seen.insert(process.rank.value_or(-1));
            started = process.ranks == inherited ? started : std::max(started, process.ranks);
        }
    }
    numbering.count = std::max(numbering.count, started);
    numbering.missing = started - std::distance(seen.lower_bound(0), seen.lower_bound(started));
}

} // namespace

bool is_starter(std::string_view program) {
    constexpr auto starters = std::to_array<std::string_view>(
        {"sh",    "bash",    "dash", "zsh",    "ksh",  "csh",        "tcsh",  "busybox", "env",   "time",
         "nohup", "timeout", "srun", "sbatch", "nice", "slurmstepd", "orted", "prte",    "prted", "hydra_pmi_proxy"});
    return std::ranges::count(starters, base_name(program)) > 0;
}

ProcessNumbering number_processes(const std::vector<NodeIndex>& nodes) {
    ProcessNumbering numbering;
    count_missing_ranks(nodes, numbering);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        for (const ProcessIndex& process : nodes[node].processes) {
            numbering.count = std::max(numbering.count, process.rank.value_or(0) + 1);
            if (!process.pieces.empty() || !process.has_ended) {
                numbering.processes.push_back({node, &process});
            }
        }
    }
    std::ranges::stable_sort(numbering.processes, {}, [&](const NumberedProcess& numbered) {
        return numbered.process->start + nodes[numbered.node].clock;
    });
    // A scheduler gives rank 0 to a plain script too, which shows in that all its processes have it.
    const auto has_rank = [](const NumberedProcess& numbered) { return numbered.process->rank.has_value(); };
    const auto ranked = static_cast<std::size_t>(std::ranges::count_if(numbering.processes, has_rank));
    numbering.is_by_rank = numbering.count > 1 || (ranked > 0 && ranked < numbering.processes.size());
    if (numbering.is_by_rank) {
        number_by_rank(numbering);
    } else {
        number_by_lifetime(nodes, numbering);
        join_workers_to_parents(numbering);
    }
    return numbering;
}

std::optional<std::int64_t> exit_status_of(const std::vector<NodeIndex>& nodes) {
    std::optional<std::int64_t> status;
    for (const NodeIndex& node : nodes) {
        std::set<std::int64_t> traced;
        std::ranges::transform(node.processes, std::inserter(traced, traced.end()), &ProcessIndex::id);
        for (const ProcessIndex& process : node.processes) {
            // A script may expect its own commands to fail.
            if (status.value_or(0) == 0 && process.exit_status && !traced.contains(process.parent)) {
                status = process.exit_status;
            }
        }
    }
    return status;
}

std::string main_command(const std::vector<NodeIndex>& nodes, const ProcessNumbering& numbering,
                         const std::string& typed) {
    const auto first = std::ranges::find_if(numbering.processes, [&](const NumberedProcess& numbered) {
        return numbering.is_by_rank ? numbered.is_rank : typed.empty();
    });
    if (first != numbering.processes.end()) {
        return first->process->command;
    }
    const std::vector<ProcessIndex>& processes = nodes.front().processes;
    if (processes.empty() || processes[0].programs.empty() || !is_starter(processes[0].programs[0])) {
        return typed;
    }
    // Forked workers share their parent's command.
    std::map<std::string_view, std::uint64_t> records;
    std::uint64_t all = 0;
    for (const NumberedProcess& numbered : numbering.processes) {
        all += numbered.process->record_bytes;
        if (!numbered.process->programs.empty() && !is_starter(numbered.process->programs.back())) {
            records[numbered.process->command] += numbered.process->record_bytes;
        }
    }
    const auto most = std::ranges::find_if(records, [&](const auto& entry) { return entry.second > all / 2; });
    return most == records.end() ? typed : std::string(most->first);
}

} // namespace iosage::iotrace
