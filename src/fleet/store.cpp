#include "fleet/store.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/input_file.h"
#include "base/input_guard.h"
#include "fleet/schema.h"

namespace iosage::fleet {
namespace {

std::string checked_path(const std::string& path, Store::Access access) {
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(path, failure);
    if (failure && (access == Store::Access::read || failure != std::errc::no_such_file_or_directory)) {
        throw failure == std::errc::no_such_file_or_directory
            ? Error(ErrorKind::not_found, path, "there is no such store",
                    "make one: iosage fleet scan LOGS --store FILE")
            : system_error(path, "open", failure.value());
    }
    // A kill during the very first write leaves a journal, by which SQLite makes the file empty again.
    if (!failure && size > 0 && !sqlite::is_database(path) && !std::filesystem::exists(path + "-journal", failure) &&
        ::access(path.c_str(), R_OK) == 0) {
        throw Error(ErrorKind::foreign, path, "it is not a fleet store",
                    "name one that iosage fleet scan has made, or for a scan a new file; a table of jobs needs "
                    "columns such as POSIX_BYTES_READ");
    }
    return path;
}

} // namespace

bool is_store(const std::string& path) {
    constexpr std::size_t application_id_at = 68;
    const SearchScope searching;
    return sqlite::is_database(path) &&
           InputFile::open(path).head().find("IOSG", application_id_at) == application_id_at;
}

Store::Store() {
    database_.execute(schema_statements());
}

Store::Store(const std::string& path, Access access)
    : name_(path), database_(checked_path(path, access), access == Access::write ? sqlite::Database::Access::create
                                                                                 : sqlite::Database::Access::existing) {
    database_.execute("PRAGMA trusted_schema = OFF");
    const bool is_made = checked_version() > 0;
    if (access == Access::read) {
        if (!is_made) {
            throw Error(ErrorKind::not_found, path, "the store is empty",
                        "fill it: iosage fleet scan LOGS --store FILE");
        }
        if (checked_version() < store_version) {
            database_.execute(temporary_migration_statements());
        }
        database_.execute("PRAGMA query_only = ON");
        return;
    }
    try {
        // A rollback journal, as write-ahead logs do not work on network file systems.
        database_.execute("PRAGMA page_size = 16384; PRAGMA cache_size = -4096; BEGIN IMMEDIATE");
        if (const std::int64_t version = checked_version(); version < store_version) {
            database_.execute(version == 0 ? schema_statements() : migration_statements());
        }
        database_.execute("COMMIT");
    } catch (const Error&) {
        // On a full disk, opening it has left an empty file.
        if (std::error_code ignored; !is_made && std::filesystem::file_size(path, ignored) == 0) {
            ::unlink(path.c_str());
        }
        throw;
    }
}

std::int64_t Store::checked_version() const {
    const std::int64_t application = database_.integer("PRAGMA application_id");
    if (application == 0 && database_.integer("SELECT count(*) FROM sqlite_master") == 0) {
        return 0;
    }
    if (application != store_application_id) {
        throw Error(ErrorKind::foreign, name_, "this database is not a fleet store",
                    "name one that iosage fleet scan has made, or a new file");
    }
    const std::int64_t version = database_.integer("PRAGMA user_version");
    if (version > store_version) {
        throw Error(ErrorKind::unsupported, name_,
                    fmt::format("the store has version {}, and this IOSage knows up to {}", version, store_version),
                    "use a newer IOSage");
    }
    return std::max<std::int64_t>(version, 1);
}

} // namespace iosage::fleet
