#include "explore/report/exploration_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "base/unicode.h"
#include "detect/budget/budget_report.h"
#include "explore/report/character_report.h"
#include "explore/report/html_report.h"
#include "render/render.h"
#include "render/table_writer.h"

namespace iosage::explore {
namespace {

using Layout = JsonWriter::Layout;

void write_fields(JsonWriter& json, const Row& row) {
    for (const Field& field : row) {
        render::Cell(field.value).write(json.key(field.name));
    }
}

template <class Items, class ToRow>
void write_list(JsonWriter& json, std::string_view name, const Items& items, ToRow to_row) {
    json.key(name).begin_array();
    for (const auto& item : items) {
        write_fields(json.begin_object(Layout::one_line), to_row(item));
        json.end_object();
    }
    json.end_array();
}

std::string exploration_csv(const Exploration& exploration) {
    std::string out;
    std::vector<render::Cell> cells{"view"};
    for (const Field& field : subject_row({}, {})) {
        cells.emplace_back(field.name);
    }
    render::append_csv_row(out, cells);
    for (const View& view : exploration.views) {
        for (const Subject& subject : view.subjects) {
            const Row row = subject_row(exploration.workload, subject);
            cells[0] = view.name;
            std::ranges::transform(row, cells.begin() + 1, &Field::value);
            render::append_csv_row(out, cells);
        }
    }
    return out;
}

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
        std::ranges::transform(row, values.begin(), value_of);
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

/// The bytes of a database file.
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

} // namespace

std::string exploration_json(const Exploration& exploration) {
    const Workload& workload = exploration.workload;
    const auto place_row = [](const Place& place) { return Row{{"name", place.name}, {"share", place.share}}; };
    std::string out;
    JsonWriter json(out);
    write_fields(json.begin_object().field("schema_version", render::schema_version).key("workload").begin_object(),
                 workload_row(exploration));
    json.end_object();
    if (exploration.diagnosis) {
        write_budget_json(json.field("verdict", name_of(exploration.diagnosis->verdict)),
                          exploration.diagnosis->budget);
    }
    json.key("findings").begin_array();
    for (const Bottleneck& finding : exploration.findings) {
        write_fields(json.begin_object(), finding_row(workload, finding));
        json.field("symptom_of", render::or_null(finding.symptom_of));
        write_list(json, "reasons", finding.reasons, reason_row);
        write_list(json, "top_files", finding.files, place_row);
        write_list(json, "top_processes", finding.processes, place_row);
        json.end_object();
    }
    json.end_array();
    write_list(json, "phases", exploration.phases.list, phase_row);
    write_list(json, "stragglers", exploration.phases.stragglers, straggler_row);
    std::array<std::size_t, size_bin_count> bins{};
    std::iota(bins.begin(), bins.end(), 0);
    write_list(json, "sizes", bins, [&](std::size_t bin) { return size_row(workload, bin); });
    write_character_json(json.key("calls_over_time"), exploration.character.get());
    write_resemblance_json(json.key("resemblance"), exploration.resemblance.get());
    json.key("views").begin_object();
    for (const View& view : exploration.views) {
        json.key(view.name).begin_object().field("subject_count", view.subject_count);
        write_list(json, "subjects", view.subjects,
                   [&](const Subject& subject) { return subject_row(workload, subject); });
        json.end_object();
    }
    json.end_object().field("warnings", exploration.warnings).end_object();
    return out + '\n';
}

std::string render_exploration(const Exploration& exploration, render::Format format, render::TextStyle style,
                               const std::vector<std::string>& page_views) {
    switch (format) {
    case render::Format::json:
        return exploration_json(exploration);
    case render::Format::csv:
        return exploration_csv(exploration);
    case render::Format::sqlite:
        return exploration_sqlite(exploration);
    case render::Format::html:
        return render_html(exploration);
    default:
        render::Document page;
        write_exploration_page(page, exploration, page_views);
        return render::as_text(page, format, style);
    }
}

} // namespace iosage::explore
