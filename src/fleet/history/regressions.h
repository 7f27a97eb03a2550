#pragma once

#include "fleet/history/series.h"

namespace iosage::fleet {

/// From one day on, like runs have taken longer for their I/O than before, and they still do.
struct Regression {
    enum class Scope : std::uint8_t { program, application, file_system };

    /// One user's runs of an application, all users' runs of it, or all that runs on a file system.
    Scope scope = Scope::program;
    /// Into `Runs::programs`, rising.
    std::vector<std::uint32_t> programs;
    std::uint32_t file_system = 0;
    std::int64_t day = 0;
    double factor = 1;
    std::size_t jobs_before = 0;
    /// Since that day.
    std::size_t jobs = 0;
    double rank_hours = 0;
    bool hits_selected_jobs = false;
    /// Into `Runs::causes`: what most of its jobs show since, and few before.
    std::uint16_t new_cause = 0;
    /// Into `Runs::all`: two like runs, one from each side.
    std::uint32_t example_before = 0;
    std::uint32_t example_after = 0;
};

/// The costliest first. Days on which the storage slowed a series do not count.
std::vector<Regression> find_regressions(const Runs& runs, const SeriesTable& table);

} // namespace iosage::fleet
