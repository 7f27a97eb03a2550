#pragma once

#include <set>

#include "fleet/stats.h"

namespace iosage::fleet {

/// Sums what the store holds as lists for each job: findings, budget lines, slow targets and files. It also counts
/// the cleaning's steps and the models.
class FindingTally {
public:
    explicit FindingTally(const StatsRequest& request) : request_(request) {}

    /// For `read_runs`.
    MoreColumns columns();
    /// The totals and the trend's periods must be there.
    void finish(Stats& stats, const Runs& runs, const Aliases& aliases) &&;

    [[nodiscard]] std::size_t selected() const { return selected_; }

private:
    bool add(const JobRow& row, const Run& run, std::uint32_t user);
    void add_patterns(const JobRow& row, const Run& run, std::uint32_t user);
    void add_slow_targets(const JobRow& row, const Run& run);
    void finish_cleaning(Stats& stats);
    void finish_patterns(Stats& stats, const Numbering& users, const Aliases& aliases) const;

    const StatsRequest& request_;
    std::size_t selected_ = 0;
    std::size_t incomplete_ = 0;
    std::size_t untimed_ = 0;
    double dropped_rank_hours_ = 0;
    std::map<std::string, std::size_t, std::less<>> dropped_;
    FewNames models_;
    std::vector<std::size_t> model_jobs_;
    FewNames pattern_names_;
    std::vector<ShareTally> patterns_;
    std::vector<std::size_t> costly_jobs_;
    /// For each day, the jobs with each pattern.
    std::vector<std::pair<std::int64_t, std::vector<std::size_t>>> days_;
    FewNames line_names_;
    std::vector<ShareTally> lines_;
    CostlyPaths files_;
    CostlyPaths software_;
    std::map<std::tuple<std::int64_t, std::string, std::int64_t>, std::pair<SlowTarget, std::set<std::string>>>
        targets_;
};

} // namespace iosage::fleet
