#pragma once

#include <optional>
#include <string>
#include <vector>

namespace iosage::render {

/// A table that fits in memory. One of any length streams through table_writer.h.
struct Table {
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
    /// The columns from this one on hold numbers, and are aligned right.
    std::size_t first_number_column = 1;
    /// Empty, or for each row the length of a bar at its end, from 0 to 1.
    std::vector<double> bars{};
};

std::string as_csv(const Table& table);

/// A score for a table, or a dash if there is none.
std::string decimals(std::optional<double> value, int digits = 3);

} // namespace iosage::render
