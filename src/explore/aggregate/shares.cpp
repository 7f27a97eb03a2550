#include "explore/aggregate/shares.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "explore/aggregate/archive.h"
#include "explore/ordering.h"

namespace iosage::explore {
namespace {

struct AggregatedShare {
    std::size_t first = 0;
    std::vector<ScannedPart> parts;
    Catalogue::Entries names;
    AggregateBuilder::PartialAggregate partial;
};

/// Gives another catalogue's entries their numbers in this one.
Renumbering enter(const Catalogue::Entries& names, Catalogue& catalogue) {
    Renumbering numbers;
    for (const Thread& thread : names.threads) {
        const Process& process = names.processes[thread.process];
        numbers.threads.push_back(catalogue.add_thread(catalogue.add_process(process.node, process.id), thread.id));
    }
    for (const std::string& file : names.files) {
        numbers.files.push_back(catalogue.add_file(file));
    }
    for (const Call& call : names.calls) {
        numbers.calls.push_back(catalogue.add_call(call.name, call.layer));
    }
    return numbers;
}

void describe(const Process& process, Catalogue& catalogue) {
    const std::uint32_t number = catalogue.add_process(process.node, process.id);
    if (process.rank) {
        catalogue.set_rank(number, *process.rank);
    }
    if (!process.application.empty()) {
        catalogue.set_application(number, process.application);
    }
}

} // namespace

namespace archive {

template <> inline constexpr bool is_plain<EventSummary> = true;
template <> inline constexpr bool is_plain<AggregateBuilder::ProcessOverlap> = true;

/// Without the stacks, which an Aggregate does not hold.
template <> struct Fields<ScannedPart> {
    static auto of(auto& part) {
        return std::tie(part.summary, part.report.bad_lines, part.report.first_bad_line, part.report.is_cut_short,
                        part.report.name, part.report.warnings);
    }
};
template <> struct Fields<AggregatedShare> {
    static auto of(auto& share) {
        return std::tie(share.first, share.parts, share.names, share.partial.doublings.cells,
                        share.partial.doublings.fine, share.partial.cells, share.partial.fine, share.partial.latest,
                        share.partial.overlaps);
    }
};

} // namespace archive

std::string sum_up_share(const Trace& trace, const Share& share, const Binning& binning, unsigned threads) {
    AggregateBuilder builder(binning);
    builder.widen_to(share.doublings);
    const std::vector<ObserverSource> observers{builder.observer()};
    Catalogue catalogue;
    std::vector<ScannedPart> parts(share.count);
    run_in_order(share.count, threads, [&](std::size_t index) {
        parts[index] = scan_part(trace, share.first + index, catalogue, observers);
        return [] {};
    });
    archive::Writer writer;
    writer(AggregatedShare{share.first, std::move(parts), catalogue.entries(), builder.take()});
    return std::move(writer.bytes);
}

ShareMerger::ShareMerger(const Trace& trace, const Binning& binning)
    : trace_(trace), builder_(binning), parts_(trace.part_count()) {}

void ShareMerger::add(std::string_view bytes) {
    AggregatedShare share;
    archive::Reader reader{bytes};
    reader(share);
    if (!reader.is_sound || share.first > parts_.size() || share.parts.size() > parts_.size() - share.first) {
        throw Error(ErrorKind::invalid, trace_.info().source, "a rank's sums cannot be read",
                    "run the same build of iosage on every node");
    }
    const Renumbering numbers = enter(share.names, catalogue_);
    for (auto* const heap : {&share.partial.cells, &share.partial.fine}) {
        for (std::vector<Cell>& part : *heap) {
            std::for_each(part.begin(), part.end(), [&](Cell& cell) { numbers.apply_to(cell); });
        }
    }
    builder_.add(std::move(share.partial));
    std::move(share.parts.begin(), share.parts.end(), parts_.begin() + static_cast<std::ptrdiff_t>(share.first));
    processes_[share.first] = std::move(share.names.processes);
}

Aggregate ShareMerger::build(unsigned threads) {
    for (const auto& [first, processes] : processes_) {
        for (const Process& process : processes) {
            describe(process, catalogue_);
        }
    }
    return builder_.build(join_parts(trace_.info(), parts_, catalogue_), threads);
}

} // namespace iosage::explore
