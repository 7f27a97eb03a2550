#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/counters.h"

/// The tables of a fleet store, which docs/fleet-store.md describes. Any change needs a new version and a migration.
namespace iosage::fleet {

inline constexpr int store_version = 1;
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
    collective_share, concentration, count
};
} // namespace column
// clang-format on

enum class ColumnType { integer, real, text };

struct Column {
    std::string name;
    ColumnType type = ColumnType::integer;
};

std::span<const Column> job_columns();
/// Their names, for a SELECT.
std::string job_column_list();
std::string schema_statements();

/// How many jobs are left after a step of cleaning.
struct CleaningStep {
    std::string name;
    std::string kept;
    std::size_t jobs = 0;
};

} // namespace iosage::fleet
