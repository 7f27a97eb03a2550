#pragma once

#include "base/error.h"
#include "core/settings.h"
#include "workflow/analysis.h"
#include "workflow/llm/llm_judgement.h"
#include "workflow/observed/stage_names.h"

namespace iosage::workflow {

struct WorkflowRequest {
    std::vector<std::string> inputs;
    std::vector<StagePattern> stages;
    /// Empty unless a language model is to be asked.
    std::optional<llm::LlmOptions> llm;
    Strategy strategy = default_strategy;
};

struct WorkflowReport {
    Analysis analysis;
    /// By stage. Stages that take next to no time are not asked about.
    std::vector<std::optional<LlmJudgement>> llm_judgements{};
};

struct WorkflowReports {
    std::vector<WorkflowReport> reports;
    /// The inputs hold several runs, whether or not all could be read.
    bool is_plural = false;
    /// Every file that was read.
    std::vector<std::string> files;
    std::vector<Error> errors;
};

/// One report for each run among the inputs. Logs and traces are joined to the one workflow file, if there is one.
WorkflowReports diagnose_workflows(const WorkflowRequest& request, const Settings& settings);

/// The stages that a language model is asked about, the most telling first.
std::vector<Index> stages_that_matter(const Analysis& analysis);

} // namespace iosage::workflow
