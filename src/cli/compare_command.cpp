#include "base/files.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "diagnose/compare/comparison.h"

namespace iosage::cli {
namespace {

struct CompareOptions {
    std::vector<std::string> inputs;
    OutputOptions output;
    Settings settings;
    advise::DetectorKind detector = advise::DetectorKind::model;
};

ExitStatus compare_main(const CompareOptions& options) {
    if (options.inputs.size() != 2) {
        throw usage_error("compare takes two runs", "name the log or trace from before a change, then one from after");
    }
    const Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, options.inputs, settings);
    check_writable(options.output.path);
    const diagnose::Comparison comparison =
        diagnose::compare_inputs(options.inputs[0], options.inputs[1], diagnose::Diagnoser(settings, options.detector),
                                 settings.threads.value_or(0));
    options.output.write(comparison, diagnose::render_comparison);
    return ExitStatus::done;
}

} // namespace

Action declare_compare(Command& command) {
    const auto options = std::make_shared<CompareOptions>();
    command.arguments("RUNS", options->inputs, "BEFORE and AFTER: each a log, a trace, or a folder with one job's");
    add_output_options(command, options->output);
    add_detector_options(command, options->settings, options->detector);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage compare before.darshan after.darshan
  iosage compare traces/run1 traces/run2 --format json)");
    return [options] { return compare_main(*options); };
}

} // namespace iosage::cli
