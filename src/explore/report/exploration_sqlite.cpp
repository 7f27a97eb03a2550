#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/unicode.h"
#include "explore/report/exploration_report.h"
#include "explore/report/exploration_rows.h"
#include "support/sqlite/database.h"

namespace iosage::explore {
namespace {

sqlite::Value value_of(const Field& field) {
    if (const auto* text = std::get_if<std::string>(&field.value)) {
        return printable(*text);
    }
    const auto* number = std::get_if<double>(&field.value);
    if (number == nullptr) {
        return {};
    }
    const bool is_count =
        *number == std::trunc(*number) && std::abs(*number) < 9e18 && !field.name.ends_with("seconds");
    return is_count ? sqlite::Value(static_cast<std::int64_t>(*number)) : sqlite::Value(*number);
}

class Database {
public:
    Database() { database_.execute(fmt::format("PRAGMA user_version = {}; BEGIN", render::schema_version)); }

    /// `example` gives the columns, for a table that may have no rows.
    void create(std::string_view table, const Row& example) {
        std::vector<std::string> columns;
        for (const Field& field : example) {
            columns.push_back(fmt::format("\"{}\"", field.name));
        }
        database_.execute(fmt::format("CREATE TABLE {} ({})", table, join(columns, ", ")));
        insert_ = database_.query(fmt::format("INSERT INTO {} VALUES ({})", table,
                                              join(std::vector<std::string>(columns.size(), "?"), ", ")));
    }

    /// Into the table that was created last.
    void add(const Row& row) {
        sqlite::Row values(row.size());
        std::transform(row.begin(), row.end(), values.begin(), value_of);
        insert_.run(values);
    }

    std::string bytes() {
        database_.execute("COMMIT");
        return database_.bytes();
    }

private:
    sqlite::Database database_;
    sqlite::Statement insert_ = database_.query("SELECT 1");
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

} // namespace iosage::explore
