#include "workflow/workflow_diagnosis.h"

#include <filesystem>
#include <numeric>

#include "core/command_name.h"
#include "diagnose/diagnoser.h"
#include "workflow/observed/assembly.h"
#include "workflow/workflow_inputs.h"

namespace iosage::workflow {
namespace {

/// The one path, or the folder that holds them all.
std::string common_source(const std::vector<std::string>& paths) {
    std::string source = paths.at(0);
    for (const std::string& path : paths) {
        while (!source.empty() && path != source && !path.starts_with(source + '/')) {
            source.erase(source.rfind('/') == std::string::npos ? 0 : source.rfind('/'));
        }
    }
    return source.empty() ? "." : source;
}

std::string name_of_source(const std::string& source) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(source, ignored), ignored).stem();
}

class WorkflowDiagnoser {
public:
    WorkflowDiagnoser(const WorkflowRequest& request, const Settings& settings)
        : request_(request), knowledge_(settings.knowledge.value_or("")), rules_(knowledge_),
          site_(advise::load_site(settings)), threads_(settings.threads.value_or(0)),
          inputs_(sort_workflow_inputs(request.inputs)) {}

    WorkflowReports run() && {
        std::vector<ReadRun> runs = read_runs(inputs_);
        if (runs.size() > 1 && !inputs_.logs.paths.empty()) {
            throw usage_error("there are logs, and several workflow files that they could belong to",
                              "name one workflow file with its logs");
        }
        result_.errors = inputs_.errors;
        logs_ = read_workflow_logs(inputs_.logs, threads_, result_.errors);
        for (ReadRun& read : runs) {
            attempt(read.path,
                    [&] { return read.error ? throw Error(*read.error) : with_logs(std::move(read.workflow)); });
        }
        for (const std::vector<std::string>& files : inputs_.runs) {
            result_.files.insert(result_.files.end(), files.begin(), files.end());
        }
        if (inputs_.runs.empty() && !logs_.tasks.empty()) {
            attempt(inputs_.logs.paths[0], [&] { return of_logs(); });
        }
        if (!inputs_.snapshots.empty()) {
            attempt(inputs_.snapshots[0], [&] { return of_snapshots(); });
        }
        if (result_.reports.empty() && result_.errors.empty()) {
            result_.errors.emplace_back(ErrorKind::not_found, request_.inputs.at(0),
                                        "no command in it used a file or took any time",
                                        "check that it is the right trace");
        }
        for (const std::vector<std::string>* paths : {&inputs_.snapshots, &inputs_.logs.paths}) {
            result_.files.insert(result_.files.end(), paths->begin(), paths->end());
        }
        result_.is_plural = attempts_ > 1;
        return std::move(result_);
    }

private:
    void attempt(const std::string& path, const std::function<Analysis()>& analyse_one) {
        ++attempts_;
        try {
            result_.reports.push_back({analyse_one()});
        } catch (...) {
            result_.errors.push_back(formats::current_input_error(path));
            return;
        }
        if (request_.llm) {
            ask_llm({*request_.llm, knowledge_, site_.llm_urls}, result_.reports.back());
        }
    }

    Analysis with_logs(Workflow run) {
        if (run.tasks.empty()) {
            throw Error(ErrorKind::invalid, run.source, "it lists no task", "check that the run has started");
        }
        if (!logs_.tasks.empty()) {
            join_logs(run, std::move(logs_.tasks), logs_.engine_writes);
            if (run.engine == Engine::snakemake &&
                std::ranges::all_of(run.tasks, [](const Task& task) { return task.start.has_value(); })) {
                run.makespan = logs_.engine_seconds;
            }
            run.warnings.insert(run.warnings.end(), logs_.warnings.begin(), logs_.warnings.end());
        }
        if (!request_.stages.empty()) {
            run.warnings.emplace_back("--stage has no effect, as this file names its stages");
        }
        return analyse(std::move(run), site_, rules_);
    }

    Analysis of_logs() {
        Workflow run = assemble(std::move(logs_.tasks), request_.stages);
        const bool is_alone = inputs_.logs.paths.size() == 1;
        run.source = common_source(inputs_.logs.paths);
        run.name = is_alone ? name_command(logs_.command).program : name_of_source(run.source);
        run.engine = logs_.engine_writes.empty() ? Engine::other : Engine::snakemake;
        run.makespan = logs_.engine_seconds;
        run.stages_are_programs = true;
        run.format = is_alone ? "log or trace" : "logs or traces";
        run.warnings.insert(run.warnings.end(), logs_.warnings.begin(), logs_.warnings.end());
        return analyse(std::move(run), site_, rules_);
    }

    Analysis of_snapshots() {
        std::vector<StoredSnapshot> snapshots;
        for (const std::string& path : inputs_.snapshots) {
            const std::shared_ptr<const InputFile> file = inputs_.open(path);
            Buffer buffer;
            std::ranges::move(read_snapshots(inputs_.spooled.contains(path) ? file->range(0, file->size(), buffer)
                                                                            : std::string_view(read_file(path)),
                                             file->name()),
                              std::back_inserter(snapshots));
        }
        const std::string source = common_source(inputs_.snapshots);
        return analyse({.name = name_of_source(source), .source = source, .format = "stage snapshots"},
                       std::move(snapshots), rules_);
    }

    void ask_llm(const llm::LlmClient& client, WorkflowReport& report) const {
        const StagePrompt prompt(request_.strategy, knowledge_, rules_);
        report.llm_judgements.resize(report.analysis.stages.size());
        for (const Index stage : stages_that_matter(report.analysis)) {
            const LlmJudgement& reply = report.llm_judgements[stage].emplace(
                ask_for_judgement(client, prompt, report.analysis.stages[stage].snapshot, rules_));
            // The next would wait as long, to fail in the same way.
            if (reply.brought_no_reply()) {
                return;
            }
        }
    }

    const WorkflowRequest& request_;
    KnowledgeFiles knowledge_;
    Rules rules_;
    advise::Site site_;
    unsigned threads_;
    WorkflowInputs inputs_;
    TracedTasks logs_;
    WorkflowReports result_;
    std::size_t attempts_ = 0;
};

} // namespace

WorkflowReports diagnose_workflows(const WorkflowRequest& request, const Settings& settings) {
    return WorkflowDiagnoser(request, settings).run();
}

std::vector<Index> stages_that_matter(const Analysis& analysis) {
    constexpr std::size_t most = 5;
    std::vector<Index> stages(analysis.stages.size());
    std::iota(stages.begin(), stages.end(), 0);
    if (!analysis.is_one_run || !analysis.task_seconds) {
        return stages;
    }
    std::erase_if(stages, [&](Index stage) {
        return stage != analysis.stage_to_fix && stage != analysis.costliest_stage &&
               analysis.stages[stage].saving_seconds.value_or(0) <= least_gain * analysis.basis_seconds;
    });
    std::ranges::stable_sort(stages, std::greater(),
                             [&](Index stage) { return analysis.stages[stage].saving_seconds; });
    stages.resize(std::min(stages.size(), most));
    return stages;
}

} // namespace iosage::workflow
