#pragma once

#include <set>

#include "formats/inputs/inputs.h"
#include "workflow/observed/recorded_tasks.h"

namespace iosage::workflow {

/// What the paths given for a workflow turn out to be.
struct WorkflowInputs {
    /// The files of each run.
    std::vector<std::vector<std::string>> runs;
    std::vector<std::string> snapshots;
    /// Of all those.
    std::map<std::string, const formats::InputFormat*> format_of;
    /// Darshan logs and traces. Each run of the tracer in a folder is one.
    formats::InputList logs;
    /// Standard input and pipes, which can be read only once.
    std::map<std::string, std::shared_ptr<const InputFile>> spooled;
    /// The files that were found in a folder, and not named.
    std::set<std::string> found;
    std::vector<Error> errors;

    [[nodiscard]] std::shared_ptr<const InputFile> open(const std::string& path) const;
    [[nodiscard]] Workflow read(const std::vector<std::string>& run) const;
};

/// Looks through folders, and goes by content.
WorkflowInputs sort_workflow_inputs(const std::vector<std::string>& arguments);

struct ReadRun {
    std::string path;
    Workflow workflow{};
    std::optional<Error> error{};
};

/// Each of the inputs' `runs`. A Nextflow trace and a report of the same run count once.
std::vector<ReadRun> read_runs(const WorkflowInputs& inputs);

/// The tasks in Darshan logs and traces. One that cannot be read is added to `errors`.
TracedTasks read_workflow_logs(const formats::InputList& logs, unsigned threads, std::vector<Error>& errors);

} // namespace iosage::workflow
