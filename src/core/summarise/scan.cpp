#include "core/summarise/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

constexpr std::size_t most_part_warnings = 5;

void count(EventSummary& summary, const Event& event, const Call& call) {
    summary.events += event.count;
    summary.first_start = std::min(summary.first_start, event.start);
    // The calls of a sum may have run side by side.
    summary.last_end = std::max(summary.last_end, event.start + event.duration / std::max(event.count, 1U));
    if (!is_storage(call.layer)) {
        return;
    }
    if (!is_transfer(call.operation)) {
        summary.other_calls += event.count;
        add_up(summary.other_time, event.duration);
        return;
    }
    const bool reads = call.operation == Operation::read;
    (reads ? summary.reads : summary.writes) += event.count;
    add_up(reads ? summary.bytes_read : summary.bytes_written, event.size);
    add_up(reads ? summary.read_time : summary.write_time, event.duration);
}

void merge(EventSummary& sum, const EventSummary& part) {
    for (const auto field : {&EventSummary::events, &EventSummary::reads, &EventSummary::writes,
                             &EventSummary::other_calls, &EventSummary::bytes_read, &EventSummary::bytes_written,
                             &EventSummary::read_time, &EventSummary::write_time, &EventSummary::other_time}) {
        add_up(sum.*field, part.*field);
    }
    sum.first_start = std::min(sum.first_start, part.first_start);
    sum.last_end = std::max(sum.last_end, part.last_end);
}

/// Takes the parts in their order.
class Totals {
public:
    explicit Totals(const TraceInfo& info) : result_{info, {}, {}, false, info.warnings} {}

    void add(const ScannedPart& part) {
        merge(result_.summary, part.summary);
        add_damage(part.report);
        result_.samples.insert(result_.samples.end(), part.report.samples.begin(), part.report.samples.end());
        for (const auto& [stack, files] : part.report.stacks) {
            auto& sums = result_.stacks[stack];
            for (const auto& [file, seconds] : files) {
                sums[file] += seconds;
            }
        }
    }

    ScanResult finish(const Catalogue& catalogue) {
        describe_damage();
        if (result_.info.has_requested_sizes) {
            result_.warnings.emplace_back(
                "this format keeps the sizes that calls asked for, which reads near a file's end do not get");
        }
        // A process that is cut short may have made calls after the last moment that the trace states.
        if (std::optional<double>& runtime = result_.info.job.runtime_seconds; runtime && result_.is_cut_short) {
            runtime = std::max(*runtime, result_.summary.span_seconds());
        }
        result_.names = catalogue.entries();
        return std::move(result_);
    }

private:
    void add_damage(const PartReport& report) {
        first_bad_line_ = bad_lines_ == 0 ? report.first_bad_line : first_bad_line_;
        bad_lines_ += report.bad_lines;
        if (report.is_cut_short && cut_parts_++ == 0) {
            first_cut_part_ = report.name;
        }
        for (const std::string& warning : report.warnings) {
            if (part_warnings_.size() < most_part_warnings && std::ranges::count(part_warnings_, warning) == 0) {
                part_warnings_.push_back(warning);
            }
        }
    }

    /// One sentence for each kind of damage, however many parts have it.
    void describe_damage() {
        const EventSummary& summary = result_.summary;
        const bool shows_next_to_nothing = summary.bytes_read < std::int64_t{MiB} - summary.bytes_written;
        result_.is_cut_short =
            cut_parts_ > 0 || result_.info.is_incomplete || (result_.info.lacks_programs && shows_next_to_nothing);
        if (cut_parts_ > 0) {
            result_.warnings.push_back(fmt::format(
                "the trace is cut short in {}{}, as a killed or running job leaves it, so the figures are lower bounds",
                first_cut_part_, cut_parts_ > 1 ? fmt::format(" and {} more", cut_parts_ - 1) : ""));
        }
        if (bad_lines_ > 0) {
            result_.warnings.push_back(fmt::format("{} could not be read and {} skipped; the first is {}",
                                                   format_count(bad_lines_, "line"), bad_lines_ == 1 ? "was" : "were",
                                                   first_bad_line_));
        }
        result_.warnings.insert(result_.warnings.end(), part_warnings_.begin(), part_warnings_.end());
    }

    ScanResult result_;
    std::uint64_t bad_lines_ = 0;
    std::string first_bad_line_;
    std::size_t cut_parts_ = 0;
    std::string first_cut_part_;
    std::vector<std::string> part_warnings_;
};

} // namespace

ScannedPart scan_part(const Trace& trace, std::size_t part, Catalogue& catalogue,
                      const std::vector<ObserverSource>& observers) {
    std::vector<std::unique_ptr<PartObserver>> watching;
    watching.reserve(observers.size());
    for (const ObserverSource& source : observers) {
        watching.push_back(source(part, catalogue));
    }
    OffsetTracker tracker(catalogue, trace.info().has_offsets);
    EventSummary summary;
    std::vector<Placement> placements;
    PartReport report = trace.read_part(part, catalogue, [&](std::span<const Event> events) {
        placements.clear();
        for (const Event& event : events) {
            count(summary, event, *placements.emplace_back(tracker.place(event)).call);
        }
        for (const auto& observer : watching) {
            observer->see(events, placements);
        }
    });
    for (const auto& observer : watching) {
        observer->finish();
    }
    return {summary, std::move(report)};
}

ScanResult join_parts(const TraceInfo& info, const std::vector<ScannedPart>& parts, const Catalogue& catalogue) {
    Totals totals(info);
    for (const ScannedPart& part : parts) {
        totals.add(part);
    }
    return totals.finish(catalogue);
}

ScanResult scan(const Trace& trace, const std::vector<ObserverSource>& observers, unsigned threads) {
    Catalogue catalogue;
    Totals totals(trace.info());
    run_in_order(trace.part_count(), threads, [&](std::size_t part) -> Completion {
        return [&totals, scanned = scan_part(trace, part, catalogue, observers)] { totals.add(scanned); };
    });
    return totals.finish(catalogue);
}

std::vector<std::int64_t> rank_processes(const std::vector<Process>& processes) {
    std::vector<std::int64_t> ranks;
    if (std::ranges::all_of(processes, [](const Process& process) { return process.effective_rank.has_value(); })) {
        std::ranges::transform(processes, std::back_inserter(ranks),
                               [](const Process& process) { return process.effective_rank.value_or(0); });
        return ranks;
    }
    std::set<std::int64_t> seen;
    for (const Process& process : processes) {
        const std::int64_t rank = process.rank.value_or(-1);
        if (rank >= 0 && rank < limits::processes && seen.insert(rank).second) {
            ranks.push_back(rank);
        }
    }
    if (ranks.size() == processes.size()) {
        return ranks;
    }
    std::vector<std::string> nodes(processes.size());
    std::ranges::transform(processes, nodes.begin(),
                           [](const Process& process) { return in_natural_order(process.node); });
    std::vector<std::size_t> order(processes.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::size_t index) {
        return std::tuple(!processes[index].rank, processes[index].rank, std::string_view(nodes[index]),
                          processes[index].id);
    };
    std::ranges::sort(order, {}, key);
    ranks.resize(processes.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
        ranks[order[place]] = static_cast<std::int64_t>(place);
    }
    return ranks;
}

} // namespace iosage::inline core
