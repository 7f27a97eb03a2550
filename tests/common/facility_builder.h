#pragma once

#include "common/fleet_builder.h"

namespace iosage::testing {

/// What is true of a generated facility, whose users run the same programs again and again.
struct Facility {
    struct Saving {
        std::string user;
        std::string application;
        std::string cause;
        double rank_hours = 0;
    };

    static constexpr std::int64_t days = 60;
    /// From this day on, this user's application takes so many times as long for its I/O.
    static constexpr std::int64_t regression_day = 38;
    static constexpr std::string_view regression_date = "2024-02-08";
    static constexpr std::string_view regressed_user = "user20";
    static constexpr std::string_view regressed_application = "code20";
    static constexpr double regression_factor = 3;
    /// Jobs that start in these hours take so many times as long for their I/O.
    static constexpr std::int64_t afternoon_start = planted::first_second + (23 * 24 + 13) * std::int64_t{3600};
    static constexpr std::int64_t afternoon_end = afternoon_start + 5 * std::int64_t{3600};
    static constexpr double afternoon_factor = 4;
    static constexpr std::string_view environment = "/scratch/shared/envs/torch";
    static constexpr std::string_view data_set = "/scratch/shared/images/shard.*";

    /// The largest first. Each is the time of a program's jobs less that of the same jobs after the fix.
    std::vector<Saving> savings;
};

/// Writes its logs below `folder`/logs. The regression and the bad afternoon come only with `has_events`.
Facility write_facility(const std::string& folder, std::size_t jobs, std::uint64_t seed, bool has_events);

} // namespace iosage::testing
