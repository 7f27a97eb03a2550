#include "fleet/schema.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "base/text.h"

namespace iosage::fleet {
namespace {

constexpr std::size_t columns_of_version_1 = column::verdict;

constexpr std::string_view additions_of_version_2 = R"(
CREATE INDEX incomplete_jobs ON jobs (key) WHERE complete = 0;
CREATE VIEW budgets AS SELECT jobs.key AS job, line.key AS cause, line.value AS seconds
    FROM jobs, json_each(jobs.time_budget) AS line;
PRAGMA user_version = 2;)";

std::string definition_of(const Column& column) {
    constexpr std::array<std::string_view, 3> types{"INTEGER", "REAL", "TEXT"};
    return fmt::format("{} {}", column.name, types[static_cast<std::size_t>(column.type)]);
}

} // namespace

std::span<const Column> job_columns() {
    using enum ColumnType;
#define IOSAGE_POSIX_COLUMN(name) {lower_case("posix_" #name)},
    static const std::vector<Column> columns{{"key", text},
                                             {"source", text},
                                             {"model", text},
                                             {"job_id"},
                                             {"user_id"},
                                             {"user", text},
                                             {"application", text},
                                             {"start_time", real},
                                             {"processes"},
                                             {"runtime_seconds", real},
                                             {"io_seconds", real},
                                             {"bytes_read"},
                                             {"bytes_written"},
                                             {"complete"},
                                             {"dropped", text},
                                             {"recoverable_seconds", real},
                                             {"patterns", text},
                                             {"slow_targets", text},
                                             {"throughput", real},
                                             IOSAGE_FLEET_COUNTERS(IOSAGE_POSIX_COLUMN)
                                                 IOSAGE_FLEET_FILE_SUMS(IOSAGE_POSIX_COLUMN){"collective_share", real},
                                             {"concentration", real},
                                             {"verdict", text},
                                             {"cause", text},
                                             {"least_recoverable_seconds", real},
                                             {"most_recoverable_seconds", real},
                                             {"unexplained_seconds", real},
                                             {"lead", text},
                                             {"file_system", text},
                                             {"reference_rate", real},
                                             {"time_budget", text},
                                             {"costly_files", text},
                                             {"costly_software", text}};
    return columns;
}

std::string job_column_list(std::size_t count) {
    std::string list;
    for (const Column& column : job_columns().first(count)) {
        list += (list.empty() ? "" : ", ") + column.name;
    }
    return list;
}

std::string schema_statements() {
    std::string columns;
    for (const Column& column : job_columns()) {
        columns += definition_of(column) + ", ";
    }
    // Keys start with the job's time. So the rows lie in one order however they were scanned, and a scan of a day's
    // logs writes to few pages.
    return fmt::format(R"(
CREATE TABLE jobs ({}PRIMARY KEY (key)) WITHOUT ROWID;
CREATE TABLE details (key TEXT PRIMARY KEY, diagnosis TEXT, behaviour BLOB, totals BLOB) WITHOUT ROWID;
CREATE TABLE logs (path TEXT PRIMARY KEY, size INTEGER, modified INTEGER, model TEXT, job TEXT, error_kind TEXT,
    error TEXT) WITHOUT ROWID;
CREATE INDEX bad_logs ON logs (error_kind) WHERE error_kind IS NOT NULL;
CREATE TABLE archives (path TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE VIEW findings AS SELECT jobs.key AS job, found.key AS pattern, json_extract(found.value, '$[0]') AS seconds,
    json_extract(found.value, '$[1]') AS worth_changing FROM jobs, json_each(jobs.patterns) AS found;
PRAGMA application_id = {};{})",
                       columns, store_application_id, additions_of_version_2);
}

std::string migration_statements() {
    std::string statements;
    for (const Column& column : job_columns().subspan(columns_of_version_1)) {
        statements += fmt::format("ALTER TABLE jobs ADD COLUMN {};", definition_of(column));
    }
    // Their logs must be read again.
    return statements.append("DELETE FROM archives;").append(additions_of_version_2);
}

std::string temporary_migration_statements() {
    std::vector<std::string> columns;
    for (const Column& column : job_columns()) {
        columns.push_back((columns.size() < columns_of_version_1 ? "" : "NULL AS ") + column.name);
    }
    return fmt::format("CREATE TEMP VIEW jobs AS SELECT {} FROM main.jobs", join(columns, ", "));
}

} // namespace iosage::fleet
