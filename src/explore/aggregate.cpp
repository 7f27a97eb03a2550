#include "explore/aggregate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/id_index.h"

namespace iosage {
namespace {

/// Sorts the entries, and returns the new number for each old one.
template <class Entry, class Key> std::vector<std::uint32_t> renumber(std::vector<Entry>& entries, Key key) {
    std::vector<std::uint32_t> order(entries.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return key(entries[a]) < key(entries[b]); });
    std::vector<std::uint32_t> numbers(entries.size());
    std::vector<Entry> sorted;
    sorted.reserve(entries.size());
    for (const std::uint32_t old : order) {
        numbers[old] = static_cast<std::uint32_t>(sorted.size());
        sorted.push_back(std::move(entries[old]));
    }
    entries = std::move(sorted);
    return numbers;
}

} // namespace

void put_in_order(Aggregate& aggregate, std::vector<Cell>& others) {
    Catalogue::Entries& names = aggregate.names;
    const auto processes = renumber(names.processes, [](const Process& process) {
        return std::tuple(!process.rank, process.rank, std::string_view(process.node), process.id);
    });
    for (Thread& thread : names.threads) {
        thread.process = processes[thread.process];
    }
    const auto threads = renumber(names.threads, [](const Thread& thread) { return std::pair(thread.process, thread.id); });
    const auto files = renumber(names.files, [](const std::string& path) { return std::string_view(path); });
    const auto calls = renumber(names.calls, [](const Call& call) { return std::pair(std::string_view(call.name), call.layer); });
    for (std::vector<Cell>* cells : {&aggregate.cells, &others}) {
        for (Cell& cell : *cells) {
            cell.thread = threads[cell.thread];
            cell.file = files[cell.file];
            cell.kind = {calls[cell.kind.call()], cell.kind.size_bin(), cell.kind.is_random(), cell.kind.has_failed()};
        }
        const auto key = [](const Cell& cell) { return std::pair(std::uint64_t{cell.thread} << 32U | cell.file, std::uint64_t{cell.bin} << 32U | cell.kind.word()); };
        std::sort(cells->begin(), cells->end(), [&](const Cell& a, const Cell& b) { return key(a) < key(b); });
    }
    for (auto& [file, target] : aggregate.targets) {
        file = files[file];
    }
    std::sort(aggregate.targets.begin(), aggregate.targets.end());
}

std::string name_of(const Process& process) {
    if (process.rank) {
        return fmt::format("rank {}", *process.rank);
    }
    return process.id == all_ranks ? "all ranks" : fmt::format("{}{}pid {}", process.node, process.node.empty() ? "" : " ", process.id);
}

Timeline timeline_of(const Aggregate& aggregate, std::span<const Cell> cells, Nanoseconds bin_width) {
    Timeline timeline{to_seconds(bin_width), 0, true, {}, {}};
    timeline.bins = static_cast<std::size_t>(std::clamp(std::ceil(aggregate.runtime_seconds.value_or(0) / timeline.bin_seconds), 0.0, 1e6));
    std::transform(aggregate.names.processes.begin(), aggregate.names.processes.end(), std::back_inserter(timeline.processes),
                   [](const Process& process) { return name_of(process); });
    IdIndex index;
    for (const Cell& cell : cells) {
        const std::uint32_t process = aggregate.names.threads[cell.thread].process;
        const std::uint32_t number = index.insert(std::uint64_t{process} << 32U | cell.bin);
        if (number == timeline.beats.size()) {
            timeline.beats.push_back({process, cell.bin});
        }
        Beat& beat = timeline.beats[number];
        (aggregate.names.calls[cell.kind.call()].operation == Operation::read ? beat.bytes_read : beat.bytes_written) += static_cast<double>(cell.bytes);
        beat.seconds += to_seconds(cell.time);
        timeline.bins = std::max<std::size_t>(timeline.bins, cell.bin + 1);
    }
    std::sort(timeline.beats.begin(), timeline.beats.end(), [](const Beat& a, const Beat& b) { return std::pair(a.bin, a.process) < std::pair(b.bin, b.process); });
    return timeline;
}

} // namespace iosage
