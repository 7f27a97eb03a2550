#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/diagnose_run.h"

namespace iosage::cli {
namespace {

ExitStatus diagnose_main(DiagnoseOptions options) {
    options.advice.move_logs_to(options.input.paths);
    const Settings settings = resolve_settings(options.settings);
    formats::InputList inputs = options.input.resolve(settings);
    protect_inputs(options.output.path, inputs.paths, settings);
    protect_inputs(options.output.path, {options.store}, settings);
    options.advice.check(inputs.is_plural && !options.input.merge);
    if (options.output.format() == render::Format::html && inputs.paths.size() > 1 && !options.input.merge) {
        throw usage_error(fmt::format("an HTML report is for one job, and {} were given", inputs.paths.size()),
                          "name one, or join a job's processes with --merge");
    }
    return diagnose_inputs(options, settings, std::move(inputs));
}

} // namespace

Action declare_diagnose(Command& command) {
    const auto options = std::make_shared<DiagnoseOptions>();
    add_input_options(command, options->input, options->settings);
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::jsonl, render::Format::csv,
                        render::Format::markdown, render::Format::html});
    command.repeated("--fail-on", "WHAT,...", options->fail_on,
                     "Exit with status 3 on a finding: any, costly, storage, or a pattern's name");
    command.option("--store", "FILE", options->store, "Compare the job with its peers in this fleet store");
    add_advice_options(command, options->advice, options->settings);
    add_detector_options(command, options->settings, options->detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage job.darshan
  iosage job.darshan --job-files namelist.input job.slurm     name the lines to change
  iosage job.darshan --job-files . --patch fix.patch          then: patch -p1 < fix.patch
  iosage job.darshan --job-files . --llm                      also ask a language model
  iosage job.darshan -o report.html       one page with charts, to open or mail
  iosage --last
  iosage --job 3116902 --merge            a job that left one log per process
  iosage logs/ -o jobs.csv                a row for each log below a folder
  iosage job.darshan --fail-on costly     exit with 3 if something is worth changing
  darshan-parser job.darshan | iosage -)");
    return [options] { return diagnose_main(*options); };
}

} // namespace iosage::cli
