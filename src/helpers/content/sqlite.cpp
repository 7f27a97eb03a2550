#include <fmt/format.h>

#include <filesystem>

#include "base/folders.h"
#include "base/text.h"
#include "helpers/content/formats.h"
#include "support/sqlite/database.h"

namespace iosage::content {
namespace {

using sqlite::Database;
using sqlite::Statement;

void check_settled(const std::string& path) {
    // SQLite puts these beside the file that a link leads to.
    const std::string real = std::filesystem::canonical(path);
    if (path_exists(real + "-wal") && std::filesystem::file_size(real + "-wal") > 0) {
        refuse("some of the database is still in its -wal file");
    }
    if (path_exists(real + "-journal")) {
        // A commit that keeps the journal empties it or zeroes its header.
        const bool is_hot =
            !is_file(real + "-journal") ||
            InputFile::open(real + "-journal").head().substr(0, 8).find_first_not_of('\0') != std::string_view::npos;
        if (is_hot) {
            refuse("the database has an unfinished transaction in its -journal file");
        }
    }
}

std::string identifier(std::string_view name) {
    std::string text = "\"";
    for (const char c : name) {
        text.append(c == '"' ? 2 : 1, c);
    }
    return text + '"';
}

/// The order is total and explicit, so no index can change it.
std::string query_of_rows(const Database& database, const std::string& table) {
    // Only a table WITHOUT ROWID is also an index.
    Statement key =
        database.query("SELECT name, coll, desc FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno", {table});
    std::vector<std::string> order;
    while (key.next()) {
        order.push_back(fmt::format("{} COLLATE {} {}", identifier(key.text(0)), identifier(key.text(1)),
                                    key.integer(2) == 0 ? "ASC" : "DESC"));
    }
    if (!order.empty()) {
        return fmt::format("SELECT * FROM {} NOT INDEXED ORDER BY {}", identifier(table), join(order, ", "));
    }
    for (const std::string rowid : {"rowid", "_rowid_", "oid"}) {
        if (database.integer("SELECT 1 FROM pragma_table_xinfo(?) WHERE lower(name) = ?", {table, rowid}) == 0) {
            return fmt::format("SELECT {1}, * FROM {0} NOT INDEXED ORDER BY {1}", identifier(table), rowid);
        }
    }
    refuse("the columns of table " + table + " hide its rowid");
}

std::string_view stored_bytes(const sqlite::Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        return bytes_of(*whole);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return bytes_of(*real);
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    const auto* blob = std::get_if<sqlite::Blob>(&value);
    return blob == nullptr ? std::string_view() : blob->bytes;
}

Summary digest_rows(Statement rows) {
    Digest digest;
    std::uint64_t bytes = 0;
    while (rows.next()) {
        for (const sqlite::Value& value : rows.row()) {
            const std::string_view stored = stored_bytes(value);
            digest.number(value.index());
            digest.field(stored);
            bytes += stored.size();
        }
    }
    return {bytes, digest.value()};
}

} // namespace

Summary digest_sqlite(const InputFile& file) {
    check_settled(file.name());
    const Database database(file.name(), Database::Access::immutable);
    // SQLite reads the missing end of a page as zeros.
    if (static_cast<std::uint64_t>(database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size")) >
        file.size()) {
        refuse("the database is cut short");
    }
    if (database.integer("SELECT encoding = 'UTF-8' FROM pragma_encoding") == 0) {
        refuse("the database's text is not UTF-8");
    }
    Digest digest;
    digest.part(digest_rows(database.query("SELECT * FROM pragma_user_version, pragma_application_id")));
    // SQLite normalises the first words of a definition. The indexes of constraints have none.
    const std::string schema = "FROM sqlite_master WHERE name NOT GLOB 'sqlite_stat[1-4]' "
                               "AND (type <> 'index' OR sql GLOB 'CREATE UNIQUE *')";
    digest.part(digest_rows(database.query("SELECT type, name, sql " + schema + " ORDER BY type, name")));
    // A virtual table has no pages. It keeps its data in ordinary tables.
    Statement tables = database.query("SELECT name " + schema + " AND type = 'table' AND rootpage > 0 ORDER BY name");
    std::uint64_t bytes = 0;
    while (tables.next()) {
        const Summary rows = digest_rows(database.query(query_of_rows(database, std::string(tables.text(0)))));
        digest.part(rows);
        bytes += rows.bytes;
    }
    return {bytes, digest.value()};
}

} // namespace iosage::content
