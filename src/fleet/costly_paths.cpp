#include "fleet/costly_paths.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "core/file_family.h"
#include "fleet/job_row.h"

namespace iosage::fleet {

void CostlyPaths::Cost::add(const Cost& other) {
    rank_hours += other.rank_hours;
    first_job = first_job == none ? other.first_job : first_job;
    has_several_jobs =
        has_several_jobs || other.has_several_jobs || (other.first_job != none && other.first_job != first_job);
}

void CostlyPaths::add_job(std::string_view column, std::uint32_t user, double hours) {
    while (const auto entry = take_seconds(column)) {
        const std::uint32_t path = paths_.number_of(entry->name);
        if (path == costs_.size()) {
            costs_.push_back({0, jobs_, user});
            parents_.push_back(none);
            order_.push_back(path);
        }
        costs_[path].add({entry->seconds * hours, jobs_, user});
        costs_[path].has_several_users = costs_[path].has_several_users || costs_[path].first_user != user;
        uses_.push_back({path, jobs_, user});
    }
    ++jobs_;
}

void CostlyPaths::add_folders(const Numbering& mounts) {
    std::set<std::string_view> too_wide;
    for (std::size_t mount = 0; mount < mounts.size(); ++mount) {
        for (std::string_view path = mounts[mount]; path.size() > 1; path = folder_of_path(path)) {
            too_wide.insert(path);
        }
    }
    std::vector<std::uint32_t> lengths;
    std::string folder;
    for (std::size_t path = 0; path < paths_.size(); ++path) {
        lengths.push_back(static_cast<std::uint32_t>(paths_[path].size()));
        folder = folder_of_path(paths_[path]);
        const bool is_joined = folder.find('/', 1) != std::string::npos && !too_wide.contains(folder);
        parents_.resize(paths_.size());
        parents_[path] = is_joined ? paths_.number_of(folder) : none;
    }
    costs_.resize(paths_.size());
    order_.resize(paths_.size());
    std::iota(order_.begin(), order_.end(), 0U);
    std::ranges::sort(order_, std::greater(), [&](std::uint32_t path) { return std::pair(lengths[path], path); });
}

/// Each takes its own time and what the paths below it have left.
std::vector<std::pair<std::uint32_t, double>> CostlyPaths::paths_above(std::vector<Cost> costs,
                                                                       double least_hours) const {
    std::vector<std::pair<std::uint32_t, double>> found;
    for (const std::uint32_t path : order_) {
        if (costs[path].has_several_jobs && costs[path].rank_hours >= least_hours) {
            found.emplace_back(path, costs[path].rank_hours);
        } else if (parents_[path] != none) {
            costs[parents_[path]].add(costs[path]);
        }
    }
    return found;
}

std::vector<CostlyPath> CostlyPaths::rank(std::size_t top, bool only_of_several_users) const {
    const auto counts = [&](std::uint32_t path) { return !only_of_several_users || costs_[path].has_several_users; };
    std::vector<Cost> costs(costs_.size());
    double total = 0;
    for (std::uint32_t path = 0; path < costs.size(); ++path) {
        costs[path] = counts(path) ? costs_[path] : Cost();
        total += costs[path].rank_hours;
    }
    // The bar falls until the list is full, so that one giant job hides nothing.
    constexpr double least_share = 1e-8;
    std::vector<std::pair<std::uint32_t, double>> found;
    for (double share = 0.25 / static_cast<double>(top); total > 0 && found.size() < top; share /= 4) {
        found = paths_above(costs, share * total);
        if (share < least_share) {
            break;
        }
    }
    std::ranges::stable_sort(found, std::greater(), &std::pair<std::uint32_t, double>::second);
    std::vector<std::uint32_t> owners(paths_.size(), none);
    std::vector<CostlyPath> list;
    for (const auto& [path, hours] : found) {
        owners[path] = static_cast<std::uint32_t>(list.size());
        list.push_back({decode_escapes(paths_[path]), 0, 0, hours});
    }
    for (const std::uint32_t path : order_ | std::views::reverse) {
        owners[path] = owners[path] == none && parents_[path] != none ? owners[parents_[path]] : owners[path];
    }
    list.resize(std::min(list.size(), top));
    std::vector<std::uint32_t> last_jobs(list.size(), none);
    std::vector<std::vector<bool>> users(list.size());
    for (const Use& use : uses_) {
        if (const std::uint32_t owner = owners[use.path]; owner < list.size() && counts(use.path)) {
            list[owner].jobs += std::exchange(last_jobs[owner], use.job) == use.job ? 0U : 1U;
            users[owner].resize(std::max<std::size_t>(users[owner].size(), use.user + 1));
            list[owner].users += users[owner][use.user] ? 0U : 1U;
            users[owner][use.user] = true;
        }
    }
    return list;
}

} // namespace iosage::fleet
