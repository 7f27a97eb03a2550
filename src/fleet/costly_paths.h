#pragma once

#include <string>
#include <vector>

#include "base/numbering.h"

namespace iosage::fleet {

/// Files or a folder on which several jobs spend I/O time.
struct CostlyPath {
    std::string path;
    std::size_t jobs = 0;
    std::size_t users = 0;
    /// Without those of a path below it that is listed too.
    double rank_hours = 0;
};

/// Sums the column `costly_files` or `costly_software` over jobs.
class CostlyPaths {
public:
    /// `hours` turns the job's seconds into rank-hours.
    void add_job(std::string_view column, std::uint32_t user, double hours);
    /// After the last job. Paths that cost little each are then summed under the deepest folder that costs much, short
    /// of a whole file system.
    void add_folders(const Numbering& mounts);
    /// The costliest first.
    [[nodiscard]] std::vector<CostlyPath> rank(std::size_t top, bool only_of_several_users = false) const;

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Cost {
        double rank_hours = 0;
        std::uint32_t first_job = none;
        std::uint32_t first_user = none;
        bool has_several_jobs = false;
        bool has_several_users = false;

        void add(const Cost& other);
    };
    struct Use {
        std::uint32_t path;
        std::uint32_t job;
        std::uint32_t user;
    };

    [[nodiscard]] std::vector<std::pair<std::uint32_t, double>> paths_above(std::vector<Cost> costs,
                                                                            double least_hours) const;

    Numbering paths_;
    std::vector<Cost> costs_;
    std::vector<std::uint32_t> parents_;
    /// Each path comes before its folder.
    std::vector<std::uint32_t> order_;
    std::vector<Use> uses_;
    std::uint32_t jobs_ = 0;
};

} // namespace iosage::fleet
