#pragma once

#include "app/settings.h"
#include "base/error.h"
#include "workflow/analysis.h"
#include "workflow/model/opinion.h"
#include "workflow/observed/stage_names.h"

namespace iosage {

struct ModelRequest;

struct WorkflowRequest {
    std::vector<std::string> inputs;
    std::vector<workflow::StagePattern> stages;
    /// Null unless a language model is to be asked.
    const ModelRequest* model = nullptr;
    workflow::Strategy strategy = workflow::default_strategy;
};

struct WorkflowReport {
    workflow::Analysis analysis;
    /// By stage. Stages that take next to no time are not asked about.
    std::vector<std::optional<workflow::ModelOpinion>> opinions{};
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

/// The stages that deserve words, the most telling first.
std::vector<workflow::Index> stages_that_matter(const workflow::Analysis& analysis);

} // namespace iosage
