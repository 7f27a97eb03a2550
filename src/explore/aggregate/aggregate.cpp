#include "explore/aggregate/aggregate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/id_index.h"

namespace iosage::explore {

std::string name_of(const Process& process) {
    if (process.rank) {
        return fmt::format("rank {}", *process.rank);
    }
    return process.id == all_ranks
               ? "all ranks"
               : fmt::format("{}{}pid {}", process.node, process.node.empty() ? "" : " ", process.id);
}

Timeline timeline_of(const Aggregate& aggregate, std::span<const Cell> cells, Nanoseconds bin_width) {
    Timeline timeline{to_seconds(bin_width), 0, aggregate.knows_durations, {}, {}};
    timeline.bins = static_cast<std::size_t>(
        std::clamp(std::ceil(aggregate.runtime_seconds.value_or(0) / timeline.bin_seconds), 0.0, 1e6));
    std::ranges::transform(aggregate.names.processes, std::back_inserter(timeline.processes),
                           [](const Process& process) { return name_of(process); });
    IdIndex index;
    for (const Cell& cell : cells) {
        const std::uint32_t process = aggregate.names.threads[cell.thread].process;
        const std::uint32_t number = index.insert(std::uint64_t{process} << 32U | cell.bin);
        if (number == timeline.process_bins.size()) {
            timeline.process_bins.push_back({process, cell.bin});
        }
        ProcessBin& process_bin = timeline.process_bins[number];
        (aggregate.call_of(cell).operation == Operation::read ? process_bin.bytes_read : process_bin.bytes_written) +=
            static_cast<double>(cell.bytes);
        process_bin.seconds += to_seconds(cell.time);
        process_bin.calls += static_cast<double>(cell.calls);
        timeline.bins = std::max<std::size_t>(timeline.bins, cell.bin + 1);
    }
    std::ranges::sort(timeline.process_bins, {}, [](const ProcessBin& one) { return std::pair(one.bin, one.process); });
    return timeline;
}

} // namespace iosage::explore
