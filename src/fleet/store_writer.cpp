#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "fleet/job_row.h"
#include "fleet/schema.h"
#include "fleet/store.h"

namespace iosage::fleet {
namespace {

using sqlite::Row;
using sqlite::Value;

/// A path through an archive that exists fails for another reason.
bool is_gone(const std::string& path) {
    return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT;
}

std::string places(std::size_t count) {
    return join(std::vector<std::string>(count, "?"), ", ");
}

Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(printable(text));
}

std::string text_of(const Value& value) {
    return std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : "";
}

/// A row of this version outranks an older one, and a whole log a damaged copy.
std::pair<bool, bool> quality_of(const Value& verdict, const Value& complete) {
    return {verdict != Value(), complete == Value(std::int64_t{1})};
}

} // namespace

StoreWriter::StoreWriter(const Store& store)
    : database_(store.database()),
      find_log_(database_.query(
          "SELECT size, modified, (SELECT model FROM jobs WHERE key = job AND verdict IS NOT NULL), job, error_kind "
          "FROM logs WHERE path = ?")),
      put_log_(database_.query("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")),
      find_job_(database_.query("SELECT model, source, verdict, complete FROM jobs WHERE key = ?")),
      add_job_(database_.query(
          fmt::format("INSERT OR IGNORE INTO jobs ({}) VALUES ({})", job_column_list(), places(column::count)))),
      replace_job_(
          database_.query(fmt::format("REPLACE INTO jobs ({}) VALUES ({})", job_column_list(), places(column::count)))),
      put_details_(database_.query("REPLACE INTO details VALUES (?, ?, ?, ?)")) {
    for (auto rows = database_.query("SELECT key FROM jobs WHERE complete = 0"); rows.next();) {
        incomplete_starts_.emplace(start_in_key(rows.text(0)));
    }
}

StoreWriter::~StoreWriter() {
    try {
        if (transaction_) {
            database_.execute("ROLLBACK");
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
        // After a full disk, SQLite has rolled back by itself.
    }
}

void StoreWriter::begin() {
    if (!transaction_) {
        database_.execute("BEGIN IMMEDIATE");
        transaction_.emplace();
    }
}

std::optional<Stamp> StoreWriter::stamp_of(const std::string& path, const std::string& model) {
    if (!had_logs_) {
        return std::nullopt;
    }
    // Outside a transaction, each look-up would lock the file and read its header.
    begin();
    const bool is_done = find_log_.with({printable(path)}).next() && find_log_.text(2) == model && find_log_.is_null(4);
    const auto stamp = is_done ? std::optional(Stamp{find_log_.integer(0), find_log_.integer(1)}) : std::nullopt;
    find_log_.with({});
    return stamp;
}

bool StoreWriter::has_archive(const std::string& path, const std::string& state) {
    return database_.integer("SELECT 1 FROM archives WHERE path = ? AND state = ?", {printable(path), state}) == 1;
}

StoreWriter::Change StoreWriter::add(const JobEntry& entry) {
    begin();
    Change change = Change::added;
    add_job_.run(entry.job);
    if (database_.changes() == 0) {
        find_job_.with({entry.job[column::key]}).next();
        const Row held = find_job_.row();
        find_job_.with({});
        const std::string model = text_of(entry.job[column::model]);
        const auto quality = quality_of(entry.job[column::verdict], entry.job[column::complete]);
        const auto held_quality = quality_of(held[2], held[3]);
        if (quality < held_quality && !text_of(held[0]).empty()) {
            return Change::duplicate;
        }
        const bool is_same = model == text_of(held[0]) && quality == held_quality;
        change = model.empty() || is_same ? Change::duplicate : Change::updated;
        // Of a log's copies the first by name stands, whichever was read first. A row from a table never replaces one.
        const std::string source = text_of(held[1]);
        const std::string offered = text_of(entry.job[column::source]);
        if (change == Change::duplicate &&
            (model.empty() || source == offered || (source < offered && (!is_gone(source) || is_gone(offered))))) {
            return change;
        }
        if (change == Change::updated && !std::exchange(has_updated_, true)) {
            // An archive that was read with the earlier model may hold this job.
            database_.execute("DELETE FROM archives");
        }
        replace_job_.run(entry.job);
    }
    if (!entry.details.empty()) {
        put_details_.run(entry.details);
        has_added_ = true;
        const std::string_view start = start_in_key(std::get<std::string>(entry.job[column::key]));
        if (entry.job[column::complete] == Value(std::int64_t{0})) {
            incomplete_starts_.emplace(start);
        }
        if (incomplete_starts_.contains(start)) {
            starts_to_check_.emplace(start);
        }
    }
    return change;
}

/// A damaged copy of a log has lost records, and so has another key. It must not count as a second job.
void StoreWriter::remove_damaged_copies(const std::string& start) {
    std::map<std::pair<std::string, std::string>, std::string> fullest;
    std::vector<std::pair<std::string, std::string>> copies;
    auto rows = database_.query(
        "SELECT key, source, complete, printf('%s %s %s %s %s', job_id, user_id, processes, runtime_seconds, "
        "application) FROM jobs WHERE key > ?1 AND key < ?1 || 'g' AND model != '' "
        "ORDER BY complete DESC, bytes_read + bytes_written DESC, posix_opens DESC, key",
        {start});
    while (rows.next()) {
        const auto [kept, is_new] =
            fullest.try_emplace({std::string(log_name(rows.text(1))), std::string(rows.text(3))}, rows.text(0));
        if (!is_new && rows.integer(2) == 0) {
            copies.emplace_back(rows.text(0), kept->second);
        }
    }
    for (const auto& [copy, kept] : copies) {
        replace_copy(copy, kept);
    }
}

void StoreWriter::finish() {
    std::map<std::pair<std::string, std::string>, std::string> undated;
    const auto select = [&](std::string_view condition) {
        return database_.query(fmt::format("SELECT key, source, printf('%s %s %s', bytes_read, bytes_written, "
                                           "posix_opens) FROM jobs WHERE model != '' AND {}",
                                           condition));
    };
    const auto identity = [](const sqlite::Statement& row) {
        return std::pair(std::string(log_name(row.text(1))), std::string(row.text(2)));
    };
    // Copies that have lost their job record lie among the first keys, far from their whole logs.
    for (auto rows = select("complete = 0 AND start_time IS NULL"); has_added_ && rows.next();) {
        undated.emplace(identity(rows), rows.text(0));
    }
    std::vector<std::pair<std::string, std::string>> copies;
    for (auto rows = select("start_time IS NOT NULL"); !undated.empty() && rows.next();) {
        if (const auto copy = undated.extract(identity(rows))) {
            copies.emplace_back(copy.mapped(), rows.text(0));
        }
    }
    for (const auto& [copy, kept] : copies) {
        replace_copy(copy, kept);
    }
    commit();
}

void StoreWriter::replace_copy(const std::string& copy, const std::string& kept) {
    begin();
    database_.query("UPDATE logs SET job = ? WHERE job = ?", {kept, copy}).next();
    superseded_.push_back(copy);
}

void StoreWriter::add(const LogEntry& entry) {
    begin();
    Row row{printable(entry.path),    entry.stamp.size,
            entry.stamp.modified,     entry.model,
            text_or_null(entry.job),  text_or_null(entry.error_kind),
            text_or_null(entry.error)};
    put_log_.run(row);
    if (database_.changes() > 0) {
        return;
    }
    find_log_.with({row[0]}).next();
    const std::string earlier(find_log_.text(3));
    find_log_.with({});
    if (entry.job.empty()) {
        // What it said while it could be read is kept.
        row[4] = text_or_null(earlier);
    } else if (!earlier.empty() && earlier != entry.job) {
        superseded_.push_back(earlier);
    }
    database_.query("REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)").run(row);
}

void StoreWriter::adopt(const LogEntry& entry) {
    const bool is_good_here = find_log_.with({entry.path}).next() && find_log_.is_null(4);
    find_log_.with({});
    if (entry.error_kind.empty() || !is_good_here) {
        add(entry);
        superseded_.clear();
    }
}

void StoreWriter::add_archive(const std::string& path, const std::string& state) {
    begin();
    database_.query("REPLACE INTO archives VALUES (?, ?)", {printable(path), state}).next();
}

void StoreWriter::forget_failure(const std::string& path) {
    if (!had_logs_) {
        return;
    }
    begin();
    database_.query("DELETE FROM logs WHERE path = ? AND job IS NULL", {printable(path)}).next();
}

void StoreWriter::forget_failures_below(const std::string& folder, bool only_of_removed_files) {
    std::vector<std::string> paths;
    for (auto rows = database_.query("SELECT path FROM logs WHERE error_kind IS NOT NULL AND instr(path, ?) = 1",
                                     {printable(folder) + '/'});
         had_logs_ && rows.next();) {
        paths.emplace_back(rows.text(0));
    }
    for (const std::string& path : paths) {
        if (!only_of_removed_files || is_gone(path)) {
            forget_failure(path);
        }
    }
}

std::size_t StoreWriter::remove_table(const std::string& path) {
    begin();
    const std::string prefix = printable(path) + ':';
    database_.query("DELETE FROM jobs WHERE model = '' AND instr(source, ?) = 1", {prefix}).next();
    return static_cast<std::size_t>(database_.changes());
}

void StoreWriter::commit_if_due() {
    if (transaction_ && transaction_->seconds() >= 1) {
        commit();
    }
}

void StoreWriter::commit() {
    if (!transaction_) {
        return;
    }
    for (const std::string& start : std::exchange(starts_to_check_, {})) {
        remove_damaged_copies(start);
    }
    if (!superseded_.empty()) {
        database_.execute("CREATE TEMP TABLE superseded (key TEXT PRIMARY KEY)");
        for (const std::string& key : std::exchange(superseded_, {})) {
            database_.query("REPLACE INTO superseded VALUES (?)", {key}).next();
        }
        database_.execute("DELETE FROM superseded WHERE key IN (SELECT job FROM logs WHERE job IN superseded);"
                          "DELETE FROM jobs WHERE key IN superseded; DELETE FROM details WHERE key IN superseded;"
                          "DROP TABLE superseded");
    }
    database_.execute("COMMIT");
    transaction_.reset();
}

void merge(const Store& from, StoreWriter& into, ChangeCounts& counts) {
    const sqlite::Database& database = from.database();
    sqlite::Statement details = database.query("SELECT key, diagnosis, behaviour, totals FROM details WHERE key = ?");
    for (auto jobs = database.query(fmt::format("SELECT {} FROM jobs", job_column_list())); jobs.next();) {
        JobEntry entry{jobs.row(), {}};
        entry.details = details.with({entry.job[column::key]}).next() ? details.row() : Row();
        counts.count(into.add(entry));
        into.commit_if_due();
    }
    // After the jobs, so that a merge that is killed leaves no log marked as done without its job.
    for (auto logs = database.query("SELECT path, size, modified, model, job, error_kind, error FROM logs");
         logs.next();) {
        const auto text = [&](int column) { return std::string(logs.text(column)); };
        into.adopt(LogEntry{text(0), {logs.integer(1), logs.integer(2)}, text(3), text(4), text(5), text(6)});
        into.commit_if_due();
    }
    into.finish();
}

} // namespace iosage::fleet
