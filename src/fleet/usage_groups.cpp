#include "fleet/usage_groups.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"

namespace iosage::fleet {
namespace {

using Entry = UsageByGroup::Entry;

/// Joins the entries that agree in the chosen names.
std::vector<UsageGroup> rank(const std::deque<Entry>& entries, std::initializer_list<std::string UsageGroup::*> names,
                             const std::vector<std::string>& patterns, std::size_t top) {
    std::map<std::vector<std::string_view>, Entry> sums;
    for (const Entry& entry : entries) {
        std::vector<std::string_view> key;
        for (const auto name : names) {
            key.emplace_back(entry.group.*name);
        }
        Entry& sum = sums[key];
        for (const auto name : names) {
            sum.group.*name = entry.group.*name;
        }
        sum.group.usage += entry.group.usage;
        sum.pattern_rank_hours.resize(patterns.size());
        std::ranges::transform(entry.pattern_rank_hours, sum.pattern_rank_hours, sum.pattern_rank_hours.begin(),
                               std::plus());
        if (entry.worst_rank_hours > sum.worst_rank_hours) {
            sum.worst_rank_hours = entry.worst_rank_hours;
            sum.group.worst_key = entry.group.worst_key;
            sum.group.worst_source = entry.group.worst_source;
        }
    }
    std::vector<UsageGroup> groups;
    for (auto& [key, sum] : sums) {
        if (sum.group.usage.recoverable_rank_hours > 0 && !patterns.empty()) {
            sum.group.pattern = patterns[static_cast<std::size_t>(std::ranges::max_element(sum.pattern_rank_hours) -
                                                                  sum.pattern_rank_hours.begin())];
            groups.push_back(std::move(sum.group));
        }
    }
    std::ranges::stable_sort(groups, std::greater(),
                             [](const UsageGroup& group) { return group.usage.recoverable_rank_hours; });
    groups.resize(std::min(groups.size(), top));
    return groups;
}

} // namespace

Entry& UsageByGroup::add(std::string_view user, std::string_view application, const Usage& usage, std::int64_t job_id,
                         double runtime_seconds, double recoverable_seconds) {
    const Accounting::Job* job = nullptr;
    if (accounting_ != nullptr) {
        const auto found = accounting_->jobs.find(job_id);
        job = found == accounting_->jobs.end() ? nullptr : &found->second;
    }
    const std::uint64_t pair = std::uint64_t{users_.number_of(user)} << 32U | applications_.number_of(application);
    const std::uint32_t place = places_.insert(mix(mix(0, pair), job == nullptr ? 0 : job->project + 1));
    if (place == entries_.size()) {
        entries_.push_back(
            {{std::string(user), std::string(application), job == nullptr ? "" : accounting_->projects[job->project]}});
    }
    Entry& entry = entries_[place];
    entry.group.usage += usage;
    if (job != nullptr) {
        ++joined_;
        logged_seconds_[job] += runtime_seconds;
        if (recoverable_seconds > 0) {
            losses_.push_back({&entry, job, recoverable_seconds});
        }
    }
    return entry;
}

void UsageByGroup::finish(Stats& stats, const std::vector<std::string>& patterns, std::size_t top,
                          const Aliases& aliases) {
    for (const Loss& loss : losses_) {
        // Logs that ran side by side shared the job's nodes.
        const double logged = logged_seconds_[loss.job];
        const double share = loss.job->elapsed_seconds > 0 && logged > loss.job->elapsed_seconds
                                 ? loss.job->elapsed_seconds / logged
                                 : 1;
        const double hours = loss.seconds * loss.job->nodes * share / 3600;
        loss.entry->group.usage.recoverable_node_hours += hours;
        stats.total.recoverable_node_hours += hours;
    }
    if (aliases.hides()) {
        Numbering projects;
        for (Entry& entry : entries_) {
            UsageGroup& group = entry.group;
            group.user = aliases.user(group.user);
            group.application = aliases.application(group.application);
            group.project =
                group.project.empty() ? "" : fmt::format("project_{}", projects.number_of(group.project) + 1);
            group.worst_source.clear();
        }
    }
    stats.conversations = rank(entries_, {&UsageGroup::user, &UsageGroup::application}, patterns, top);
    stats.applications = rank(entries_, {&UsageGroup::application}, patterns, top);
    stats.users = rank(entries_, {&UsageGroup::user}, patterns, top);
    if (accounting_ != nullptr) {
        stats.joined_jobs = joined_;
        std::erase_if(entries_, [](const Entry& entry) { return entry.group.project.empty(); });
        stats.projects = rank(entries_, {&UsageGroup::project}, patterns, top);
    }
}

} // namespace iosage::fleet
