
#include "cli/advice_options.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "workflow/report/snapshot_scores_report.h"
#include "workflow/scoring/labelled_snapshots.h"

namespace iosage::cli {
namespace {

struct EvaluateWorkflowOptions {
    workflow::SnapshotEvaluationRequest request;
    std::vector<std::string> strategies;
    std::vector<std::string> subsets;
    LlmFlags llm;
    OutputOptions output;
    Settings settings;
};

void protect_files(const workflow::SnapshotEvaluationRequest& request, const std::string& report,
                   const Settings& settings) {
    std::vector<std::string> inputs = request.answer_files;
    for (const std::string& path : request.paths) {
        std::ranges::copy_if(workflow::snapshot_files(path), std::back_inserter(inputs), [&](const std::string& file) {
            return file == path || workflow::holds_labelled_snapshots(file);
        });
    }
    protect_inputs(report, inputs, settings);
    protect_inputs(request.save_answers, inputs, settings);
    if (!request.save_answers.empty() && is_same_place(request.save_answers, report.empty() ? "-" : report)) {
        throw usage_error("the answers and the report would go to the same place", "give each a file of its own");
    }
}

ExitStatus evaluate_workflow_main(const EvaluateWorkflowOptions& options) {
    workflow::SnapshotEvaluationRequest request = options.request;
    if (request.paths.empty()) {
        throw usage_error("no labelled snapshots were named", "add --snapshots FILE");
    }
    std::ranges::transform(options.subsets, std::back_inserter(request.subsets), workflow::subset_named);
    for (const std::string& name : split_lists(options.strategies)) {
        if (const workflow::Strategy strategy = workflow::strategy_named(name);
            std::ranges::count(request.strategies, strategy) == 0) {
            request.strategies.push_back(strategy);
        }
    }
    const Settings settings = resolve_settings(options.settings);
    request.llm = options.llm.resolve(settings);
    if (!request.llm && !request.strategies.empty()) {
        throw usage_error("--strategy concerns a language model, and none is asked",
                          "add --llm, which sends the snapshots to that model");
    }
    protect_files(request, options.output.path, settings);
    OutputFile out(options.output.path);
    std::optional<OutputFile> saved;
    if (!request.save_answers.empty()) {
        saved.emplace(request.save_answers);
    }
    ProgressBar progress("call");
    const workflow::SnapshotEvaluation evaluation = workflow::evaluate_snapshots(
        request, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    if (saved) {
        for (const workflow::Answer& answer : evaluation.answers) {
            saved->write(workflow::answer_line(answer));
        }
        saved->commit();
    }
    out.write(render::render(evaluation, options.output.format(), style_for(out), workflow::write_snapshot_scores_page,
                             workflow::write_snapshot_scores_json));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_evaluate_workflow(Command& command) {
    const auto options = std::make_shared<EvaluateWorkflowOptions>();
    workflow::SnapshotEvaluationRequest& request = options->request;
    command.repeated("--snapshots,--data", "PATH", request.paths, "A file or folder of labelled stage snapshots");
    command.repeated("--only", "SUBSET", options->subsets,
                     "The snapshots numbered odd, even, or in a range such as 1-50; several narrow it");
    command.flag("--skip-doubtful", request.skip_doubtful, "Leave out snapshots whose label contradicts their figures");
    command.flag("--without-optional", request.without_optional, "Hide the figures that occur with few of the labels");
    command.repeated("--answers", "FILE", request.answer_files, "Also score these recorded answers to the snapshots");
    command.option("--save-answers", "FILE", output_to(request.save_answers),
                   "Record the rules' and the model's answers");
    add_llm_options(command, options->llm, options->settings);
    command.repeated("--strategy", "NAME,...", options->strategies,
                     "With --llm: classify_only, zero_shot (default), few_shot, chain_of_thought");
    add_site_option(command, options->settings);
    add_output_options(command, options->output);
    add_knowledge_option(command, options->settings);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage evaluate workflow --snapshots examples/workflows/snapshots.jsonl    the rules
  iosage evaluate workflow --snapshots stages.jsonl --llm --strategy zero_shot,few_shot)");
    return [options] { return evaluate_workflow_main(*options); };
}

} // namespace iosage::cli
