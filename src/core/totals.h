#pragma once

#include <vector>

#include "core/record.h"

namespace iosage::inline core {

/// The modules that darshan-parser totals.
inline constexpr ModuleSet totalled_modules{Module::posix, Module::mpiio, Module::stdio, Module::dfs, Module::daos};

enum class CommonValues {
    as_parser, ///< darshan-parser's merge, which depends on record order and is not sorted.
    exact,     ///< The four most frequent over all records.
};

/// One record that sums up a table by the rules of `darshan-parser --total`.
std::vector<Word> total_record(const RecordTable& table, CommonValues common_values);

} // namespace iosage::inline core
