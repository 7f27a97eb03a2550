#include "formats/workflow/nextflow_rows.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/hash.h"
#include "base/text.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {
namespace {

/// Sorts by a number that is at hand, and looks at the rows themselves only where that is equal.
template <class Key, class Less> std::vector<Index> sorted(std::vector<Index> rows, Key key, Less less) {
    std::vector<std::pair<decltype(key(0)), Index>> keyed;
    keyed.reserve(rows.size());
    for (const Index row : rows) {
        keyed.emplace_back(key(row), row);
    }
    std::sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
        return a.first == b.first ? less(a.second, b.second) : a.first < b.first;
    });
    std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

/// All that a row says, so that no tie is left to the order of the file.
auto contents(const NextflowRows& rows, Index row) {
    const Task& task = rows.tasks[row];
    const NextflowRows::Mark& mark = rows.marks[row];
    return std::tie(task.start, mark.submit, task.id, task.state, mark.task_number, task.runtime, task.folder,
                    task.job_id, task.queue_seconds, task.staging_seconds, task.cpu_seconds, task.bytes_read,
                    task.bytes_written, task.requests, task.cores, task.node);
}

bool repeats(const NextflowRows& rows, Index first, Index second) {
    const Task& a = rows.tasks[first];
    const Task& b = rows.tasks[second];
    const NextflowRows::Mark& a_mark = rows.marks[first];
    const NextflowRows::Mark& b_mark = rows.marks[second];
    const bool failed = a.state == TaskState::failed;
    if (a_mark.digest != b_mark.digest || a.stage != b.stage || failed != (b.state == TaskState::failed)) {
        return false;
    }
    if (a_mark.digest && !failed) {
        // A hash has only 32 bits here, so large runs have some twice. The number in a name may change on resuming.
        const bool cached = a.state == TaskState::cached || b.state == TaskState::cached;
        return a.id == b.id || (cached && a.runtime == b.runtime);
    }
    const bool same_number =
        a_mark.task_number == b_mark.task_number && a_mark.task_number != NextflowRows::Mark::no_number;
    return a.id == b.id && a.runtime == b.runtime && a_mark.submit == b_mark.submit && a.job_id == b.job_id &&
           (a.state != b.state || same_number || a_mark.digest);
}

/// Of the rows of one task it keeps the last that ran it, or else one that found it cached.
std::vector<Index> without_repeats(const NextflowRows& rows) {
    std::vector<Index> all(rows.tasks.size());
    std::iota(all.begin(), all.end(), 0);
    const auto key = [&](Index row) {
        const Task& task = rows.tasks[row];
        const std::uint64_t identity = mix(rows.marks[row].digest.value_or(hash_text(task.id)), task.stage);
        return mix(identity, task.state == TaskState::failed ? 1 : 0);
    };
    const auto less = [&](Index a, Index b) {
        const auto& [first, second] = std::tie(rows.tasks[a].runtime, rows.tasks[b].runtime);
        return first != second ? first < second : contents(rows, a) < contents(rows, b);
    };
    const auto worth = [&](Index row) {
        return std::pair(rows.tasks[row].state == TaskState::done, rows.tasks[row].start);
    };
    std::vector<Index> kept;
    for (const Index row : sorted(std::move(all), key, less)) {
        if (kept.empty() || !repeats(rows, kept.back(), row)) {
            kept.push_back(row);
        } else if (worth(row) > worth(kept.back())) {
            kept.back() = row;
        }
    }
    return kept;
}

/// In place, since a second list of tasks would double the memory.
void keep_in_order(std::vector<Task>& tasks, const std::vector<Index>& order) {
    const auto dropped = static_cast<Index>(order.size());
    std::vector<Index> places(tasks.size(), dropped);
    for (Index place = 0; place < order.size(); ++place) {
        places[order[place]] = place;
    }
    for (std::size_t at = 0; at < tasks.size(); ++at) {
        while (places[at] != at && places[at] != dropped) {
            const Index place = places[at];
            std::swap(tasks[at], tasks[place]);
            std::swap(places[at], places[place]);
        }
    }
    tasks.resize(order.size());
}

} // namespace

Workflow settle(NextflowRows rows, const std::string& source, std::string format) {
    Workflow workflow{.name = std::string(base_name(source)),
                      .source = source,
                      .format = std::move(format),
                      .engine = Engine::nextflow,
                      .volumes_are_estimates = true};
    const std::vector<Index> order = sorted(
        without_repeats(rows), [&](Index row) { return std::pair(rows.marks[row].task_number, rows.tasks[row].start); },
        [&](Index a, Index b) { return contents(rows, a) < contents(rows, b); });
    for (const Index row : order) {
        // A trace lacks the tasks that never ended, which a report has.
        if (const auto digest = rows.marks[row].digest; digest && rows.tasks[row].state != TaskState::failed) {
            workflow.digest =
                workflow.digest.value_or(0) + mix(*digest, static_cast<std::uint64_t>(rows.tasks[row].state));
        }
    }
    keep_in_order(rows.tasks, order);
    make_ids_unique(rows.tasks);
    Numbering stages;
    for (Task& task : rows.tasks) {
        task.stage = stages.number_of(rows.stages[task.stage]);
    }
    workflow.stages = stages.names();
    workflow.tasks = std::move(rows.tasks);
    return workflow;
}

} // namespace iosage::workflow
