#include <fmt/format.h>
#include <sqlite3.h>

#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "base/unicode.h"
#include "report/exploration_report.h"
#include "report/exploration_rows.h"

namespace iosage {
namespace {

const SharedLibrary& sqlite() {
    static const SharedLibrary library("SQLite", {IOSAGE_SQLITE3_LIBRARY, "libsqlite3.so.0"},
                                       "install libsqlite3, or use --format csv");
    return library;
}

// Looked up once, as binding is done for every cell.
#define SQLITE(name)                                                                                                   \
    ([] {                                                                                                              \
        static auto* const function = IOSAGE_FUNCTION(sqlite(), sqlite3_##name);                                       \
        return function;                                                                                               \
    }())

/// A database in memory. Users' text reaches it only as bound values.
class Database {
public:
    Database() {
        sqlite3* opened = nullptr;
        const int status = SQLITE(open)(":memory:", &opened);
        handle_.reset(opened);
        check(status);
        run(fmt::format("PRAGMA user_version = {}", schema_version));
        run("BEGIN");
    }

    /// `example` gives the columns, for a table that may have no rows.
    void create(std::string_view table, const Row& example) {
        std::vector<std::string> columns;
        for (const Field& field : example) {
            columns.push_back(fmt::format("\"{}\"", field.name));
        }
        run(fmt::format("CREATE TABLE {} ({})", table, join(columns, ", ")));
        const std::string insert =
            fmt::format("INSERT INTO {} VALUES ({})", table, join(std::vector<std::string>(columns.size(), "?"), ", "));
        sqlite3_stmt* prepared = nullptr;
        check(SQLITE(prepare_v2)(handle_.get(), insert.c_str(), -1, &prepared, nullptr));
        insert_.reset(prepared);
    }

    /// Into the table that was created last.
    void add(const Row& row) {
        int column = 0;
        for (const Field& field : row) {
            check(bind(++column, field));
        }
        check(SQLITE(step)(insert_.get()));
        check(SQLITE(reset)(insert_.get()));
    }

    std::string bytes() {
        run("COMMIT");
        sqlite3_int64 size = 0;
        const std::unique_ptr<unsigned char, void (*)(void*)> image(SQLITE(serialize)(handle_.get(), "main", &size, 0),
                                                                    SQLITE(free));
        check(image ? SQLITE_OK : SQLITE_NOMEM);
        return {reinterpret_cast<const char*>(image.get()), static_cast<std::size_t>(size)};
    }

private:
    int bind(int column, const Field& field) {
        if (const auto* raw = std::get_if<std::string>(&field.value)) {
            const std::string text = printable(*raw);
            return SQLITE(bind_text64)(insert_.get(), column, text.data(), text.size(), SQLITE_TRANSIENT,
                                       SQLITE_UTF8); // NOLINT(performance-no-int-to-ptr)
        }
        const auto* number = std::get_if<double>(&field.value);
        if (number == nullptr) {
            return SQLITE(bind_null)(insert_.get(), column);
        }
        const bool is_count =
            *number == std::trunc(*number) && std::abs(*number) < 9e18 && !field.name.ends_with("seconds");
        return is_count ? SQLITE(bind_int64)(insert_.get(), column, static_cast<sqlite3_int64>(*number))
                        : SQLITE(bind_double)(insert_.get(), column, *number);
    }

    void run(const std::string& statement) {
        check(SQLITE(exec)(handle_.get(), statement.c_str(), nullptr, nullptr, nullptr));
    }

    static void check(int status) {
        if (status != SQLITE_OK && status != SQLITE_DONE) {
            throw Error(ErrorKind::io, "SQLite", SQLITE(errstr)(status),
                        "write fewer rows with --top, or use --format csv");
        }
    }

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, SQLITE(close)};
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> insert_{nullptr, SQLITE(finalize)};
};

Row after(std::string_view name, const std::string& value, Row row) {
    row.insert(row.begin(), {name, value});
    return row;
}

template <class Item, class ToRow>
void add_table(Database& database, std::string_view table, const std::vector<Item>& items, ToRow to_row) {
    database.create(table, to_row(Item()));
    for (const Item& item : items) {
        database.add(to_row(item));
    }
}

} // namespace

std::string exploration_sqlite(const Exploration& exploration) {
    const Workload& workload = exploration.workload;
    Database database;
    database.create("workload", workload_row(exploration));
    database.add(workload_row(exploration));
    add_table(database, "findings", exploration.findings,
              [&](const Bottleneck& finding) { return finding_row(workload, finding); });
    database.create("reasons", after("finding", "", reason_row({})));
    for (const Bottleneck& finding : exploration.findings) {
        for (const Reason& reason : finding.reasons) {
            database.add(after("finding", finding.id, reason_row(reason)));
        }
    }
    database.create("subjects", after("view", "", subject_row(workload, {})));
    for (const View& view : exploration.views) {
        for (const Subject& subject : view.subjects) {
            database.add(after("view", view.name, subject_row(workload, subject)));
        }
    }
    add_table(database, "phases", exploration.phases.list, phase_row);
    add_table(database, "stragglers", exploration.phases.stragglers, straggler_row);
    database.create("sizes", size_row(workload, 0));
    for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
        database.add(size_row(workload, bin));
    }
    add_table(database, "warnings", exploration.warnings,
              [](const std::string& warning) { return Row{{"text", warning}}; });
    return database.bytes();
}

} // namespace iosage
