#include "fleet/schema.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "base/text.h"

namespace iosage::fleet {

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
                                             {"concentration", real}};
    return columns;
}

std::string job_column_list() {
    std::string list;
    for (const Column& column : job_columns()) {
        list += (list.empty() ? "" : ", ") + column.name;
    }
    return list;
}

std::string schema_statements() {
    constexpr std::array<std::string_view, 3> types{"INTEGER", "REAL", "TEXT"};
    std::string columns;
    for (const Column& column : job_columns()) {
        columns += fmt::format("{} {}, ", column.name, types[static_cast<std::size_t>(column.type)]);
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
PRAGMA application_id = {};
PRAGMA user_version = {};)",
                       columns, store_application_id, store_version);
}

} // namespace iosage::fleet
