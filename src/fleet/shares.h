#pragma once

#include <string>
#include <vector>

#include "base/numbering.h"
#include "fleet/selection.h"

namespace iosage::fleet {

/// How much of a fleet something concerns, counted in three ways, and whether one job or user makes the figure.
struct Share {
    struct Leader {
        std::string user;
        double share = 0;
    };

    std::string name;
    std::size_t jobs = 0;
    std::size_t users = 0;
    double rank_hours = 0;
    /// Of the rank-hours.
    double top_job_share = 0;
    Leader by_hours{};
    Leader by_jobs{};
};

class ShareTally {
public:
    void add(std::uint32_t user, double rank_hours) {
        if (user >= users_.size()) {
            users_.resize(user + 1);
        }
        ++users_[user].jobs;
        users_[user].rank_hours += rank_hours;
        largest_job_ = std::max(largest_job_, rank_hours);
    }

    [[nodiscard]] Share finish(std::string_view name, const Numbering& users, const Aliases& aliases) const;

private:
    struct Sum {
        std::size_t jobs = 0;
        double rank_hours = 0;
    };

    std::vector<Sum> users_;
    double largest_job_ = 0;
};

} // namespace iosage::fleet
