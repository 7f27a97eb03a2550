#include <cmath>
#include <map>
#include <set>

#include "formats/workflow/readers.h"
#include "workflow/observed/assembly.h"

namespace iosage::workflow {
namespace {

/// The task whose benchmark a path is. Its id is the end of that path.
std::optional<Index> task_of_benchmark(const std::map<std::string_view, Index>& ids, std::string_view path) {
    path = without_extensions(path);
    for (std::size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
        if (const auto found = ids.find(path.substr(slash + 1)); found != ids.end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

} // namespace

std::map<JobKey, Index> match_benchmarked_jobs(const Workflow& workflow, std::span<const ObservedTask> traced,
                                               std::span<const FileAccess> engine_writes) {
    // A busy file system may take this long to make the benchmark's folder and file.
    constexpr double longest_delay = 5;
    std::map<std::string_view, Index> ids;
    for (Index task = 0; task < workflow.tasks.size() && !engine_writes.empty(); ++task) {
        ids.emplace(workflow.tasks[task].id, task);
    }
    std::set<JobKey> jobs;
    for (const ObservedTask& observed : traced) {
        if (!observed.job.is_empty()) {
            jobs.insert(key_of_job(observed));
        }
    }
    std::vector<std::tuple<double, Index, JobKey>> pairs;
    for (const FileAccess& write : engine_writes) {
        const std::optional<Index> task = task_of_benchmark(ids, write.path);
        if (!task) {
            continue;
        }
        const double runtime = workflow.tasks[*task].runtime.value_or(0);
        const double written = write.writing.last;
        for (auto job = jobs.lower_bound({written - longest_delay, 0}); job != jobs.end() && job->first <= written;
             ++job) {
            // Snakemake's own clock also runs while it starts the shell and waits for it.
            if (const double error = std::abs(job->first - job->second - runtime); error < 0.5 + 0.05 * runtime) {
                pairs.emplace_back(error + written - job->first, *task, *job);
            }
        }
    }
    std::ranges::sort(pairs);
    std::map<JobKey, Index> matches;
    std::set<Index> taken;
    for (const auto& [misfit, task, job] : pairs) {
        if (!matches.contains(job) && taken.insert(task).second) {
            matches.emplace(job, task);
        }
    }
    return matches;
}

} // namespace iosage::workflow
