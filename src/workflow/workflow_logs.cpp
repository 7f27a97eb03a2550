#include "workflow/workflow_logs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/units.h"
#include "detect/file_use.h"
#include "workflow/observed/logged_task.h"

namespace iosage::workflow {
namespace {

TracedTasks read_log(const formats::Source& source, bool is_alone, unsigned threads) {
    if (source.trace() != nullptr) {
        return tasks_of_trace(*source.trace(), is_alone, is_alone ? threads : 1);
    }
    const Profile profile = source.read_profile(diagnosed_modules);
    TracedTasks read{{task_of_log(profile)}, profile.job.command, profile.warnings};
    if (profile.resolution == Resolution::totals) {
        read.warnings.emplace_back("totals name no files, so the job has no place in the graph");
    }
    return read;
}

} // namespace

TracedTasks read_workflow_logs(const formats::InputList& logs, unsigned threads, std::vector<Error>& errors) {
    constexpr std::size_t most_warnings = 5;
    TracedTasks all;
    std::size_t warnings = 0;
    run_in_order(logs.paths.size(), threads, [&](std::size_t index) -> Completion {
        try {
            const auto read =
                std::make_shared<TracedTasks>(read_log(logs.open(index), logs.paths.size() == 1, threads));
            return [&, read, index] {
                std::ranges::move(read->tasks, std::back_inserter(all.tasks));
                all.command = read->command;
                for (const std::string& warning : read->warnings) {
                    if (++warnings <= most_warnings) {
                        all.warnings.push_back(
                            logs.paths.size() == 1 ? warning : fmt::format("{}: {}", logs.paths[index], warning));
                    }
                }
            };
        } catch (...) {
            const Error error = formats::current_input_error(logs.paths[index]);
            using formats::Content;
            const Error unknown(error.kind(), error.subject(), "this is no workflow file, log or trace",
                                fmt::format("name {}, or Darshan logs or traces",
                                            formats::names_of({Content::workflow, Content::snapshots})));
            return [&errors, shown = error.kind() == ErrorKind::foreign ? unknown : error] { errors.push_back(shown); };
        }
    });
    if (warnings > most_warnings) {
        all.warnings.push_back(
            fmt::format("the logs have {} more notes, which iosage diagnose shows", warnings - most_warnings));
    }
    if (!errors.empty() && !all.tasks.empty()) {
        all.warnings.push_back(format_count(errors.size(), "input") + " could not be read, so tasks may be missing");
    }
    return all;
}

} // namespace iosage::workflow
