#pragma once

#include <deque>

#include "base/id_index.h"
#include "base/numbering.h"
#include "fleet/stats.h"

namespace iosage::fleet {

/// Sums jobs by user, application and project, and ranks those.
class UsageByGroup {
public:
    struct Entry {
        UsageGroup group;
        double worst_rank_hours = 0;
        /// By the patterns' numbers.
        std::vector<double> pattern_rank_hours;
    };

    /// `accounting` may be null.
    explicit UsageByGroup(const Accounting* accounting) : accounting_(accounting) {}

    Entry& add(std::string_view user, std::string_view application, const Usage& usage, std::int64_t job_id,
               double runtime_seconds, double recoverable_seconds);
    void finish(Stats& stats, const std::vector<std::string>& patterns, std::size_t top, const Aliases& aliases);

private:
    struct Loss {
        Entry* entry;
        const Accounting::Job* job;
        double seconds;
    };

    const Accounting* accounting_;
    Numbering users_;
    Numbering applications_;
    IdIndex places_;
    std::deque<Entry> entries_;
    std::size_t joined_ = 0;
    std::vector<Loss> losses_;
    /// The run times of all the logs of one scheduler's job.
    std::unordered_map<const Accounting::Job*, double> logged_seconds_;
};

} // namespace iosage::fleet
