#include "support/sqlite/database.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/input_guard.h"
#include "base/output_file.h"
#include "base/shared_library.h"
#include "support/sqlite/row_batch.h"
#include "support/sqlite/writer_lock.h"

namespace iosage::sqlite {
namespace {

const SharedLibrary& sqlite() {
    static const SharedLibrary library("SQLite", {IOSAGE_SQLITE3_LIBRARY, "libsqlite3.so.0"},
                                       "install libsqlite3-0 (Debian, Ubuntu) or libsqlite (conda-forge)");
    return library;
}

// Looked up once, as some are called for every cell.
#define SQLITE(name)                                                                                                   \
    ([] {                                                                                                              \
        static auto* const function = IOSAGE_FUNCTION(sqlite(), sqlite3_##name);                                       \
        return function;                                                                                               \
    }())

/// Lustre has none unless it is mounted with them.
bool lacks_locks(const std::string& path) {
    const Descriptor folder(::open(std::filesystem::path(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    struct flock lock{.l_type = F_RDLCK};
    return ::fcntl(folder.get(), F_GETLK, &lock) != 0 && (errno == ENOSYS || errno == ENOLCK);
}

std::string uri_of(const std::string& absolute_path) {
    std::string uri = "file://";
    for (const char c : absolute_path) {
        uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
    }
    return uri;
}

} // namespace

Statement::Statement(const Database& database, sqlite3_stmt* handle)
    : database_(&database), handle_(handle, SQLITE(finalize)) {}

void Statement::bind(std::span<const Value> values) {
    sqlite3_stmt* const handle = handle_.get();
    SQLITE(reset)(handle);
    int place = 0;
    for (const Value& value : values) {
        ++place;
        if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            database_->check(SQLITE(bind_int64)(handle, place, *whole));
        } else if (const auto* real = std::get_if<double>(&value)) {
            database_->check(SQLITE(bind_double)(handle, place, *real));
        } else if (const auto* text = std::get_if<std::string>(&value)) {
            database_->check(SQLITE(bind_text64)(handle, place, text->data(), text->size(), nullptr, SQLITE_UTF8));
        } else if (const auto* blob = std::get_if<Blob>(&value)) {
            database_->check(SQLITE(bind_blob64)(handle, place, blob->bytes.data(), blob->bytes.size(), nullptr));
        } else {
            database_->check(SQLITE(bind_null)(handle, place));
        }
    }
}

Statement& Statement::with(Row values) {
    values_ = std::move(values);
    bind(values_);
    return *this;
}

bool Statement::next() {
    const int status = SQLITE(step)(handle_.get());
    database_->check(status);
    return status == SQLITE_ROW;
}

void Statement::run(std::span<const Value> values) {
    bind(values);
    next();
}

bool Statement::is_null(int column) const {
    return SQLITE(column_type)(handle_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
    return SQLITE(column_int64)(handle_.get(), column);
}

double Statement::number(int column) const {
    sqlite3_value* const value = SQLITE(column_value)(handle_.get(), column);
    return SQLITE(value_type)(value) == SQLITE_NULL ? NAN : SQLITE(value_double)(value);
}

std::string_view Statement::text(int column) const {
    sqlite3_value* const value = SQLITE(column_value)(handle_.get(), column);
    const auto* start = static_cast<const char*>(SQLITE(value_blob)(value));
    return start == nullptr ? "" : std::string_view(start, static_cast<std::size_t>(SQLITE(value_bytes)(value)));
}

Row Statement::row() const {
    Row values(static_cast<std::size_t>(SQLITE(column_count)(handle_.get())));
    int column = 0;
    for (Value& value : values) {
        const int type = SQLITE(column_type)(handle_.get(), column);
        if (type == SQLITE_INTEGER) {
            value = integer(column);
        } else if (type == SQLITE_FLOAT) {
            value = number(column);
        } else if (type == SQLITE_TEXT) {
            value = std::string(text(column));
        } else if (type == SQLITE_BLOB) {
            value = Blob{std::string(text(column))};
        }
        ++column;
    }
    return values;
}

Database::Database() : name_("SQLite") {
    open(":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
}

Database::Database(const std::string& path, Access access) : name_(path) {
    // Absolute, as SQLite gives a meaning to names such as ":memory:" and "file:x".
    const std::string whole = std::filesystem::absolute(path);
    if (access == Access::create) {
        // SQLite gives its journals the mode of the database.
        create_private_file(whole);
    }
    note_input(whole);
    if (access == Access::immutable) {
        open(uri_of(whole) + "?immutable=1", SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
        return;
    }
    // Even a reader may have to undo what a killed writer left. Without the right to write, it just reads.
    int flags = SQLITE_OPEN_READWRITE | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
    const bool is_unlocked = lacks_locks(whole);
    if (is_unlocked && access == Access::create) {
        lock_ = std::make_shared<WriterLock>(whole);
    } else if (is_unlocked) {
        WriterLock::check_free(whole);
        // It would take the journal of a writer that starts later for a killed one's.
        flags = ::access((whole + "-journal").c_str(), F_OK) == 0 ? flags : SQLITE_OPEN_READONLY;
    }
    open(whole, flags, is_unlocked ? "unix-none" : nullptr);
    // Long enough to wait for another process's commit on a slow file system.
    constexpr int busy_timeout_ms = 120'000;
    SQLITE(busy_timeout)(handle_.get(), busy_timeout_ms);
}

void Database::open(const std::string& path, int flags, const char* file_system) {
    // Counting its allocations would take a lock for each. This is refused, harmlessly, once it is in use.
    static const int configured = SQLITE(config)(SQLITE_CONFIG_MEMSTATUS, 0);
    static_cast<void>(configured);
    sqlite3* opened = nullptr;
    const int status = SQLITE(open_v2)(path.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, file_system);
    handle_ = {opened, SQLITE(close_v2)};
    check(status);
}

void Database::check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) {
        return;
    }
    const int code = SQLITE(system_errno)(handle_.get());
    const char* message = SQLITE(errmsg)(handle_.get());
    switch (status) {
    case SQLITE_CANTOPEN:
        throw system_error(name_, "open", code == 0 ? EACCES : code);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        throw Error(
            ErrorKind::io, name_, code == 0 ? message : std::generic_category().message(code),
            "make room, or check the disk and your quota; what was saved is whole, and the same command goes on");
    case SQLITE_READONLY:
        throw Error(ErrorKind::io, name_, "it cannot be written", "check your permissions for it and for its folder");
    case SQLITE_BUSY:
        throw Error(ErrorKind::io, name_, "another program keeps it locked", "wait for that to end");
    case SQLITE_INTERRUPT:
        std::rethrow_exception(std::exchange(thrown_, nullptr));
    case SQLITE_NOMEM:
        throw std::bad_alloc();
    default:
        throw Error(status == SQLITE_NOTADB ? ErrorKind::foreign : ErrorKind::invalid, name_, message,
                    "check that this is the file you meant; if it is damaged, use a copy or make it anew");
    }
}

void RowBatch::append(std::span<sqlite3_value* const> values) {
    columns_ = values.size();
    if (cells_.size() < (rows_ + 1) * columns_) {
        cells_.resize(2 * (rows_ + 1) * columns_);
    }
    Cell* cell = &cells_[rows_++ * columns_];
    for (sqlite3_value* const value : values) {
        *cell = {};
        if (const int type = SQLITE(value_type)(value); type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            cell->number = SQLITE(value_double)(value);
        } else if (type != SQLITE_NULL) {
            const auto* start = static_cast<const char*>(SQLITE(value_blob)(value));
            cell->start = static_cast<std::uint32_t>(text_.size());
            cell->size = static_cast<std::uint32_t>(SQLITE(value_bytes)(value));
            text_.append(start == nullptr ? "" : start, cell->size);
        }
        ++cell;
    }
}

void Database::append_rows_to(RowBatch& batch) const {
    const auto append = [](sqlite3_context* context, int count, sqlite3_value** values) {
        try {
            (*static_cast<RowBatch**>(SQLITE(user_data)(context)))->append({values, static_cast<std::size_t>(count)});
        } catch (const std::bad_alloc&) {
            SQLITE(result_error_nomem)(context);
        }
    };
    if (std::exchange(batch_, &batch) == nullptr) {
        check(SQLITE(create_function)(handle_.get(), "append_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                      static_cast<void*>(&batch_), append, nullptr, nullptr));
    }
}

void Database::execute(const std::string& statements) const {
    check(SQLITE(exec)(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

Statement Database::query(const std::string& statement, Row values) const {
    sqlite3_stmt* prepared = nullptr;
    check(SQLITE(prepare_v2)(handle_.get(), statement.c_str(), -1, &prepared, nullptr));
    Statement result(*this, prepared);
    result.with(std::move(values));
    return result;
}

std::int64_t Database::integer(const std::string& statement, Row values) const {
    Statement result = query(statement, std::move(values));
    return result.next() ? result.integer(0) : 0;
}

int Database::changes() const {
    return SQLITE(changes)(handle_.get());
}

void Database::check_while_working(std::function<void()> check) const {
    // Often enough to answer Ctrl-C at once, and too seldom to slow a query.
    constexpr int instructions_between = 10'000;
    check_ = std::move(check);
    // An exception must not pass through SQLite.
    const auto call = [](void* own) {
        const auto& database = *static_cast<const Database*>(own);
        try {
            database.check_();
            return 0;
        } catch (...) {
            database.thrown_ = std::current_exception();
            return 1;
        }
    };
    SQLITE(progress_handler)(handle_.get(), instructions_between, call, const_cast<Database*>(this));
}

std::string Database::bytes() const {
    sqlite3_int64 size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> image(SQLITE(serialize)(handle_.get(), "main", &size, 0),
                                                                SQLITE(free));
    check(image ? SQLITE_OK : SQLITE_NOMEM);
    return {reinterpret_cast<const char*>(image.get()), static_cast<std::size_t>(size)};
}

bool is_database(const std::string& path) {
    constexpr std::string_view magic = "SQLite format 3";
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    std::array<char, magic.size()> head{};
    return ::pread(file.get(), head.data(), head.size(), 0) > 0 && std::string_view(head.data(), head.size()) == magic;
}

} // namespace iosage::sqlite
