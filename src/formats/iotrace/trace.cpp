#include "formats/iotrace/trace.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "formats/iotrace/lane_reader.h"
#include "formats/iotrace/layouts.h"
#include "formats/iotrace/process_numbers.h"
#include "formats/iotrace/run_notes.h"
#include "formats/iotrace/stack_reader.h"

namespace iosage::iotrace {
namespace {

Nanoseconds start_of(const NodeIndex& node) {
    return node.first_time + node.clock;
}

class OwnTrace final : public Trace {
public:
    OwnTrace(const std::vector<formats::LazyFile>& files, std::string source) {
        for (const formats::LazyFile& file : files) {
            nodes_.push_back(index_node(*file.open()));
            files_.emplace(file.path, file);
        }
        info_.source = std::move(source);
        info_.format = "IOSage trace";
        keep_newest_run();
        align_clocks(nodes_, info_);
        leave_out_queue(nodes_);
        std::ranges::stable_sort(nodes_, {}, start_of);
        describe_samples();
        numbering_ = number_processes(nodes_);
        info_.job.processes = numbering_.count;
        info_.ranks_are_comparable = (numbering_.is_by_rank || numbering_.count == 1) && numbering_.missing == 0;
        if (numbering_.missing > 0) {
            info_.is_incomplete = true;
            info_.warnings.push_back(fmt::format(
                "{} of the {} ranks left no trace, so the figures are lower bounds; every node must be able to write "
                "to the trace's folder (--trace-dir), and must get LD_PRELOAD and IOSAGE_TRACE",
                format_count(numbering_.missing), format_count(numbering_.count)));
        }
        describe_run();
        info_.layouts = layouts_in(nodes_);
        explain_notes(nodes_, info_);
    }

    [[nodiscard]] std::size_t part_count() const override { return numbering_.processes.size(); }
    [[nodiscard]] std::vector<std::string> files() const override {
        std::vector<std::string> paths(nodes_.size());
        std::transform(nodes_.begin(), nodes_.end(), paths.begin(), [](const NodeIndex& node) { return node.path; });
        return paths;
    }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const NumberedProcess& numbered = numbering_.processes.at(part);
        const NodeIndex& node = nodes_[numbered.node];
        const ProcessIndex& process = *numbered.process;
        PartReport report{.name = fmt::format("process {} on {}", process.id, node.node)};
        SampleFiles sampled(process.samples, origin_ - node.clock, catalogue);
        const EventSink both = [&](std::span<const Event> batch) {
            sampled.see(batch);
            sink(batch);
        };
        EventBatcher events(process.samples.empty() ? sink : both);
        LaneTarget target{catalogue, enter(numbered, catalogue), origin_ - node.clock, events, report.stacks};
        read_pieces(*files_.at(node.path).open(), process, target);
        events.flush();
        report.samples = sampled.finish({numbered.number, process.id, process.script_command});
        report.is_cut_short = !process.has_ended || target.is_damaged;
        if (target.lost_calls > 0) {
            report.warnings.push_back(fmt::format("{} of {} could not be saved, for lack of memory or descriptors",
                                                  format_count(target.lost_calls, "call"), report.name));
        }
        return report;
    }

    [[nodiscard]] std::vector<ProcessLifetime> processes() const override { return lifetimes_of(nodes_, origin_); }

private:
    std::uint32_t enter(const NumberedProcess& numbered, Catalogue& catalogue) const {
        const std::uint32_t number = catalogue.add_process(nodes_[numbered.node].node, numbered.process->id);
        catalogue.set_application(
            number, numbered.process->programs.empty() ? "" : base_name(numbered.process->programs.back()));
        catalogue.set_effective_rank(number, numbered.number);
        if (numbered.is_rank) {
            catalogue.set_rank(number, numbered.number);
        }
        return number;
    }

    static void read_pieces(const InputFile& file, const ProcessIndex& process, LaneTarget& target) {
        std::map<std::uint64_t, LaneReader> lanes;
        Buffer buffer;
        for (const Piece& piece : process.pieces) {
            const std::string program = process.programs.empty() ? "" : process.programs[piece.program];
            LaneReader& lane = lanes.try_emplace(piece.lane, target, program).first->second;
            lane.read(file.range(piece.offset, piece.length, buffer), piece.position);
        }
    }

    void describe_samples() {
        SampledRun run;
        run.is_whole = true;
        const auto is_obstacle = [](const Fields& note) {
            return is_among(text_in(note, "kind"), "no_samples no_stacks");
        };
        for (NodeIndex& node : nodes_) {
            if (!node.stacks.empty()) {
                read_stacks(*files_.at(node.path).open(), node, run);
            }
            run.is_whole = run.is_whole && !node.stacks.empty() && std::ranges::none_of(node.notes, is_obstacle);
            run.lacks_python = run.lacks_python || std::ranges::any_of(node.notes, [](const Fields& note) {
                                   return is_among(text_in(note, "kind"), "no_memory python");
                               });
        }
        add_commands(nodes_, run);
        add_notes(nodes_, run);
        info_.sampled_run = std::make_shared<const SampledRun>(std::move(run));
    }

    void keep_newest_run() {
        const std::size_t empty =
            std::erase_if(nodes_, [](const NodeIndex& node) { return node.first_time == INT64_MAX; });
        if (nodes_.empty()) {
            throw Error(ErrorKind::truncated, info_.source, "the trace is empty, or damaged from its start",
                        "copy it again, or record it again");
        }
        if (empty > 0) {
            info_.warnings.push_back(fmt::format("nothing can be read in {} of the nodes' files", empty));
            info_.is_incomplete = true;
        }
        std::ranges::stable_sort(nodes_, {}, start_of);
        const std::string newest(run_of(nodes_.back().path));
        if (std::erase_if(nodes_, [&](const NodeIndex& node) { return run_of(node.path) != newest; }) > 0) {
            info_.warnings.push_back(
                fmt::format("this is {}, the newest of the runs there; for another, name its .iotrace files", newest));
        }
    }

    void describe_run() {
        origin_ = start_of(nodes_.front());
        Nanoseconds runtime = 0;
        for (const NodeIndex& node : nodes_) {
            const double end = static_cast<double>(node.last_time + node.clock) - static_cast<double>(origin_);
            runtime = std::max(
                runtime, static_cast<Nanoseconds>(std::clamp(end, 0.0, static_cast<double>(limits::longest_time))));
            for (const Fields& run : node.runs) {
                info_.job.id = info_.job.id ? info_.job.id : number_in(run, "job");
                info_.job.command = info_.job.command.empty() ? text_in(run, "command") : info_.job.command;
                info_.job.home = info_.job.home.empty() ? text_in(run, "home") : info_.job.home;
                if (const std::string mounts = text_in(run, "mounts"); !mounts.empty()) {
                    info_.job.mounts = MountTable(mounts);
                }
            }
        }
        info_.job.command = main_command(nodes_, numbering_, info_.job.command);
        info_.job.exit_status = exit_status_of(nodes_);
        info_.origin = origin_;
        info_.job.start_time = to_seconds(origin_);
        info_.job.runtime_seconds = to_seconds(runtime);
        info_.resources = resource_use(nodes_, origin_, runtime);
    }

    std::vector<NodeIndex> nodes_;
    std::map<std::string, formats::LazyFile> files_;
    ProcessNumbering numbering_;
    Nanoseconds origin_ = 0;
};

} // namespace

std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source) {
    return std::make_unique<OwnTrace>(files, std::move(source));
}

std::optional<TraceLoad> load_of(const std::vector<std::string>& files) {
    std::optional<TraceLoad> most;
    for (const std::string& path : files) {
        const InputFile file = InputFile::open(path);
        std::int64_t calls = 0;
        for (const Fields& note : index_node(file).notes) {
            add_up(calls, text_in(note, "kind") == "load" ? number_in(note, "calls").value_or(0) : 0);
        }
        if (calls > 0) {
            const TraceLoad before = most.value_or(TraceLoad());
            most = {std::max(before.calls, calls), std::max(before.bytes, file.size())};
        }
    }
    return most;
}

} // namespace iosage::iotrace
