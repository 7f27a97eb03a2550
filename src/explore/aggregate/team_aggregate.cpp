#include "explore/aggregate/team_aggregate.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "explore/aggregate/archive.h"
#include "explore/ordering.h"
#include "formats/inputs/inputs.h"
#include "formats/source.h"

namespace iosage::explore {
namespace {

struct AggregatedShare {
    std::size_t first = 0;
    std::vector<ScannedPart> parts;
    Catalogue::Entries names;
    AggregateBuilder::PartialAggregate partial;
    /// By part.
    std::vector<std::vector<StreamCounters>> streams;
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
    if (process.effective_rank) {
        catalogue.set_effective_rank(number, *process.effective_rank);
    }
    if (!process.application.empty()) {
        catalogue.set_application(number, process.application);
    }
}

/// More tasks even out parts of different sizes, and fewer send each name less often.
constexpr std::size_t tasks_per_rank = 8;

struct Task {
    TraceAddress address;
    std::string source;
    std::string fingerprint;
    Binning binning;
    unsigned threads = 0;
    Share share;
};

} // namespace

namespace archive {

template <> inline constexpr bool is_plain<AggregateBuilder::ProcessOverlap> = true;
template <> inline constexpr bool is_plain<RunSample> = true;

/// Without the stacks, which an Aggregate does not hold.
template <> struct Fields<ScannedPart> {
    static auto of(auto& part) {
        return std::tie(part.summary, part.report.bad_lines, part.report.first_bad_line, part.report.is_cut_short,
                        part.report.name, part.report.warnings, part.report.samples);
    }
};
template <> struct Fields<StreamCounters> {
    static auto of(auto& stream) { return StreamCounters::fields_of(stream); }
};
template <> struct Fields<AggregatedShare> {
    static auto of(auto& share) {
        return std::tie(share.first, share.parts, share.names, share.partial.doublings.cells,
                        share.partial.doublings.fine, share.partial.cells, share.partial.fine, share.partial.latest,
                        share.partial.overlaps, share.streams);
    }
};

} // namespace archive

std::string sum_up_share(const Trace& trace, const Share& share, const Binning& binning, unsigned threads) {
    AggregateBuilder builder(binning);
    builder.widen_to(share.doublings);
    ProfileBuilder counters;
    const std::vector<ObserverSource> observers{builder.observer(), counters.observer()};
    Catalogue catalogue;
    std::vector<ScannedPart> parts(share.count);
    run_in_order(share.count, threads, [&](std::size_t index) {
        parts[index] = scan_part(trace, share.first + index, catalogue, observers);
        return [] {};
    });
    std::vector<std::vector<StreamCounters>> streams(share.count);
    for (std::size_t index = 0; index < share.count; ++index) {
        streams[index] = std::move(counters.streams_of(share.first + index));
    }
    archive::Writer writer;
    writer(AggregatedShare{share.first, std::move(parts), catalogue.entries(), builder.take(), std::move(streams)});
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
            std::ranges::for_each(part, [&](Cell& cell) { numbers.apply_to(cell); });
        }
    }
    builder_.add(std::move(share.partial));
    for (std::size_t index = 0; index < share.streams.size(); ++index) {
        for (StreamCounters& stream : share.streams[index]) {
            stream.thread = numbers.threads.at(stream.thread);
            stream.file = numbers.files.at(stream.file);
        }
        counters_.streams_of(share.first + index) = std::move(share.streams[index]);
    }
    std::move(share.parts.begin(), share.parts.end(), parts_.begin() + static_cast<std::ptrdiff_t>(share.first));
    processes_[share.first] = std::move(share.names.processes);
}

SummedTrace ShareMerger::build(unsigned threads) {
    for (const auto& [first, processes] : processes_) {
        for (const Process& process : processes) {
            describe(process, catalogue_);
        }
    }
    const ScanResult scanned = join_parts(trace_.info(), parts_, catalogue_);
    return {builder_.build(scanned, threads), counters_.build(scanned)};
}

template <> struct archive::Fields<Task> {
    static auto of(auto& task) {
        return std::tie(task.address.kind, task.address.paths, task.source, task.fingerprint, task.binning.width,
                        task.binning.whole_calls, task.binning.most_cells, task.threads, task.share.first,
                        task.share.count, task.share.doublings.cells, task.share.doublings.fine);
    }
};

namespace {

Task task_from(std::string_view bytes) {
    Task task;
    archive::Reader reader{bytes};
    reader(task);
    if (!reader.is_sound || task.address.paths.empty()) {
        throw Error(ErrorKind::invalid, "MPI", "a rank cannot read its task",
                    "run the same build of iosage on every node");
    }
    return task;
}

/// Equal where ranks number the parts alike and count from one origin. Files may grow, as they may for one process.
std::string fingerprint_of(const Trace& trace) {
    return sha256(fmt::format("{} {} {}", trace.part_count(), trace.info().job.start_time.value_or(0),
                              join(trace.files(), "\n")));
}

std::shared_ptr<const Trace> open_at(const TraceAddress& address, const std::string& name) {
    if (address.kind == TraceAddress::Kind::logs) {
        return formats::open_log_set(address.paths, name);
    }
    const auto source = std::make_shared<formats::Source>(address.kind == TraceAddress::Kind::trace_files
                                                              ? formats::Source::open_parts(address.paths, name)
                                                              : formats::Source::open(address.paths[0]));
    return {source, source->trace()};
}

std::shared_ptr<const Trace> open_leaders_trace(const Task& task) {
    std::shared_ptr<const Trace> trace = open_at(task.address, task.source);
    if (trace == nullptr || fingerprint_of(*trace) != task.fingerprint) {
        throw Error(ErrorKind::invalid, task.source, "the ranks do not see the same trace there",
                    "put it on a file system that all nodes share, and wait until its job has ended");
    }
    return trace;
}

/// Enough for a rank's threads, unless that would leave other ranks idle.
std::size_t parts_per_task(std::size_t parts, std::size_t ranks, unsigned threads) {
    const std::size_t busy = threads > 0 ? threads : std::thread::hardware_concurrency();
    return std::clamp<std::size_t>(std::max(busy, parts / (ranks * tasks_per_rank)), 1, (parts + ranks - 1) / ranks);
}

} // namespace

bool can_be_spread(const Trace& trace, const TraceAddress& address) {
    const auto can_be_opened_again = [](const std::string& path) {
        std::error_code ignored;
        return path != "-" && !std::filesystem::is_other(path, ignored);
    };
    return trace.part_count() > 1 && !address.paths.empty() && std::ranges::all_of(address.paths, can_be_opened_again);
}

SummedTrace aggregate_in_team(mpi::Team& team, const Trace& trace, const TraceAddress& address, const Binning& binning,
                              unsigned threads) {
    const std::size_t parts = trace.part_count();
    const std::size_t step = parts_per_task(parts, team.size(), threads);
    ShareMerger merger(trace, binning);
    Task task{address, trace.info().source, fingerprint_of(trace), binning, threads, {}};
    const auto next = [&]() -> std::optional<std::string> {
        const std::size_t first = task.share.first + task.share.count;
        if (first == parts) {
            return std::nullopt;
        }
        task.share = {first, std::min(step, parts - first), merger.doublings()};
        archive::Writer writer;
        writer(task);
        return std::move(writer.bytes);
    };
    const auto work = [&](std::string_view bytes) {
        return sum_up_share(trace, task_from(bytes).share, binning, threads);
    };
    // Tasks are long, so one that waits at a busy rank costs more than the time to fetch it.
    constexpr std::size_t depth = 1;
    team.lead(next, work, [&](std::string_view partial) { merger.add(partial); }, depth);
    return merger.build(threads);
}

void serve_aggregation(mpi::Team& team) {
    std::shared_ptr<const Trace> trace;
    team.serve([&](std::string_view bytes) {
        const Task task = task_from(bytes);
        if (trace == nullptr) {
            trace = open_leaders_trace(task);
        }
        return sum_up_share(*trace, task.share, task.binning, task.threads);
    });
}

} // namespace iosage::explore
