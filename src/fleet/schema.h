#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/counters.h"

/// The tables of a fleet store, which docs/fleet-store.md describes. Any change needs a new version and a migration.
namespace iosage::fleet {

inline constexpr int store_version = 2;
/// "IOSG".
inline constexpr int store_application_id = 0x494F5347;

// clang-format off
/// Darshan's POSIX counters that Gauge uses, summed over a job's files.
#define IOSAGE_FLEET_COUNTERS(X) \
    X(BYTES_READ) X(BYTES_WRITTEN) X(READS) X(WRITES) X(RW_SWITCHES) X(SEQ_READS) X(SEQ_WRITES) X(CONSEC_READS) \
    X(CONSEC_WRITES) X(FILE_NOT_ALIGNED) X(MEM_NOT_ALIGNED) IOSAGE_SIZE_BINS(X, SIZE_READ_) \
    IOSAGE_SIZE_BINS(X, SIZE_WRITE_) IOSAGE_TOP_FOUR(X, ACCESS, COUNT) X(OPENS) X(SEEKS) X(STATS) X(MMAPS) X(FSYNCS) \
    X(MODE) X(MEM_ALIGNMENT) X(FILE_ALIGNMENT)
/// Its classes of files. A unique file has one rank.
#define IOSAGE_FLEET_FILE_SUMS(X) \
    X(FILES) X(UNIQUE_FILES) X(READ_ONLY_FILES) X(WRITE_ONLY_FILES) X(UNIQUE_BYTES) X(READ_ONLY_BYTES) X(WRITE_ONLY_BYTES)

/// Positions in a row of `jobs`.
namespace column {
enum : std::size_t {
    key, source, model, job_id, user_id, user, application, start_time, processes, runtime_seconds, io_seconds,
    bytes_read, bytes_written, complete, dropped, recoverable_seconds, patterns, slow_targets, throughput,
    IOSAGE_FLEET_COUNTERS(IOSAGE_ENUMERATOR) IOSAGE_FLEET_FILE_SUMS(IOSAGE_ENUMERATOR)
    collective_share, concentration,
    verdict, cause, least_recoverable_seconds, most_recoverable_seconds, unexplained_seconds, lead, file_system,
    reference_rate, time_budget, costly_files, costly_software, count
};
} // namespace column
// clang-format on

enum class ColumnType { integer, real, text };

struct Column {
    std::string name;
    ColumnType type = ColumnType::integer;
};

std::span<const Column> job_columns();
/// The names of the first so many, for a SELECT.
std::string job_column_list(std::size_t count = column::count);
std::string schema_statements();
/// They turn a store of version 1 into one of this version, whose new columns are null until a scan fills them.
std::string migration_statements();
/// They let one connection read a store of version 1 as if it had been migrated.
std::string temporary_migration_statements();

/// How many jobs are left after a step of cleaning.
struct CleaningStep {
    std::string name;
    std::string kept;
    std::size_t jobs = 0;
};

} // namespace iosage::fleet
