#include "explore/aggregate/aggregate_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/command_name.h"
#include "explore/aggregate/intervals.h"
#include "explore/ordering.h"

namespace iosage::explore {
namespace {

/// 1/512 s, the shortest power of two of a second that is whole nanoseconds.
constexpr Nanoseconds finest_bin = nanoseconds_per_second / 512;
constexpr std::uint32_t usual_bins = 1024;
constexpr std::uint32_t most_chosen_bins = 100'000;
/// A part's own table stays small enough for the processor's cache.
constexpr std::size_t most_part_cells = 4096;

/// Cumulative, so that the shares of two time bins add up to that of the time bin which holds both.
std::int64_t share_until(std::int64_t bytes, Nanoseconds elapsed, Nanoseconds duration) {
    return elapsed >= duration ? bytes
                               : std::llround(static_cast<double>(bytes) *
                                              (static_cast<double>(elapsed) / static_cast<double>(duration)));
}

/// Where a trace says what each process counts as, shells and launchers are none of them.
std::int64_t count_workers(const ScanResult& scanned) {
    const std::vector<Process>& processes = scanned.names.processes;
    const bool is_counted =
        std::ranges::all_of(processes, [](const Process& one) { return one.effective_rank.has_value(); });
    return std::max(scanned.info.job.processes, is_counted ? 1 : std::ssize(processes));
}

} // namespace

class AggregateBuilder::Part final : public PartObserver {
public:
    Part(AggregateBuilder& whole, std::size_t number, const Catalogue& catalogue)
        : whole_(whole), number_(number), catalogue_(catalogue) {
        table_.widen_to(whole.fine_.doublings);
    }

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            const Event& event = events[index];
            const Call& call = *placements[index].call;
            if ((is_storage(call.layer) && call.operation == Operation::none) || event.call >= CallKind::most_calls) {
                continue;
            }
            add(event, placements[index]);
            if (is_storage(call.layer) || call.layer == EventLayer::compute) {
                Timing& timing = timing_of(event.thread);
                (is_storage(call.layer) ? timing.io : timing.compute).add(event.start, event.start + event.duration);
            }
        }
        if (table_.cells().size() > most_part_cells) {
            pass_on();
        }
    }

    void finish() override {
        pass_on();
        std::vector<ProcessOverlap> overlaps;
        for (Timing& timing : timings_) {
            if (!timing.compute.empty()) {
                overlaps.push_back(
                    {timing.compute.seconds(), timing.io.seconds(), timing.io.seconds_within(timing.compute)});
            }
        }
        const std::lock_guard lock(whole_.mutex_);
        whole_.overlaps_[number_] = std::move(overlaps);
        whole_.latest_ = std::max(whole_.latest_, latest_);
        whole_.absorb(whole_.cells_, cells_);
        whole_.absorb(whole_.fine_, fine_);
    }

private:
    struct Timing {
        Intervals io;
        Intervals compute;
    };

    Timing& timing_of(std::uint32_t thread) {
        if (std::exchange(last_thread_, thread) != thread) {
            const std::uint32_t number = threads_.insert(thread);
            if (number == timing_numbers_.size()) {
                timing_numbers_.push_back(processes_.insert(catalogue_.thread(thread).process));
                timings_.resize(processes_.size());
            }
            last_timing_ = timing_numbers_[number];
        }
        return timings_[last_timing_];
    }

    [[nodiscard]] Nanoseconds width() const { return whole_.finest_ << table_.doublings(); }

    void add(const Event& event, const Placement& placement) {
        const bool stays_whole = whole_.binning_.whole_calls || event.count != 1;
        const Nanoseconds start =
            std::max<Nanoseconds>(0, event.start + (stays_whole && event.count == 1 ? event.duration / 2 : 0));
        const Nanoseconds last = stays_whole ? start : start + std::max<Nanoseconds>(0, event.duration - 1);
        latest_ = std::max(latest_, last);
        while (last / whole_.most_bins_ >= width()) {
            table_.widen_to(table_.doublings() + 1);
        }
        // A call that failed moved nothing, so its size is the one asked for.
        const std::int64_t size =
            event.failed && is_transfer(placement.call->operation) ? std::max(event.size, event.requested) : event.size;
        const std::int64_t mean_size = event.count > 1 ? size / event.count : size;
        Cell cell{event.thread,
                  event.file,
                  static_cast<std::uint32_t>(start / width()),
                  {event.call, size_bin_of(mean_size), placement.is_backward, event.failed},
                  event.count,
                  event.duration,
                  event.size};
        Nanoseconds done = 0;
        for (Nanoseconds edge = (cell.bin + Nanoseconds{1}) * width(); edge <= last; edge += width()) {
            cell.time = edge - start - done;
            cell.bytes =
                share_until(event.size, edge - start, event.duration) - share_until(event.size, done, event.duration);
            table_.add(cell);
            done = edge - start;
            cell.calls = 0;
            ++cell.bin;
        }
        if (done > 0) {
            cell.time = event.duration - done;
            cell.bytes = event.size - share_until(event.size, done, event.duration);
        }
        table_.add(cell);
    }

    void pass_on(CellTable& partial, unsigned least_doublings, bool keeps_files) {
        partial.widen_to(std::max(table_.doublings(), least_doublings));
        const unsigned shift = partial.doublings() - table_.doublings();
        for (Cell cell : table_.cells()) {
            cell.bin = static_cast<std::uint32_t>(std::uint64_t{cell.bin} >> shift);
            cell.file = keeps_files ? cell.file : Catalogue::no_file;
            partial.add(cell);
        }
        while (whole_.must_widen(partial.cells().size(), partial.doublings(), latest_)) {
            partial.widen_to(partial.doublings() + 1);
        }
    }

    void pass_on() {
        pass_on(cells_, whole_.cells_.doublings, true);
        pass_on(fine_, whole_.fine_.doublings, false);
        table_.clear();
    }

    AggregateBuilder& whole_;
    std::size_t number_;
    const Catalogue& catalogue_;
    CellTable table_;
    Nanoseconds latest_ = 0;
    CellTable cells_;
    CellTable fine_;

    IdIndex threads_;
    IdIndex processes_;
    std::vector<std::uint32_t> timing_numbers_;
    std::vector<Timing> timings_;
    std::uint32_t last_thread_ = UINT32_MAX;
    std::uint32_t last_timing_ = 0;
};

AggregateBuilder::AggregateBuilder(const Binning& binning)
    : binning_(binning), finest_(binning.width.value_or(finest_bin)),
      most_bins_(binning.width ? most_chosen_bins : usual_bins) {}

ObserverSource AggregateBuilder::observer() {
    return
        [this](std::size_t part, const Catalogue& catalogue) { return std::make_unique<Part>(*this, part, catalogue); };
}

void AggregateBuilder::Heap::widen_to(unsigned wanted) {
    if (wanted <= doublings) {
        return;
    }
    cells = 0;
    for (std::vector<Cell>& part : parts) {
        CellTable table;
        for (Cell cell : part) {
            cell.bin = static_cast<std::uint32_t>(std::uint64_t{cell.bin} >> (wanted - doublings));
            table.add(cell);
        }
        part = table.take();
        cells += part.size();
    }
    doublings = wanted;
}

bool AggregateBuilder::must_widen(std::size_t cells, unsigned doublings, Nanoseconds latest) const {
    return cells > binning_.most_cells && (finest_ << doublings) <= latest;
}

void AggregateBuilder::absorb(Heap& heap, CellTable& table) {
    std::vector<std::vector<Cell>> parts;
    parts.push_back(table.take());
    absorb(heap, std::move(parts), table.doublings());
}

void AggregateBuilder::absorb(Heap& heap, std::vector<std::vector<Cell>> parts, unsigned doublings) {
    heap.widen_to(doublings);
    Heap added{std::move(parts), 0, doublings};
    added.widen_to(heap.doublings);
    for (std::vector<Cell>& part : added.parts) {
        part.shrink_to_fit();
        heap.cells += part.size();
        heap.parts.push_back(std::move(part));
    }
    while (must_widen(heap.cells, heap.doublings, latest_)) {
        heap.widen_to(heap.doublings + 1);
    }
}

void AggregateBuilder::widen_to(Doublings least) {
    cells_.widen_to(least.cells);
    fine_.widen_to(least.fine);
}

AggregateBuilder::PartialAggregate AggregateBuilder::take() {
    return {
        doublings(), std::move(cells_.parts), std::move(fine_.parts), latest_, {overlaps_.begin(), overlaps_.end()}};
}

void AggregateBuilder::add(PartialAggregate partial) {
    overlaps_.insert(partial.overlaps.begin(), partial.overlaps.end());
    latest_ = std::max(latest_, partial.latest);
    absorb(cells_, std::move(partial.cells), partial.doublings.cells);
    absorb(fine_, std::move(partial.fine), partial.doublings.fine);
}

std::optional<Overlap> AggregateBuilder::overlap() const {
    std::optional<Overlap> result;
    for (const auto& [part, processes] : overlaps_) {
        for (const ProcessOverlap& process : processes) {
            Overlap& sum = result ? *result : result.emplace();
            sum.compute_seconds += process.compute;
            sum.io_seconds += process.io;
            sum.unoverlapped_seconds += process.io - process.both;
            sum.slowest_unoverlapped_seconds = std::max(sum.slowest_unoverlapped_seconds, process.io - process.both);
        }
    }
    return result;
}

Aggregate AggregateBuilder::build(const ScanResult& scanned, unsigned threads) {
    const TraceInfo& info = scanned.info;
    Aggregate aggregate{.source = info.source,
                        .format = info.format,
                        .program = name_job(info.job.command),
                        .runtime_seconds = scanned.summary.events > 0 ? std::optional(scanned.runtime_seconds())
                                                                      : info.job.runtime_seconds,
                        .events = static_cast<double>(scanned.summary.events),
                        .processes = count_workers(scanned),
                        .knows_order = info.has_offsets,
                        .knows_metadata = info.has_metadata_calls,
                        .knows_durations = info.has_durations,
                        .names = scanned.names,
                        .bin_width = finest_ << cells_.doublings,
                        .fine_width = finest_ << fine_.doublings,
                        .overlap = info.has_durations ? overlap() : std::nullopt,
                        .resources = info.resources,
                        .warnings = scanned.warnings};
    const Renumbering numbers = put_names_in_order(aggregate);
    aggregate.cells = join_in_order(std::move(cells_.parts), numbers, threads);
    if (aggregate.fine_width < aggregate.bin_width) {
        aggregate.fine_cells = join_in_order(std::move(fine_.parts), numbers, threads);
    }
    std::vector<Cell> storage = aggregate.fine_cells.empty() ? aggregate.cells : aggregate.fine_cells;
    std::erase_if(storage, [&](const Cell& cell) { return !is_storage(aggregate.call_of(cell).layer); });
    aggregate.timeline = timeline_of(aggregate, storage, std::min(aggregate.fine_width, aggregate.bin_width));
    if (aggregate.program.empty() && !aggregate.names.processes.empty()) {
        aggregate.program = aggregate.names.processes[0].application;
    }
    if (binning_.width && fine_.doublings > 0) {
        aggregate.warnings.push_back(fmt::format("periods of {} would be too many, so they are {} long",
                                                 format_seconds(to_seconds(finest_)),
                                                 format_seconds(to_seconds(aggregate.fine_width))));
    }
    return aggregate;
}

} // namespace iosage::explore
