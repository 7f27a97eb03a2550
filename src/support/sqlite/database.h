#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

/// SQLite, which is loaded on first use. Users' text reaches it only as bound values.
namespace iosage::sqlite {

struct Blob {
    std::string bytes;

    bool operator==(const Blob&) const = default;
};
/// A NaN is stored as null.
using Value = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;
using Row = std::vector<Value>;

class Database;
class RowBatch;
class WriterLock;

class Statement {
public:
    /// Starts it anew with these values.
    Statement& with(Row values);
    /// Returns whether there is another row.
    bool next();
    /// For a statement without results.
    void run(std::span<const Value> values);

    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    /// NaN for null.
    [[nodiscard]] double number(int column) const;
    /// Of a text or a blob; valid until the next row.
    [[nodiscard]] std::string_view text(int column) const;
    [[nodiscard]] Row row() const;

private:
    friend class Database;

    Statement(const Database& database, sqlite3_stmt* handle);
    void bind(std::span<const Value> values);

    const Database* database_;
    Row values_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// A connection, for one thread at a time. It must outlive its statements.
class Database {
public:
    /// `immutable` takes no lock, makes no file, and ignores a journal or a write-ahead log.
    enum class Access { existing, create, immutable };

    /// In memory.
    Database();
    Database(const std::string& path, Access access);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    void execute(const std::string& statements) const;
    [[nodiscard]] Statement query(const std::string& statement, Row values = {}) const;
    /// The first column of the first row; 0 if there is none.
    [[nodiscard]] std::int64_t integer(const std::string& statement, Row values = {}) const;
    /// The rows that the last statement has changed.
    [[nodiscard]] int changes() const;
    /// Calls `check` now and then while SQLite works. What that throws ends the statement, and is thrown on.
    void check_while_working(std::function<void()> check) const;
    /// From now on, the SQL function append_row(...) adds its arguments to this batch. That costs less than
    /// asking a statement for each column.
    void append_rows_to(RowBatch& batch) const;
    /// The database as a file would hold it.
    [[nodiscard]] std::string bytes() const;

private:
    friend class Statement;

    void open(const std::string& path, int flags, const char* file_system);
    /// Throws an Error that names the file.
    void check(int status) const;

    std::string name_;
    /// Null where the file system has locks.
    std::shared_ptr<WriterLock> lock_;
    mutable std::function<void()> check_;
    mutable std::exception_ptr thrown_;
    mutable RowBatch* batch_ = nullptr;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, nullptr};
};

/// Whether a file starts as SQLite's do.
bool is_database(const std::string& path);

/// Values as bytes for another process on a machine of the same kind, and back.
void pack(std::span<const Value> values, std::string& bytes);
/// Takes one packed row off the front.
Row unpack(std::string_view& bytes);

} // namespace iosage::sqlite
