#include <algorithm>

#include "base/limits.h"
#include "formats/iotrace/process_numbers.h"

namespace iosage::iotrace {
namespace {

void add_lifetimes(const NodeIndex& node, Nanoseconds origin, std::vector<ProcessLifetime>& lifetimes) {
    const auto since_origin = [&](Nanoseconds time) {
        return std::clamp(time - node.first_time, Nanoseconds{0}, limits::longest_time) +
               std::min(node.first_time + node.clock - origin, limits::longest_time);
    };
    std::map<std::int64_t, const ProcessIndex*> by_id;
    std::map<std::int64_t, Nanoseconds> first_child;
    for (const ProcessIndex& process : node.processes) {
        by_id[process.id] = &process;
        first_child.try_emplace(process.parent, process.start);
    }
    for (const ProcessIndex& process : node.processes) {
        const auto parent = by_id.find(process.parent);
        const auto child = first_child.find(process.id);
        const auto add = [&](const std::string& program, const std::string& command) -> ProcessLifetime& {
            const bool is_fork = parent != by_id.end() &&
                                 (command == parent->second->command || command == parent->second->earlier_command);
            return lifetimes.emplace_back(ProcessLifetime{
                .node = node.node,
                .id = process.id,
                .parent = process.parent,
                .rank = process.rank,
                .program = program,
                .command = command,
                .is_fork = is_fork,
                .is_starter = is_starter(program),
                .start = since_origin(process.start),
                .end = since_origin(std::max(process.start, process.has_ended ? process.end : node.last_time))});
        };
        const bool is_two =
            process.programs.size() > 1 && child != first_child.end() && child->second < process.last_exec;
        if (is_two) {
            add(process.programs[0], process.earlier_command);
        }
        ProcessLifetime& lifetime = add(process.programs.empty() ? "" : process.programs.back(), process.command);
        lifetime.parent = is_two ? process.id : lifetime.parent;
        lifetime.start = is_two ? std::min(since_origin(process.last_exec), lifetime.end) : lifetime.start;
        lifetime.cpu_time = process.cpu_time;
        lifetime.waited_for_core = process.waited_for_core;
        lifetime.exit_status = process.exit_status;
    }
}

} // namespace

std::vector<ProcessLifetime> lifetimes_of(const std::vector<NodeIndex>& nodes, Nanoseconds origin) {
    std::vector<ProcessLifetime> lifetimes;
    for (const NodeIndex& node : nodes) {
        add_lifetimes(node, origin, lifetimes);
    }
    std::ranges::stable_sort(lifetimes, {}, &ProcessLifetime::start);
    return lifetimes;
}

} // namespace iosage::iotrace
