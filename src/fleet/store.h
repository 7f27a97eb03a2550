#pragma once

#include <optional>
#include <set>

#include "base/calendar.h"
#include "support/sqlite/database.h"

namespace iosage::fleet {

/// An open fleet store. A file that is something else, or of a newer version, is refused and left as it is.
class Store {
public:
    enum class Access { read, write };

    /// An empty one, in memory.
    Store();
    /// For writing, it is made or migrated if need be. Reading never changes it.
    Store(const std::string& path, Access access);

    [[nodiscard]] const sqlite::Database& database() const { return database_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::int64_t bytes() const {
        return database_.integer("PRAGMA page_count") * database_.integer("PRAGMA page_size");
    }

private:
    /// 0 for an empty database.
    [[nodiscard]] std::int64_t checked_version() const;

    std::string name_;
    sqlite::Database database_;
};

/// By its first bytes.
bool is_store(const std::string& path);

/// What says whether a file has changed.
struct Stamp {
    std::int64_t size = -1;
    std::int64_t modified = 0;

    bool operator==(const Stamp&) const = default;
};

struct LogEntry {
    std::string path;
    Stamp stamp;
    std::string model;
    /// The key of its job; empty for a bad log.
    std::string job;
    std::string error_kind;
    std::string error;
};

/// A row of `jobs`, and one of `details` or none.
struct JobEntry {
    sqlite::Row job;
    sqlite::Row details;
};

/// Adds to a store. A log and its job are saved together or not at all, and what is not committed is dropped.
class StoreWriter {
public:
    enum class Change { added, updated, duplicate };

    explicit StoreWriter(const Store& store);
    StoreWriter(const StoreWriter&) = delete;
    StoreWriter& operator=(const StoreWriter&) = delete;
    ~StoreWriter();

    /// The stamp of a log that this model has diagnosed.
    std::optional<Stamp> stamp_of(const std::string& path, const std::string& model);
    /// Whether an archive has been read to its end in this state.
    bool has_archive(const std::string& path, const std::string& state);

    Change add(const JobEntry& entry);
    /// A job that was read from this path before is removed, unless another log has it too.
    void add(const LogEntry& entry);
    /// From another store, which may be older or of another machine: nothing is removed, and no good log turns bad.
    void adopt(const LogEntry& entry);
    void add_archive(const std::string& path, const std::string& state);
    /// Removes the jobs that were read from a table, before that is read again, and returns their number.
    std::size_t remove_table(const std::string& path);
    /// For a folder, archive or table that could not be read before.
    void forget_failure(const std::string& path);
    void forget_failures_below(const std::string& folder, bool only_of_removed_files);

    /// Call it between logs. It commits about once a second.
    void commit_if_due();
    void commit();
    /// The last commit of a scan or merge.
    void finish();

private:
    void begin();
    void replace_copy(const std::string& copy, const std::string& kept);
    void remove_damaged_copies(const std::string& start);

    const sqlite::Database& database_;
    sqlite::Statement find_log_;
    sqlite::Statement put_log_;
    sqlite::Statement find_job_;
    sqlite::Statement add_job_;
    sqlite::Statement replace_job_;
    sqlite::Statement put_details_;
    /// Jobs whose log has since changed.
    std::vector<std::string> superseded_;
    /// The starts of the keys of incomplete jobs, and those at which a job has been added since the last commit.
    std::set<std::string, std::less<>> incomplete_starts_;
    std::set<std::string> starts_to_check_;
    std::optional<Stopwatch> transaction_;
    bool has_added_ = false;
    bool has_updated_ = false;
    bool had_logs_ = database_.integer("SELECT 1 FROM logs LIMIT 1") == 1;
};

struct ChangeCounts {
    std::size_t added = 0;
    /// By another model or version than before, or from a better copy of the log.
    std::size_t updated = 0;
    /// Copies of jobs that the store has.
    std::size_t duplicates = 0;

    void count(StoreWriter::Change change) {
        using Change = StoreWriter::Change;
        ++(change == Change::added ? added : (change == Change::updated ? updated : duplicates));
    }
};

/// Adds all of one store to another. Where their models differ, the added one's row stands.
void merge(const Store& from, StoreWriter& into, ChangeCounts& counts);

} // namespace iosage::fleet
