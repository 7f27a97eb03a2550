#include "core/job.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::inline core {
namespace {

/// Calls `visit` for each intact line; returns false if there was another kind.
template <class Visit> bool visit_mounts(std::string_view lines, Visit visit) {
    bool intact = true;
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        const std::size_t tab = line.find('\t');
        if (tab != std::string_view::npos && tab > 0 && tab + 1 < line.size()) {
            visit(Mount{line.substr(tab + 1), line.substr(0, tab)});
        } else if (!line.empty()) {
            intact = false;
        }
    }
    return intact;
}

} // namespace

void MountTable::add(Mount mount) {
    lines_.append("\n").append(mount.type).append("\t").append(mount.point);
}

std::vector<Mount> MountTable::entries() const {
    std::vector<Mount> mounts;
    visit_mounts(lines_, [&](Mount mount) { mounts.push_back(mount); });
    std::stable_sort(mounts.begin(), mounts.end(), [](Mount a, Mount b) { return a.point.size() > b.point.size(); });
    return mounts;
}

bool MountTable::has_damaged_line() const {
    return !visit_mounts(lines_, [](Mount /*intact*/) {});
}

std::optional<Mount> MountTable::find(std::string_view file_name) const {
    std::optional<Mount> best;
    visit_mounts(lines_, [&](Mount mount) {
        if (file_name.starts_with(mount.point) && (!best || mount.point.size() > best->point.size())) {
            best = mount;
        }
    });
    return best;
}

std::string_view Job::program() const {
    const std::string_view words = trim(command);
    return base_name(words.substr(0, words.find(' ')));
}

} // namespace iosage::inline core
