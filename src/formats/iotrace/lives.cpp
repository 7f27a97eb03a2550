#include <algorithm>

#include "base/limits.h"
#include "formats/iotrace/seats.h"

namespace iosage::iotrace {
namespace {

void add_lives(const NodeIndex& node, Nanoseconds origin, std::vector<ProcessLife>& lives) {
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
        const auto add = [&](const std::string& program, const std::string& command) -> ProcessLife& {
            const bool is_fork = parent != by_id.end() &&
                                 (command == parent->second->command || command == parent->second->earlier_command);
            return lives.emplace_back(ProcessLife{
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
        ProcessLife& life = add(process.programs.empty() ? "" : process.programs.back(), process.command);
        life.parent = is_two ? process.id : life.parent;
        life.start = is_two ? std::min(since_origin(process.last_exec), life.end) : life.start;
        life.cpu_time = process.cpu_time;
        life.waited_for_core = process.waited_for_core;
        life.exit_status = process.exit_status;
    }
}

} // namespace

std::vector<ProcessLife> lives_of(const std::vector<NodeIndex>& nodes, Nanoseconds origin) {
    std::vector<ProcessLife> lives;
    for (const NodeIndex& node : nodes) {
        add_lives(node, origin, lives);
    }
    std::ranges::stable_sort(lives, {}, &ProcessLife::start);
    return lives;
}

} // namespace iosage::iotrace
