#include "explore/measure.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/id_index.h"
#include "explore/close_up.h"

namespace iosage::explore {
namespace {

void add(Work& work, const Cell& cell) {
    work.calls += static_cast<double>(cell.calls);
    work.bytes += static_cast<double>(cell.bytes);
    work.seconds += to_seconds(cell.time);
}

void add(Totals& totals, const Cell& cell, Operation operation) {
    // As in the counters, a read or write that failed is none, and its time is that of the other calls.
    if (!is_transfer(operation) || cell.kind.has_failed()) {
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
    // A bit per file is faster for many cells, and an index for few.
    IdIndex few_files;
    std::vector<bool> is_seen(cells.size() * 64 > names.files.size() ? names.files.size() : 0);
    const Cell* before = nullptr;
    bool by_all_ranks = false;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        add(totals, cell, names.calls[cell.kind.call()].operation);
        slowest.add(aggregate, cell.thread, to_seconds(cell.time));
        if ((before == nullptr || before->file != cell.file) && cell.file != Catalogue::no_file) {
            if (is_seen.empty()) {
                few_files.insert(cell.file);
            } else {
                is_seen[cell.file] = true;
            }
        }
        if (const std::uint32_t process = names.threads[cell.thread].process;
            before == nullptr || names.threads[before->thread].process != process) {
            ++totals.processes;
            by_all_ranks = by_all_ranks || names.processes[process].id == all_ranks;
        }
        before = &cell;
    }
    totals.processes = by_all_ranks ? static_cast<std::size_t>(aggregate.processes) : totals.processes;
    totals.slowest_seconds = slowest.value();
    totals.files = few_files.size() + static_cast<std::size_t>(std::count(is_seen.begin(), is_seen.end(), true));
    return totals;
}

double busiest_bytes(const Aggregate& aggregate, const CellList& cells) {
    SlowestThread busiest;
    const std::vector<Thread>& threads = aggregate.names.threads;
    std::optional<std::uint32_t> first_thread;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        // A process's first thread stands for all of them.
        first_thread = first_thread && threads[*first_thread].process == threads[cell.thread].process ? *first_thread
                                                                                                      : cell.thread;
        busiest.add(aggregate, *first_thread, static_cast<double>(cell.bytes));
    }
    return busiest.value();
}

std::vector<std::pair<std::uint32_t, CellList>> split_by(const Aggregate& aggregate, const Dimension& dimension,
                                                         const CellList& cells) {
    std::vector<CellList> by_subject(dimension.subject_count);
    for (const std::uint32_t cell : cells) {
        by_subject[dimension.subject_of(aggregate.cells[cell])].push_back(cell);
    }
    std::vector<std::pair<std::uint32_t, CellList>> parts;
    for (std::uint32_t subject = 0; subject < by_subject.size(); ++subject) {
        if (!by_subject[subject].empty()) {
            parts.emplace_back(subject, std::move(by_subject[subject]));
        }
    }
    return parts;
}

Timeline timeline_of(const Aggregate& aggregate, const CellList& cells) {
    if (aggregate.bin_width == 0) {
        return {};
    }
    if (!aggregate.fine_cells.empty()) {
        return timeline_of(aggregate, CloseUp(aggregate, cells, nullptr).aggregate.cells, aggregate.fine_width);
    }
    std::vector<Cell> chosen(cells.size());
    std::ranges::transform(cells, chosen.begin(), [&](std::uint32_t index) { return aggregate.cells[index]; });
    return timeline_of(aggregate, chosen, aggregate.bin_width);
}

Phases phases_of(const Aggregate& aggregate, const CellList& cells) {
    return find_phases(timeline_of(aggregate, cells));
}

double angle_of(double slope) {
    return std::atan(slope) * 180 / std::numbers::pi;
}

Workload describe_workload(const Aggregate& aggregate, const CellList& cells) {
    Workload workload{aggregate.source,          aggregate.format, aggregate.program,
                      aggregate.runtime_seconds, aggregate.events, static_cast<std::size_t>(aggregate.processes)};
    const std::vector<Process>& processes = aggregate.names.processes;
    const auto count_named = [&](std::string Process::* field) {
        std::vector<std::string_view> names;
        std::ranges::transform(processes, std::back_inserter(names), field);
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
        if (const Operation operation = aggregate.call_of(cell).operation;
            is_transfer(operation) && !cell.kind.has_failed()) {
            (operation == Operation::read ? workload.read_sizes : workload.write_sizes)[cell.kind.size_bin()] +=
                static_cast<double>(cell.calls);
        }
    }
    workload.shared_files = static_cast<std::size_t>(std::count(users.begin() + 1, users.end(), several));
    return workload;
}

} // namespace iosage::explore
