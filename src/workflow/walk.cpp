#include "workflow/walk.h"

#include <algorithm>

namespace iosage::workflow {
namespace {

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

} // namespace iosage::workflow
