#pragma once

#include "fleet/store.h"
#include "support/sqlite/row_batch.h"

namespace iosage::fleet {

using JobRow = sqlite::RowBatch::View;

struct JobQuery {
    /// The first must be the key.
    std::string columns;
    std::string condition = "1";
    /// For the question marks in both.
    sqlite::Row values{};
    /// The keys lie between these. The condition must not limit them, or SQLite may search by that.
    std::string after{};
    std::string before = "\xff";
};

/// Shows `visit` the rows of `jobs` one at a time, in the order of their keys. Most of the time goes into SQLite, so a
/// large store is read on several threads, each with a connection of its own.
void read_jobs(const Store& store, const JobQuery& query, const std::function<void(const JobRow&)>& visit);

} // namespace iosage::fleet
