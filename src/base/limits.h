#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.h"

/// Every bound on what an input may claim or hold. docs/limits.md lists them for users.
namespace iosage::limits {

inline constexpr std::int64_t processes = 100'000'000;

/// Ten million POSIX records take 7 GB.
inline constexpr std::uint64_t inflated_region_bytes = 16 * GiB;

/// Real records shrink at most about 200-fold and a run of zeros 1000-fold, so a stream that
/// passes this ratio after its first `inflation_grace_bytes` is a decompression bomb.
inline constexpr std::uint64_t inflation_ratio = 400;
inline constexpr std::uint64_t inflation_grace_bytes = 32 * MiB;

/// A log that arrives through a pipe or gzipped is kept in a temporary file.
inline constexpr std::uint64_t spooled_bytes = 64 * GiB;

inline constexpr std::size_t line_bytes = 1 * MiB;
inline constexpr std::int64_t lustre_components = 4096;
inline constexpr std::int64_t lustre_stripes = 1'000'000;
inline constexpr std::int64_t heatmap_bins = 1'000'000;
inline constexpr std::size_t stack_frames = 256;
/// Of the sampled stacks of all nodes.
inline constexpr std::size_t stack_steps = 20'000'000;
/// What a Recorder grammar may expand to; the timestamps alone would take 8 TB.
inline constexpr std::uint64_t calls_per_rank = 1'000'000'000'000;
/// In nanoseconds and bytes. Readers keep a call's time and size within these, so that sums cannot overflow.
inline constexpr std::int64_t longest_time = std::int64_t{1'000'000'000} * 86'400 * 366;
inline constexpr std::int64_t largest_transfer = std::int64_t{1} << 50;

/// Files that are read whole: models, recipes, settings, tables.
inline constexpr std::size_t document_bytes = 1 * GiB;
inline constexpr std::size_t document_depth = 64;
/// A value takes over a hundred bytes of memory, and as few as two bytes in the file.
inline constexpr std::size_t document_values = 20'000'000;
/// The cells that a table's short rows may lack, beyond one for each of its bytes.
inline constexpr std::size_t missing_cells = 1'000'000;
inline constexpr std::size_t tree_depth = 32;
/// This also bounds how deeply a condition nests.
inline constexpr std::size_t condition_bytes = 2000;

/// What a forecast model keeps of its training runs, whatever their size.
inline constexpr std::size_t forecast_calls = 500'000;
inline constexpr std::size_t forecast_pieces = 2'000;
inline constexpr std::size_t forecast_names = 200;
inline constexpr std::size_t forecast_cycles = 256;

inline constexpr std::size_t workflow_tasks = 100'000'000;
/// It is read whole. Nextflow lists at most 10,000 tasks in it by default, which take some tens of megabytes.
inline constexpr std::size_t nextflow_report_bytes = 512 * MiB;

/// A job file that is named; a larger one is data.
inline constexpr std::size_t job_file_bytes = 4 * MiB;
/// Each setting repeats the names of its groups, so long ones would take quadratic memory.
inline constexpr std::size_t setting_name_bytes = 1024;
/// A script is replayed for each command that uses a variable. Beyond this product, variables stay as written.
inline constexpr std::size_t replayed_commands = 4'000'000;
/// What the search of a job folder takes, and how far it looks.
inline constexpr std::size_t found_job_file_bytes = 256 * KiB;
inline constexpr std::size_t found_job_files = 200;
/// Of one language. A tree takes up to a hundred times its text.
inline constexpr std::size_t parsed_source_bytes = 2 * MiB;
inline constexpr std::size_t job_folder_depth = 3;
inline constexpr std::size_t job_folder_entries = 20'000;
/// The copy of a job folder in which changes are tried.
inline constexpr std::size_t copied_folder_entries = 200'000;

inline constexpr std::size_t reply_headers = 256;
/// Unless a request allows more. A language model's reply of 100,000 tokens takes less than 1 MiB.
inline constexpr std::size_t reply_bytes = 4 * MiB;
/// Room for the export of a large dashboard.
inline constexpr std::size_t search_reply_bytes = 64 * MiB;

} // namespace iosage::limits
