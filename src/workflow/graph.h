#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "formats/workflow/workflow.h"

namespace iosage::workflow {

using ParentsOf = std::function<const std::vector<Index>&(Index)>;

struct Walk {
    /// Each task follows its parents.
    std::vector<Index> order{};
    /// The number of edges on the longest way to each task.
    std::vector<Index> depths{};
    /// The first cycle met, in which each task's parent follows it.
    std::vector<Index> cycle{};
    /// Pairs of a task and a parent, without which there is no cycle. The order and the depths leave them out.
    std::vector<std::pair<Index, Index>> closing_edges{};
};

enum class WalkFrom : std::uint8_t { first_task, last_task };

/// Depth first, without recursion: a chain may be a million tasks long.
Walk walk_graph(std::size_t count, const ParentsOf& parents_of, WalkFrom start = WalkFrom::first_task);

/// A workflow's tasks in an order in which each follows its parents.
class TaskGraph {
public:
    /// Throws an Error that names the tasks of a cycle.
    explicit TaskGraph(const Workflow& workflow);

    [[nodiscard]] Index depth(Index task) const { return depths_[task]; }
    /// When each task would end if it took so long and started as soon as its parents allow.
    [[nodiscard]] std::vector<double> earliest_ends(std::span<const double> runtimes) const;
    /// The chain of tasks that ends last, from its first.
    [[nodiscard]] std::vector<Index> critical_path(std::span<const double> ends) const;

private:
    std::vector<Index> order_;
    std::vector<Index> depths_;
    /// The parents of all tasks, one list after another in `order_`, as the graph is walked once for each stage.
    std::vector<Index> parents_;
    std::vector<std::size_t> first_parent_;
    const Workflow& workflow_;
};

struct Interval {
    double start = 0;
    double end = 0;
    /// How many it stands for.
    double weight = 1;
};

/// The time that at least one interval covers. They must come in the order of their starts.
class Coverage {
public:
    void add(double start, double end) {
        seconds_ += std::max(0.0, end - std::max(until_, start));
        until_ = std::max(until_, end);
    }
    [[nodiscard]] double seconds() const { return seconds_; }

private:
    double seconds_ = 0;
    double until_ = -HUGE_VAL;
};

/// The time that at least one of them covers. They must be sorted by their start.
double covered_seconds(std::span<const Interval> intervals);

/// Shares the time that they cover among them: each moment goes to those that hold it, in equal parts.
std::vector<double> shared_seconds(std::span<const Interval> intervals);

/// The most that run at once for more than a moment, so that rounded times make no overlap. At least 1.
double concurrency(std::span<const Interval> intervals);

} // namespace iosage::workflow
