#include "cli/snapshot_scoring.h"

#include <fmt/format.h>

#include "cli/output_option.h"
#include "cli/strategy_option.h"
#include "cli/terminal.h"
#include "workflow/report/snapshot_scores_report.h"
#include "workflow/scoring/labelled_snapshots.h"

namespace iosage::cli {
namespace {

void protect_files(const workflow::SnapshotTrial& trial, const std::string& save_answers, const std::string& report,
                   const Settings& settings) {
    std::vector<std::string> inputs = trial.answer_files;
    for (const std::string& path : trial.paths) {
        std::ranges::copy_if(workflow::snapshot_files(path), std::back_inserter(inputs), [&](const std::string& file) {
            return file == path || workflow::holds_labelled_snapshots(file);
        });
    }
    protect_inputs(report, inputs, settings);
    protect_inputs(save_answers, inputs, settings);
    if (!save_answers.empty() && is_same_place(save_answers, report.empty() ? "-" : report)) {
        throw usage_error("the answers and the report would go to the same place", "give each a file of its own");
    }
}

} // namespace

std::optional<workflow::SnapshotTrial> SnapshotOptions::trial(const std::vector<std::string>& data) const {
    if (paths.empty() && std::ranges::none_of(data, workflow::holds_labelled_snapshots)) {
        if (!answer_files.empty() || !save_answers.empty() || !strategies.empty() || !subsets.empty() ||
            skip_doubtful || without_optional) {
            throw usage_error("--answers, --save-answers, --strategy, --only, --skip-doubtful and --without-optional "
                              "concern labelled snapshots, and none are given",
                              "add --snapshots FILE");
        }
        return std::nullopt;
    }
    workflow::SnapshotTrial result;
    result.paths = paths;
    for (const std::string& path : data) {
        if (!workflow::holds_labelled_snapshots(path)) {
            throw usage_error(fmt::format("{} holds no labelled snapshots, and other inputs do", path),
                              "score runs and snapshots in separate commands");
        }
        result.paths.push_back(path);
    }
    for (const std::string& text : subsets) {
        const std::optional<workflow::Subset> subset = workflow::subset_named(text);
        if (!subset) {
            throw usage_error(fmt::format("--only cannot be \"{}\"", text), "use odd, even, or a range such as 1-50");
        }
        result.subsets.push_back(*subset);
    }
    for (const std::string& name : split_lists(strategies)) {
        if (const workflow::Strategy strategy = parse_strategy(name);
            std::ranges::find(result.strategies, strategy) == result.strategies.end()) {
            result.strategies.push_back(strategy);
        }
    }
    result.answer_files = answer_files;
    result.skip_doubtful = skip_doubtful;
    result.without_optional = without_optional;
    result.saves_answers = !save_answers.empty();
    return result;
}

void add_snapshot_options(Command& command, SnapshotOptions& options) {
    command.repeated("--snapshots", "PATH", options.paths,
                     "Score the rules for workflow stages on a file or folder of labelled snapshots");
    command.repeated("--strategy", "NAME,...", options.strategies,
                     "With --snapshots and --llm: classify_only, zero_shot (default), few_shot, chain_of_thought");
    command.repeated("--answers", "FILE", options.answer_files, "Also score these recorded answers to the snapshots");
    command.option("--save-answers", "FILE", output_to(options.save_answers),
                   "Record the rules' and the model's answers");
    command.repeated("--only", "SUBSET", options.subsets,
                     "The snapshots numbered odd, even, or in a range such as 1-50; several narrow it");
    command.flag("--skip-doubtful", options.skip_doubtful, "Leave out snapshots whose label contradicts their figures");
    command.flag("--without-optional", options.without_optional, "Hide the figures that only some snapshots have");
}

ExitStatus score_snapshots(workflow::SnapshotTrial trial, const std::string& save_answers, const ModelOptions& model,
                           const OutputOptions& output, const Settings& settings) {
    if (model.is_wanted()) {
        trial.model = model.request(settings);
        if (trial.strategies.empty()) {
            trial.strategies = {workflow::default_strategy};
        }
    } else if (!trial.strategies.empty()) {
        throw usage_error("--strategy concerns a language model, and none is asked",
                          "add --llm, which sends the snapshots to that model");
    }
    protect_files(trial, save_answers, output.path, settings);
    OutputFile out(output.path);
    std::optional<OutputFile> saved;
    if (trial.saves_answers) {
        saved.emplace(save_answers);
    }
    ProgressBar progress("call");
    const workflow::SnapshotEvaluation evaluation = workflow::evaluate_snapshots(
        trial, settings, [&](std::size_t done, std::size_t total) { progress.update(done, total); });
    progress.clear();
    if (saved) {
        for (const workflow::Answer& answer : evaluation.answers) {
            saved->write(workflow::answer_line(answer));
        }
        saved->commit();
    }
    out.write(render::render(evaluation, output.format(), style_for(out), workflow::write_snapshot_scores_page,
                             workflow::write_snapshot_scores_json));
    out.commit();
    return ExitStatus::done;
}

} // namespace iosage::cli
