#include <fmt/format.h>

#include "base/files.h"
#include "base/input_guard.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "fleet/report/fleet_report.h"
#include "fleet/scan/fleet_scan.h"

namespace iosage::cli {
namespace {

struct FleetScanOptions {
    fleet::ScanRequest request;
    bool is_shard = false;
    OutputOptions output;
    Settings settings;
    advise::DetectorKind detector = advise::DetectorKind::model;
};

fleet::Shard parse_shard(const std::string& text) {
    const std::vector<std::string_view> parts = split(text, '/');
    const std::uint64_t count = parts.size() == 2 ? parse_unsigned(parts[1]).value_or(0) : 0;
    const std::uint64_t index = parse_unsigned(parts[0]).value_or(UINT64_MAX);
    if (count == 0 || index > count) {
        throw bad_value("--shard", text, "use I/N, with I from 0 to N-1 or from 1 to N");
    }
    // N/N is 0/N, so that either way of numbering an array covers all logs.
    return {index % count, count};
}

ExitStatus fleet_scan_main(FleetScanOptions options) {
    fleet::ScanRequest& request = options.request;
    if (request.paths.empty() || request.store.empty()) {
        throw usage_error(request.paths.empty() ? "no logs were named" : "no store was named",
                          "write: iosage fleet scan FOLDER --store fleet.db");
    }
    const Settings settings = resolve_settings(options.settings);
    const diagnose::Diagnoser diagnoser(settings, options.detector);
    const auto team = options.is_shard ? nullptr : mpi::Team::join(request.store + '\n' + join(request.paths, "\n"));
    request.threads = settings.threads.value_or(0);
    request.threads = team && request.threads == 0 ? mpi::threads_per_rank() : request.threads;
    if (team && !team->is_leader()) {
        fleet::help_scan(diagnoser, request.threads, *team);
        return ExitStatus::done;
    }
    protect_inputs(options.output.path, request.paths, settings);
    if (is_same_place(options.output.path, request.store)) {
        throw usage_error(fmt::format("writing to {} would destroy a store", options.output.path),
                          "-o is for the summary; leave it out");
    }
    check_writable(options.output.path);
    ProgressBar progress("log");
    request.on_progress = [&](std::size_t logs) { progress.update(logs); };
    request.on_bad_log = [&, shown = 0](const Error& error) mutable {
        constexpr int most_shown = 5;
        if (++shown <= most_shown) {
            progress.clear();
            print_error(error);
        }
    };
    const Stopwatch clock;
    fleet::ScanSummary summary{request.store, diagnoser.model_id(), team ? team->size() : 1};
    try {
        summary.counts = fleet::scan_fleet(request, diagnoser, team.get());
    } catch (const Interrupted&) {
        progress.clear();
        print_note("stopped; what was scanned is saved, and the same command goes on");
        throw;
    }
    progress.clear();
    summary.seconds = clock.seconds();
    if (summary.counts.logs() + summary.counts.unchanged_archives == 0 && !options.is_shard) {
        throw Error(ErrorKind::not_found, join(request.paths, ", "), "no Darshan logs were found there",
                    "check the path");
    }
    options.output.write(summary, fleet::render_scan);
    return summary.counts.bad + summary.counts.damaged > 0 ? ExitStatus::failed : ExitStatus::done;
}

} // namespace

Action declare_fleet_scan(Command& command) {
    const auto options = std::make_shared<FleetScanOptions>();
    const auto set_shard = [&own = *options](const std::string& text) {
        own.request.shard = parse_shard(text);
        own.is_shard = true;
    };
    command.arguments("PATH", options->request.paths,
                      "Folders, logs, tar or zip archives, lists of paths (- for standard input), or tables of jobs");
    command.option("--store", "FILE", options->request.store, "The SQLite file to add to; it is made if need be");
    command.option("--shard", "I/N", set_shard, "Scan only this Nth of the logs, into a store of its own");
    add_output_options(command, options->output, {render::Format::text, render::Format::json});
    add_detector_options(command, options->settings, options->detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage fleet scan /logs/darshan --store fleet.db            again later: only what is new
  srun -n 32 iosage fleet scan /logs/darshan --store fleet.db
  iosage fleet scan 2025.tar.gz --shard $SLURM_ARRAY_TASK_ID/8 --store part$SLURM_ARRAY_TASK_ID.db

The exit status is 1 if a log could not be read; all others are in the store even so.)");
    return [options] { return fleet_scan_main(*options); };
}

} // namespace iosage::cli
