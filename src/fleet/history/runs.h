#pragma once

#include <array>

#include "fleet/few_names.h"
#include "fleet/job_row.h"
#include "fleet/selection.h"

namespace iosage::fleet {

/// One row of a store, as far as rankings and comparisons over time need it. What is unknown is 0.
struct Run {
    std::array<char, key_length> key{};
    double start_time = 0;
    double seconds = 0;
    double io_seconds = 0;
    double bytes = 0;
    double saving = 0;
    std::int64_t job_id = 0;
    float least_saving = 0;
    float most_saving = 0;
    float unexplained = 0;
    float processes = 0;
    float reference_rate = 0;
    /// The I/O time that its like runs around then took for as many bytes.
    float usual_io_seconds = 0;
    /// What it lost while its file system was slow for everyone. That is not in `saving` or `unexplained`.
    float storage_seconds = 0;
    /// Into the lists of `Runs`.
    std::uint32_t program = 0;
    std::uint32_t file_system = 0;
    std::uint16_t cause = 0;
    std::uint16_t lead = 0;
    Standing standing = Standing::undiagnosed;
    bool mostly_writes = false;
    /// It passes the filters. The others only serve for comparison.
    bool is_selected = false;

    [[nodiscard]] std::string_view key_text() const { return {key.data(), key.size()}; }
    [[nodiscard]] double rank_hours(double time) const { return time * processes / 3600; }
};

/// One user's runs of one application.
struct Program {
    std::uint32_t user = 0;
    std::uint32_t application = 0;
};

struct Runs {
    /// In the order of their start.
    std::vector<Run> all;
    std::vector<Program> programs;
    /// For each of those.
    std::vector<std::int64_t> user_ids;
    Numbering users;
    Numbering applications;
    FewNames file_systems;
    /// Of findings and budget lines. The first is empty.
    FewNames causes;
};

/// The columns that a Run is made of. Others may follow.
namespace run_column {
// clang-format off
enum : int {
    key, job_id, user_id, user, application, start_time, processes, runtime, io_seconds, bytes_read, bytes_written,
    saving, patterns, verdict, cause, least_saving, most_saving, unexplained, lead, file_system, reference_rate, count
};
// clang-format on
} // namespace run_column

/// For a caller that reads more of each row in the same pass.
struct MoreColumns {
    std::vector<std::string> names;
    /// It is called for the selected jobs, and returns whether one stays so.
    std::function<bool(const JobRow&, const Run&, const Runs&)> visit;
};

/// The jobs that pass a filter, and all others of their days and of half a year on either side.
Runs read_runs(const Store& store, const Filter& filter, const MoreColumns& more);

} // namespace iosage::fleet
