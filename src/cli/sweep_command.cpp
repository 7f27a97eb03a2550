#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/supervisor.h"
#include "train/sweep/sweeping.h"

namespace iosage::cli {
namespace {

struct SweepOptions {
    train::SweepRequest request;
    Settings settings;
    bool only_list = false;
};

void list_runs(const train::Plan& plan) {
    OutputFile out("-");
    for (const train::PlannedRun& run : plan.runs) {
        std::vector<std::string> shown;
        for (const auto& [pattern, is_shown] : run.labels) {
            if (is_shown) {
                shown.push_back(pattern);
            }
        }
        out.write(
            fmt::format("{}\t{}\t{}\n", run.name, shown.empty() ? "-" : join(shown, ","), printable(run.describe())));
    }
    out.commit();
}

void report(const train::SweepRequest& request, const train::SweepResult& result) {
    const std::size_t done = result.found + result.recorded;
    print_note(fmt::format("{} has {} of {}{}", request.folder, done, format_count(result.planned, "run"),
                           result.found > 0 ? fmt::format(", {} from before", result.found) : ""));
    if (result.over_budget > 0) {
        print_note(fmt::format("{} did not fit in {}; a larger --budget adds them", result.over_budget,
                               format_bytes(request.budget_bytes)));
    }
    if (done + result.over_budget < result.planned) {
        print_note("the same command goes on with the rest");
    } else if (done > 0) {
        print_note(
            fmt::format("next: iosage train default --data {} -o model.json", jobfiles::shell_quote(request.folder)));
    }
}

ExitStatus sweep_main(const SweepOptions& options) {
    const train::SweepRequest& request = options.request;
    const Settings settings = resolve_settings(options.settings);
    if (options.only_list) {
        list_runs(train::load_sweep_plan(request, settings));
        return ExitStatus::done;
    }
    if (request.folder.empty()) {
        throw usage_error("no folder for the runs was named", "add -o FOLDER, or see the runs with --list");
    }
    if (!request.recorder.preload.empty() && !request.recorder.with_darshan) {
        throw usage_error("--preload names Darshan's library", "add --darshan");
    }
    ProgressBar progress("run");
    const train::SweepResult result =
        train::run_sweep(request, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    std::ranges::for_each(result.errors, print_error);
    report(request, result);
    if (result.interruption) {
        return static_cast<ExitStatus>(launch::pass_on(*result.interruption));
    }
    return result.errors.empty() && result.found + result.recorded > 0 ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_sweep(Command& command) {
    const auto options = std::make_shared<SweepOptions>();
    train::SweepRequest& request = options->request;
    command.argument("PLAN", request.plan, "default (if left out), or a TOML file");
    command.option("-o,--output", "FOLDER", request.folder, "Keep the runs here; those that it has are not repeated");
    command.option("--scratch", "FOLDER", request.scratch, "Where the runs do their I/O (default: the output folder)");
    command.size("--budget", request.budget_bytes, "The most disk space to use at any time (default: 4G)");
    command.integer("--repeats", request.repeats, 1, 10'000, "Runs of each workload, instead of the plan's");
    command.option("--launcher", "COMMAND", request.recorder.launcher, "Such as 'srun -n {ranks}' (default: mpiexec)");
    command.flag("--darshan", request.recorder.with_darshan, "Record with the site's Darshan, and not with the tracer");
    command.option("--preload", "LIBRARY", request.recorder.preload, "Darshan's library, unless it is linked in");
    command.flag("--list", options->only_list, "Print the runs, and make none");
    add_knowledge_option(command, options->settings);
    command.examples(R"(  iosage sweep -o runs && iosage train default --data runs -o site.json
  iosage sweep -o runs --launcher 'srun -n {ranks}' --scratch $SCRATCH --darshan
  iosage sweep plan.toml --list)");
    return [options] { return sweep_main(*options); };
}

} // namespace iosage::cli
