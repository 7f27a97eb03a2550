#include <fmt/format.h>

#include "base/option_values.h"
#include "fleet/report/conversation_page.h"
#include "fleet/report/fleet_report.h"
#include "fleet/selected_jobs.h"
#include "python/commands.h"

namespace iosage::python {
namespace {

std::string store_path(const Arguments& arguments) {
    return arguments.text("store").value_or("");
}

fleet::SelectedJobs selected_jobs(const Arguments& arguments) {
    const auto day = [&](const std::string& name) {
        const auto text = arguments.text(name);
        return text ? std::optional(day_option(name, *text)) : std::nullopt;
    };
    const fleet::Filter filter{.since = day("since"),
                               .until = day("until"),
                               .users = arguments.list("user"),
                               .applications = arguments.list("application"),
                               .patterns = arguments.list("pattern"),
                               .least_processes = arguments.integer("min_processes", 0).value_or(0),
                               .least_bytes = size_option("min_bytes", arguments.text("min_bytes").value_or("0")),
                               .verdicts = arguments.list("verdict")};
    return {store_path(arguments), filter, arguments.has("anonymize"), arguments.settings()};
}

fleet::Stats stats_of(const fleet::SelectedJobs& chosen, const Arguments& arguments) {
    fleet::StatsRequest request{.keeps_all = !arguments.has("clean")};
    if (const auto name = arguments.text("by")) {
        request.period = static_cast<fleet::Period>(choice_option("by", *name, fleet::period_names));
    }
    if (const auto top = arguments.integer("top", 1)) {
        request.top = static_cast<std::size_t>(*top);
    }
    return chosen.stats(request, arguments.text("sacct").value_or(""));
}

/// We do not trust a file's schema, and some versions of SQLite then refuse the JSON functions in its views. So our
/// own definitions stand in for them.
void define_views(const sqlite::Database& database) {
    constexpr std::string_view create = "CREATE VIEW";
    const std::string schema = fleet::schema_statements();
    for (std::size_t start = schema.find(create); start != std::string::npos; start = schema.find(create, start)) {
        start += create.size();
        database.execute("CREATE TEMP VIEW" + schema.substr(start, schema.find(';', start) - start));
    }
}

/// Its columns, without rows. Only a single SELECT can stand in the brackets, so this refuses all that could write,
/// even to another file.
Frame columns_of_query(const sqlite::Database& database, const std::string& query, const sqlite::Row& parameters) {
    database.execute("PRAGMA query_only = OFF");
    define_views(database);
    database.query(fmt::format("CREATE TEMP TABLE iosage_answer AS SELECT * FROM ({}\n) LIMIT 0", query), parameters)
        .next();
    database.execute("PRAGMA query_only = ON");
    Frame frame;
    for (auto columns = database.query("PRAGMA temp.table_info(iosage_answer)"); columns.next();) {
        const std::string_view type = columns.text(2);
        const Column::Kind number = type == "REAL" ? Column::Kind::real : Column::Kind::integer;
        frame.emplace_back(std::string(columns.text(1)), type == "TEXT" ? Column::Kind::text : number);
    }
    return frame;
}

/// SQLite would take the missing ones for NULL. It refuses a value that has no place.
bool lacks_parameters(const sqlite::Database& database, const std::string& query, sqlite::Row parameters) {
    parameters.emplace_back();
    try {
        static_cast<void>(database.query(query, std::move(parameters)));
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

Result fleet_open(const Arguments& arguments) {
    fleet::open_fleet(store_path(arguments));
    return {};
}

Frame fleet_jobs(const Arguments& arguments) {
    const fleet::SelectedJobs chosen = selected_jobs(arguments);
    const fleet::JobExport jobs(chosen.patterns, chosen.aliases);
    Frame frame;
    for (const render::Column& column : jobs.columns()) {
        frame.emplace_back(column.name, static_cast<Column::Kind>(column.type));
    }
    for (auto rows = chosen.filter.select(*chosen.store, fleet::job_column_list()); rows.next();) {
        add_row(frame, jobs.row(rows.row()));
        arguments.check_interrupt();
    }
    return frame;
}

Result fleet_stats(const Arguments& arguments) {
    return {[stats = stats_of(selected_jobs(arguments), arguments)](render::Format format) {
        return fleet::render_stats(stats, format, {});
    }};
}

Frame fleet_pages(const Arguments& arguments) {
    const render::Format format = fleet::page_format("format", arguments.text("format").value_or("html"));
    const fleet::SelectedJobs chosen = selected_jobs(arguments);
    const diagnose::Diagnoser diagnoser(arguments.settings(), advise::DetectorKind::model);
    Frame frame;
    for (const char* name : {"user", "application", "path"}) {
        frame.emplace_back(name, Column::Kind::text);
    }
    for (const auto& [user, application, path] : fleet::write_pages(
             stats_of(chosen, arguments), *chosen.store, diagnoser, arguments.text("folder").value_or("."), format)) {
        add_row(frame, {user, application, path});
    }
    return frame;
}

Frame fleet_sql(const Arguments& arguments, const sqlite::Row& parameters) {
    const auto opened = fleet::open_fleet(store_path(arguments));
    const sqlite::Database& database = opened->database();
    database.check_while_working(arguments.check_interrupt);
    std::string query = arguments.text("query").value_or("");
    query.erase(query.find_last_not_of("; \t\r\n") + 1);
    const auto mistake = [](std::string_view cause) {
        return usage_error(fmt::format("the query fails: {}", cause),
                           "write one SELECT, with a parameter for each ?; docs/fleet-store.md lists the tables");
    };
    Frame frame;
    std::optional<sqlite::Statement> rows;
    try {
        frame = columns_of_query(database, query, parameters);
        rows = database.query(query, parameters);
    } catch (const Error& error) {
        throw error.kind() == ErrorKind::invalid ? mistake(error.cause()) : error;
    }
    if (lacks_parameters(database, query, parameters)) {
        throw mistake("there are too few parameters");
    }
    while (rows->next()) {
        add_row(frame, rows->row());
    }
    return frame;
}

} // namespace iosage::python
