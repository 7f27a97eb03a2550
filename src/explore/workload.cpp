#include "explore/workload.h"

#include <algorithm>

#include "explore/measure.h"

namespace iosage::explore {

Workload describe_workload(const Aggregate& aggregate, const CellList& cells) {
    Workload workload{aggregate.source,          aggregate.format, aggregate.program,
                      aggregate.runtime_seconds, aggregate.events, static_cast<std::size_t>(aggregate.processes)};
    const std::vector<Process>& processes = aggregate.names.processes;
    const auto count_named = [&](std::string Process::* field) {
        std::vector<std::string_view> names;
        std::transform(processes.begin(), processes.end(), std::back_inserter(names),
                       [&](const Process& process) { return std::string_view(process.*field); });
        std::erase(names, "");
        std::sort(names.begin(), names.end());
        return static_cast<std::size_t>(std::unique(names.begin(), names.end()) - names.begin());
    };
    workload.threads = std::max(workload.processes, aggregate.events ? aggregate.names.threads.size() : 0);
    workload.nodes = count_named(&Process::node);
    workload.applications = count_named(&Process::application);
    workload.totals = total_of(aggregate, cells);
    workload.knows_order = aggregate.knows_order;
    workload.knows_metadata = aggregate.knows_metadata;
    workload.knows_durations = aggregate.knows_durations;
    workload.overlap = aggregate.overlap;
    constexpr std::uint32_t nobody = UINT32_MAX;
    constexpr std::uint32_t several = UINT32_MAX - 1;
    std::vector<std::uint32_t> users(aggregate.names.files.size(), nobody);
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        const std::uint32_t process = aggregate.names.threads[cell.thread].process;
        users[cell.file] =
            (users[cell.file] == nobody || users[cell.file] == process) && processes[process].id != all_ranks ? process
                                                                                                              : several;
        if (const Operation operation = aggregate.names.calls[cell.kind.call()].operation;
            is_transfer(operation) && !cell.kind.has_failed()) {
            (operation == Operation::read ? workload.read_sizes : workload.write_sizes)[cell.kind.size_bin()] +=
                static_cast<double>(cell.calls);
        }
    }
    workload.shared_files = static_cast<std::size_t>(std::count(users.begin() + 1, users.end(), several));
    return workload;
}

} // namespace iosage::explore
