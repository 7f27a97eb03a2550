#include "explore/ordering.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.h"

#include "base/text.h"

namespace iosage::explore {
namespace {

/// Sorts the entries, and returns the new number for each old one.
template <class Entry, class Key> std::vector<std::uint32_t> renumber(std::vector<Entry>& entries, Key key) {
    std::vector<std::uint32_t> order(entries.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::uint32_t a, std::uint32_t b) { return key(entries[a]) < key(entries[b]); });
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

/// Within a thread.
std::pair<std::uint64_t, std::uint32_t> place_of(const Cell& cell) {
    return {std::uint64_t{cell.file} << 32U | cell.bin, cell.kind.word()};
}

void sum_up_equals(std::vector<Cell>& cells) {
    std::size_t kept = 0;
    for (const Cell& cell : cells) {
        if (kept == 0 || cells[kept - 1].thread != cell.thread || place_of(cells[kept - 1]) != place_of(cell)) {
            cells[kept++] = cell;
            continue;
        }
        add_up(cells[kept - 1].calls, cell.calls);
        add_up(cells[kept - 1].time, cell.time);
        add_up(cells[kept - 1].bytes, cell.bytes);
    }
    cells.resize(kept);
}

} // namespace

Renumbering put_names_in_order(Aggregate& aggregate) {
    Catalogue::Entries& names = aggregate.names;
    const auto processes = renumber(names.processes, [](const Process& process) {
        return std::tuple(!process.rank, process.rank, in_natural_order(process.node), process.id);
    });
    for (Thread& thread : names.threads) {
        thread.process = processes[thread.process];
    }
    const auto threads =
        renumber(names.threads, [](const Thread& thread) { return std::pair(thread.process, thread.id); });
    const auto files = renumber(names.files, [](const std::string& path) { return std::string_view(path); });
    const auto calls =
        renumber(names.calls, [](const Call& call) { return std::pair(std::string_view(call.name), call.layer); });
    return {threads, files, calls};
}

std::vector<Cell> join_in_order(std::vector<std::vector<Cell>> parts, const Renumbering& numbers, unsigned threads) {
    std::vector<std::size_t> starts(numbers.threads.size() + 1);
    for (const std::vector<Cell>& part : parts) {
        for (const Cell& cell : part) {
            ++starts[numbers.threads[cell.thread] + 1];
        }
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Cell> cells(starts.back());
    std::vector<std::size_t> next = starts;
    for (std::vector<Cell>& part : parts) {
        for (Cell cell : std::exchange(part, {})) {
            numbers.apply_to(cell);
            cells[next[cell.thread]++] = cell;
        }
    }
    run_in_order(numbers.threads.size(), threads, [&](std::size_t thread) {
        const std::span own = std::span(cells).subspan(starts[thread], starts[thread + 1] - starts[thread]);
        std::sort(own.begin(), own.end(), [](const Cell& a, const Cell& b) { return place_of(a) < place_of(b); });
        return [] {};
    });
    sum_up_equals(cells);
    return cells;
}

} // namespace iosage::explore
