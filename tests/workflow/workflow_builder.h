#pragma once

#include "common/checks.h"
#include "workflow/analysis.h"

namespace iosage::testing {

inline const workflow::Rules& workflow_rules() {
    static const workflow::Rules rules{KnowledgeFiles()};
    return rules;
}

/// Builds a workflow by the names of its stages and files.
class WorkflowBuilder {
public:
    workflow::Workflow run{.name = "test", .source = "test.json", .has_dependencies = true};

    workflow::Task& add(const std::string& stage, double runtime, std::vector<workflow::Index> parents = {}) {
        auto known = std::ranges::find(run.stages, stage);
        if (known == run.stages.end()) {
            known = run.stages.insert(known, stage);
        }
        run.tasks.push_back({.id = stage + std::to_string(run.tasks.size()),
                             .stage = static_cast<workflow::Index>(known - run.stages.begin()),
                             .runtime = runtime,
                             .parents = std::move(parents)});
        return run.tasks.back();
    }
    workflow::Index file(const std::string& name, double bytes) {
        run.files.push_back({name, bytes});
        return static_cast<workflow::Index>(run.files.size() - 1);
    }
    [[nodiscard]] workflow::Analysis analysed(const advise::Site& site = {}) const {
        return workflow::analyse(run, site, workflow_rules());
    }
};

inline std::vector<std::string> kinds_in(const workflow::Analysis& analysis) {
    std::vector<std::string> kinds;
    std::ranges::transform(analysis.findings, std::back_inserter(kinds), &workflow::WorkflowFinding::kind);
    return kinds;
}

} // namespace iosage::testing
