#include "app/diagnose/comparing.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "report/validate/comparison_report.h"

namespace iosage::cli {
namespace {

struct Options {
    std::vector<std::string> inputs;
    OutputOptions output;
    Settings settings;
    DetectorKind detector = DetectorKind::model;
};

ExitStatus run(const Options& options) {
    if (options.inputs.size() != 2) {
        throw usage_error("compare takes two runs", "name the log or trace from before a change, then one from after");
    }
    const Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, options.inputs, settings);
    check_writable(options.output.path);
    const Comparison comparison = compare_inputs(options.inputs[0], options.inputs[1],
                                                 Diagnoser(settings, options.detector), settings.threads.value_or(0));
    OutputFile out(options.output.path);
    out.write(render_comparison(comparison, options.output.format(), style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_compare(Command& command) {
    const auto options = std::make_shared<Options>();
    command.arguments("RUNS", options->inputs, "BEFORE and AFTER: each a log, a trace, or a folder with one job's");
    add_output_options(command, options->output, {Format::text, Format::json, Format::markdown});
    add_detector_options(command, options->settings, options->detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage compare before.darshan after.darshan
  iosage compare traces/run1 traces/run2 --format json)");
    return [options] { return run(*options); };
}

} // namespace iosage::cli
