#include "workflow/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace iosage::workflow {
namespace {

Error cycle_error(const Workflow& workflow, const std::vector<Index>& cycle) {
    constexpr std::size_t most_names = 10;
    std::vector<std::string> names{workflow.tasks[cycle[0]].id};
    for (std::size_t index = cycle.size() - 1; index > 0 && names.size() < most_names; --index) {
        names.push_back(workflow.tasks[cycle[index]].id);
    }
    if (cycle.size() > most_names) {
        names.push_back(fmt::format("{} more", cycle.size() - most_names));
    }
    names.push_back(workflow.tasks[cycle[0]].id);
    return {ErrorKind::invalid, workflow.source, "the dependencies form a cycle: " + join(names, " -> "),
            "remove one of them; no task can wait for itself"};
}

/// Each step is a task, and the place of its parent that comes next.
using Path = std::vector<std::pair<Index, std::size_t>>;

void note_cycle(const Path& path, Index parent, Walk& walk) {
    walk.closing_edges.emplace_back(path.back().first, parent);
    if (walk.cycle.empty()) {
        std::transform(std::ranges::find(path, parent, &Path::value_type::first), path.end(),
                       std::back_inserter(walk.cycle), [](const auto& step) { return step.first; });
    }
}

} // namespace

Walk walk_graph(std::size_t count, const ParentsOf& parents_of, WalkFrom start) {
    enum class Mark : std::uint8_t { unseen, on_path, finished };
    Walk result{.depths = std::vector<Index>(count)};
    std::vector<Mark> marks(count, Mark::unseen);
    Path path;
    for (std::size_t turn = 0; turn < count; ++turn) {
        const auto root = static_cast<Index>(start == WalkFrom::first_task ? turn : count - 1 - turn);
        if (marks[root] == Mark::unseen) {
            path.emplace_back(root, 0);
        }
        while (!path.empty()) {
            auto& [task, next] = path.back();
            const std::vector<Index>& parents = parents_of(task);
            marks[task] = Mark::on_path;
            if (next == parents.size()) {
                marks[task] = Mark::finished;
                result.order.push_back(task);
                path.pop_back();
            } else if (const Index parent = parents[next]; marks[parent] == Mark::finished) {
                result.depths[task] = std::max(result.depths[task], result.depths[parent] + 1);
                ++next;
            } else if (marks[parent] == Mark::unseen) {
                path.emplace_back(parent, 0);
            } else {
                note_cycle(path, parent, result);
                ++next;
            }
        }
    }
    return result;
}

TaskGraph::TaskGraph(const Workflow& workflow) : workflow_(workflow) {
    Walk walked = walk_graph(workflow.tasks.size(),
                             [&](Index task) -> const std::vector<Index>& { return workflow.tasks[task].parents; });
    if (!walked.cycle.empty()) {
        throw cycle_error(workflow, walked.cycle);
    }
    order_ = std::move(walked.order);
    depths_ = std::move(walked.depths);
    for (const Index task : order_) {
        first_parent_.push_back(parents_.size());
        parents_.insert(parents_.end(), workflow.tasks[task].parents.begin(), workflow.tasks[task].parents.end());
    }
    first_parent_.push_back(parents_.size());
}

std::vector<double> TaskGraph::earliest_ends(std::span<const double> runtimes) const {
    std::vector<double> ends(order_.size());
    for (std::size_t place = 0; place < order_.size(); ++place) {
        double start = 0;
        for (std::size_t edge = first_parent_[place]; edge < first_parent_[place + 1]; ++edge) {
            start = std::max(start, ends[parents_[edge]]);
        }
        ends[order_[place]] = start + runtimes[order_[place]];
    }
    return ends;
}

std::vector<Index> TaskGraph::critical_path(std::span<const double> ends) const {
    // Ties go to the deeper task, so that those of no length at the end belong to the path.
    const auto last_of = [&](const std::vector<Index>& tasks) {
        return *std::ranges::max_element(tasks, {}, [&](Index task) { return std::pair(ends[task], depths_[task]); });
    };
    std::vector<Index> path;
    for (const std::vector<Index>* before = &order_; !before->empty(); before = &workflow_.tasks[path.back()].parents) {
        path.push_back(last_of(*before));
    }
    std::ranges::reverse(path);
    return path;
}

} // namespace iosage::workflow
