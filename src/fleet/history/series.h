#pragma once

#include "fleet/history/runs.h"

namespace iosage::fleet {

/// Like runs: those of one program, on one file system, with about as many processes and bytes.
struct Series {
    /// The runs of a day count as one, since they share the machine's state.
    struct Day {
        /// Into `SeriesTable::calendar`.
        std::uint32_t number = 0;
        /// Into `SeriesTable::members`.
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        /// The logarithms of the median run's seconds for each byte, and of its I/O time.
        float pace = 0;
        float time = 0;
    };

    std::uint32_t program = 0;
    std::uint32_t file_system = 0;
    std::span<const Day> days;
};

struct SeriesTable {
    SeriesTable() = default;
    SeriesTable(SeriesTable&&) = default;
    SeriesTable& operator=(SeriesTable&&) = default;

    std::vector<Series> series;
    /// The days on which any job ran, rising.
    std::vector<std::int64_t> calendar;
    std::vector<Series::Day> days;
    /// Into `Runs::all`.
    std::vector<std::uint32_t> members;

    [[nodiscard]] std::span<const std::uint32_t> runs_of(const Series::Day& day) const {
        return std::span(members).subspan(day.first, day.count);
    }
};

/// It also gives each run its `usual_io_seconds`, if its series has enough days.
SeriesTable find_series(Runs& runs);

} // namespace iosage::fleet
