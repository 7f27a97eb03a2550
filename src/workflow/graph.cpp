#include "workflow/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "workflow/walk.h"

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

} // namespace

std::vector<Index> depths_of(std::size_t count, const ParentsOf& parents_of) {
    return walk_graph(count, parents_of).depths;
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
