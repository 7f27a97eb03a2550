#include <fmt/format.h>

#include "cli/advice_options.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "workflow/report/report.h"

namespace iosage::cli {
namespace {

struct WorkflowOptions {
    workflow::WorkflowRequest request;
    std::vector<std::string> stages;
    OutputOptions output;
    Settings settings;
    LlmFlags llm;
    std::optional<workflow::Strategy> strategy;
};

workflow::StagePattern stage_pattern(const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos || sign + 1 == text.size()) {
        throw bad_value("--stage", text, "write it as in: --stage 'align=bwa mem *'");
    }
    return {text.substr(0, sign), text.substr(sign + 1)};
}

/// The rules' verdict stands whatever becomes of the model's.
void print_llm_failures(const workflow::WorkflowReports& reports) {
    for (const workflow::WorkflowReport& report : reports.reports) {
        for (const std::optional<workflow::LlmJudgement>& reply : report.llm_judgements) {
            if (reply && reply->brought_no_reply()) {
                print_warning("the language model", fmt::format("{}; {}", reply->cause, reply->help));
                return;
            }
        }
    }
}

ExitStatus workflow_main(const WorkflowOptions& options) {
    workflow::WorkflowRequest request = options.request;
    if (request.inputs.empty()) {
        throw usage_error("there is no input",
                          "name a workflow's file, its benchmarks, or the folder of its logs or trace");
    }
    std::ranges::transform(options.stages, std::back_inserter(request.stages), stage_pattern);
    const Settings settings = resolve_settings(options.settings);
    protect_inputs(options.output.path, request.inputs, settings);
    request.llm = options.llm.resolve(settings);
    if (options.strategy && !request.llm) {
        throw usage_error("--strategy has no effect without --llm", "add --llm, or leave it out for the rules");
    }
    request.strategy = options.strategy.value_or(request.strategy);

    OutputFile out(options.output.path);
    const workflow::WorkflowReports reports = workflow::diagnose_workflows(request, settings);
    protect_inputs(options.output.path, reports.files, settings);
    std::ranges::for_each(reports.errors, print_error);
    print_llm_failures(reports);
    // A table has no place for them, such as the reason for its empty start times.
    if (options.output.format() == render::Format::csv) {
        for (const workflow::WorkflowReport& report : reports.reports) {
            print_warnings(report.analysis.workflow.source, report.analysis.workflow.warnings);
        }
    }
    if (options.output.format() == render::Format::html && reports.reports.size() > 1) {
        throw usage_error(fmt::format("a page shows one run, and the inputs hold {}", reports.reports.size()),
                          "name one, or use another --format");
    }
    if (!reports.reports.empty()) {
        out.write(workflow::render_workflows(reports, options.output.format(), style_for(out)));
        out.commit();
    }
    return reports.errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_workflow(Command& command) {
    const auto options = std::make_shared<WorkflowOptions>();
    command.arguments(
        "INPUT", options->request.inputs,
        "WfFormat JSON, a Nextflow trace or report, Snakemake benchmarks, snapshots, logs, traces, or folders");
    command.repeated("--stage", "NAME=PATTERN", options->stages,
                     "In logs and traces, the commands that match are this stage");
    add_site_option(command, options->settings);
    add_output_options(command, options->output,
                       {render::Format::text, render::Format::json, render::Format::markdown, render::Format::html,
                        render::Format::csv, render::Format::jsonl});
    add_llm_options(command, options->llm, options->settings);
    command.option(
        "--strategy", "NAME",
        [&strategy = options->strategy](const std::string& name) { strategy = workflow::strategy_named(name); },
        "With --llm: classify_only, zero_shot (default), few_shot or chain_of_thought");
    add_knowledge_option(command, options->settings);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage workflow trace.txt                     a Nextflow trace
  iosage workflow execution_report.html         Nextflow's report, which holds more
  iosage workflow benchmarks/ -o report.html    Snakemake's benchmark files
  iosage workflow run.json logs/ --site site.toml
  iosage run --trace-dir traces -- sh pipeline.sh && iosage workflow traces)");
    return [options] { return workflow_main(*options); };
}

} // namespace iosage::cli
