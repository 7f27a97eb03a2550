#pragma once

#include <memory>

#include "core/settings.h"
#include "fleet/stats.h"
#include "fleet/store.h"

namespace iosage::fleet {

/// A store for reading, or one in memory with the rows of a table of jobs.
std::unique_ptr<Store> open_fleet(const std::string& path);

/// The names that the column `patterns` can hold with these cards. Throws if the filter names another, or can match
/// no day.
std::vector<std::string> checked_pattern_names(const Filter& filter, const Settings& settings);

/// An open store or table of jobs, and the jobs in it that a request is about.
struct SelectedJobs {
    SelectedJobs(const std::string& path, Filter wanted, bool anonymise, const Settings& settings);

    /// Of these jobs, whatever the request's own filter. `sacct_path` may be empty.
    [[nodiscard]] Stats stats(StatsRequest request, const std::string& sacct_path) const;

    Filter filter;
    std::vector<std::string> patterns;
    std::vector<detect::Card> cards;
    std::unique_ptr<Store> store;
    Aliases aliases;
};

} // namespace iosage::fleet
