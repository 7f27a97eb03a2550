#include "explore/measure.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/id_index.h"

namespace iosage {
namespace {

void add(Work& work, const Cell& cell) {
    work.calls += static_cast<double>(cell.calls);
    work.bytes += static_cast<double>(cell.bytes);
    work.seconds += to_seconds(cell.time);
}

void add(Totals& totals, const Cell& cell, Operation operation) {
    if (!is_transfer(operation)) {
        add(operation == Operation::sync ? totals.syncs : totals.metadata, cell);
        return;
    }
    const bool reads = operation == Operation::read;
    add(reads ? totals.reads : totals.writes, cell);
    if (cell.kind.is_small()) {
        add(reads ? totals.small_reads : totals.small_writes, cell);
    }
    if (cell.kind.is_random()) {
        add(totals.random, cell);
    }
}

} // namespace

Totals total_of(const Aggregate& aggregate, const CellList& cells) {
    const Catalogue::Entries& names = aggregate.names;
    Totals totals;
    SlowestThread slowest;
    IdIndex files;
    const Cell* before = nullptr;
    bool by_all_ranks = false;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        add(totals, cell, names.calls[cell.kind.call()].operation);
        slowest.add(aggregate, cell.thread, to_seconds(cell.time));
        if ((before == nullptr || before->file != cell.file) && cell.file != Catalogue::no_file) {
            files.insert(cell.file);
        }
        if (const std::uint32_t process = names.threads[cell.thread].process; before == nullptr || names.threads[before->thread].process != process) {
            ++totals.processes;
            by_all_ranks = by_all_ranks || names.processes[process].id == all_ranks;
        }
        before = &cell;
    }
    totals.processes = by_all_ranks ? static_cast<std::size_t>(aggregate.processes) : totals.processes;
    totals.slowest_seconds = slowest.value();
    totals.files = files.size();
    return totals;
}

double busiest_bytes(const Aggregate& aggregate, const CellList& cells) {
    SlowestThread busiest;
    const std::vector<Thread>& threads = aggregate.names.threads;
    std::optional<std::uint32_t> first_thread;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        // A process's first thread stands for all of them.
        first_thread = first_thread && threads[*first_thread].process == threads[cell.thread].process ? *first_thread : cell.thread;
        busiest.add(aggregate, *first_thread, static_cast<double>(cell.bytes));
    }
    return busiest.value();
}

std::vector<std::pair<std::uint32_t, CellList>> split_by(const Aggregate& aggregate, const Dimension& dimension, const CellList& cells) {
    IdIndex index;
    std::vector<std::pair<std::uint32_t, CellList>> parts;
    for (const std::uint32_t cell : cells) {
        const std::uint32_t subject = dimension.subject_of(aggregate.cells[cell]);
        const std::uint32_t number = index.insert(subject);
        if (number == parts.size()) {
            parts.emplace_back(subject, CellList());
        }
        parts[number].second.push_back(cell);
    }
    std::sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    return parts;
}

Timeline timeline_of(const Aggregate& aggregate, const CellList& cells) {
    if (aggregate.bin_width == 0) {
        return {};
    }
    std::vector<Cell> chosen(cells.size());
    std::transform(cells.begin(), cells.end(), chosen.begin(), [&](std::uint32_t index) { return aggregate.cells[index]; });
    return timeline_of(aggregate, chosen, aggregate.bin_width);
}

Phases phases_of(const Aggregate& aggregate, const CellList& cells) {
    return find_phases(timeline_of(aggregate, cells));
}

double angle_of(double slope) {
    return std::atan(slope) * 180 / std::numbers::pi;
}

} // namespace iosage
