#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.h"
#include "cli/diagnose_run.h"
#include "cli/run_outputs.h"
#include "cli/terminal.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/supervisor.h"
#include "trace/launch/traced_run.h"

namespace iosage::cli {
namespace {

struct RunOptions {
    launch::RunRequest request;
    bool no_stacks = false;
    DiagnoseOptions diagnose;
};

/// As shells have them.
constexpr int cannot_run = 126;
constexpr int not_found = 127;

void report(const RunOptions& options, const Settings& settings, RunOutputs& outputs, const launch::RunResult& result) {
    const std::string folder = jobfiles::shell_quote(result.folder);
    if (result.obstacle) {
        print_error(*result.obstacle);
        print_note("note: the command ran untraced; name another folder with --trace-dir");
    } else if (!result.files.empty()) {
        formats::InputList inputs{{result.folder}, {}, false, {{result.folder, result.files}}};
        outputs.avoid_files_of(inputs);
        diagnose_inputs(options.diagnose, settings, std::move(inputs));
        print_note("");
        print_note(fmt::format("The trace is kept. For more: iosage explore {}", folder));
    } else if (result.rank == 0) {
        print_note(fmt::format("note: the last rank to finish prints the diagnosis; so does: iosage {}", folder));
    }
}

ExitStatus run_main(RunOptions options) {
    if (options.request.launch.words.empty()) {
        throw usage_error("no command was given", "write it after two dashes: iosage run -- ./program arguments");
    }
    options.request.samples_stacks = !options.no_stacks;
    std::string& output = options.diagnose.output.path;
    if (output.empty()) {
        output = ::fcntl(STDERR_FILENO, F_GETFD) < 0 ? "/dev/null" : "/dev/stderr";
    }
    const Settings settings = resolve_settings(options.diagnose.settings);
    RunOutputs outputs(options.diagnose, options.request.launch.words);
    check_options(options.diagnose, settings);
    launch::RunResult result;
    try {
        result = launch::run_traced(options.request);
    } catch (const Error& error) {
        print_error(error);
        return static_cast<ExitStatus>(error.kind() == ErrorKind::not_found ? not_found : cannot_run);
    }
    // The exit status must be the command's even if nobody reads the report.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    try {
        report(options, settings, outputs, result);
    } catch (...) {
        print_error(formats::current_input_error(result.folder));
    }
    return static_cast<ExitStatus>(launch::pass_on(result.termination));
}

} // namespace

Action declare_run(Command& command) {
    const auto options = std::make_shared<RunOptions>();
    DiagnoseOptions& diagnose = options->diagnose;
    command.program(options->request.launch.words);
    command.option("--trace-dir", "FOLDER", options->request.folder,
                   "Keep the trace here, where all nodes can write (default: below ~/.cache/iosage/traces)");
    command.flag("--no-stacks", options->no_stacks, "Do not sample call stacks");
    add_output_options(command, diagnose.output,
                       {render::Format::text, render::Format::json, render::Format::markdown, render::Format::html},
                       "standard error");
    add_advice_options(command, diagnose.advice, diagnose.settings);
    add_detector_options(command, diagnose.settings, diagnose.detector);
    add_threads_option(command, diagnose.settings);
    command.examples(R"(  iosage run -- ./simulation input.txt
  iosage run -- mpirun -n 64 ./simulation               around the launcher
  srun iosage run --trace-dir $SCRATCH/t -- ./simulation   or inside it
  iosage run -o report.html -- python train.py

The exit status is the command's.)");
    return [options] { return run_main(*options); };
}

} // namespace iosage::cli
