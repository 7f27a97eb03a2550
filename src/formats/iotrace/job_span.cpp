#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {
namespace {

bool has_run_with(const NodeIndex& node, std::string_view key) {
    return std::ranges::any_of(node.runs, [&](const Fields& run) { return run.contains(key); });
}

bool runs_one_of(const ProcessIndex& process, std::string_view programs) {
    return !process.programs.empty() && is_among(base_name(process.programs.back()), programs);
}

/// Where `iosage run` was, or its rank 0.
auto first_node_of(std::vector<NodeIndex>& nodes) {
    return std::ranges::find_if(nodes, [](const NodeIndex& node) { return has_run_with(node, "command"); });
}

} // namespace

void align_clocks(std::vector<NodeIndex>& nodes, TraceInfo& info) {
    // Around a launcher, the run encloses all ranks. Inside one, a slow node may both start and end late.
    constexpr double least_seconds_around = 2;
    constexpr double least_seconds_inside = 60;
    const auto first = first_node_of(nodes);
    // A batch job may run long after the command that submitted it.
    if (first == nodes.end() || !has_run_with(*first, "status") ||
        std::ranges::any_of(first->processes, [](const auto& one) { return runs_one_of(one, "sbatch qsub bsub"); })) {
        return;
    }
    std::size_t moved = 0;
    std::string furthest;
    double most = 0;
    for (NodeIndex& node : nodes) {
        const auto lead = [&](Nanoseconds NodeIndex::* moment) {
            return to_seconds(node.*moment + node.clock) - to_seconds((*first).*moment + first->clock);
        };
        // The least move that keeps it from both starting and ending before the first node, or after it.
        const auto [low, high] = std::minmax({lead(&NodeIndex::first_time), lead(&NodeIndex::last_time)});
        const double ahead = std::clamp(0.0, low, high);
        if (std::abs(ahead) > (node.runs.empty() ? least_seconds_around : least_seconds_inside)) {
            const auto moment = ahead == lead(&NodeIndex::first_time) ? &NodeIndex::first_time : &NodeIndex::last_time;
            node.clock = std::clamp((*first).*moment - node.*moment + first->clock, -INT64_MAX / 2, INT64_MAX / 2);
            ++moved;
            furthest = std::abs(ahead) > std::abs(most) ? node.node : furthest;
            most = std::abs(ahead) > std::abs(most) ? ahead : most;
        }
    }
    if (moved > 0) {
        info.warnings.push_back(fmt::format(
            "the clock of {} seems to be {} {} that of the first node{}; such times were moved to fit the run",
            furthest, format_seconds(std::abs(most)), most > 0 ? "ahead of" : "behind",
            moved > 1 ? fmt::format(", and {} more differ", moved - 1) : ""));
    }
}

void leave_out_queue(std::vector<NodeIndex>& nodes) {
    constexpr std::string_view submitters = "srun salloc sbatch";
    const auto first = first_node_of(nodes);
    if (first == nodes.end() || has_run_with(*first, "job") || first->processes.empty() ||
        !runs_one_of(first->processes[0], submitters) || first->processes[0].programs.size() > 1) {
        return;
    }
    Nanoseconds start = INT64_MAX;
    Nanoseconds end = INT64_MIN;
    for (const NodeIndex& node : nodes) {
        for (const ProcessIndex& process : node.processes) {
            if (!runs_one_of(process, submitters)) {
                start = std::min(start, process.start + node.clock);
                end = std::max(end, (process.has_ended ? process.end : node.last_time) + node.clock);
            }
        }
    }
    if (start > end) {
        return;
    }
    const auto on_first_node = [&](Nanoseconds time) {
        return std::clamp(std::clamp(time, -INT64_MAX / 2, INT64_MAX / 2) - first->clock, Nanoseconds{0},
                          INT64_MAX / 2);
    };
    first->first_time = on_first_node(start);
    first->last_time = on_first_node(end);
    std::erase_if(first->processes, [&](const ProcessIndex& process) {
        return process.start < first->first_time && runs_one_of(process, submitters);
    });
    if (first->processes.empty()) {
        // A login node's load says nothing about the job.
        first->samples.clear();
    }
}

} // namespace iosage::iotrace
