#include "support/sqlite/writer_lock.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/drafts.h"
#include "base/error.h"
#include "base/unfinished.h"

namespace iosage::sqlite {
namespace {

namespace fs = std::filesystem;

std::string lock_of(const std::string& database) {
    std::error_code ignored;
    return fs::weakly_canonical(database, ignored).native() + "-lock";
}

Error locked(const std::string& database) {
    return {ErrorKind::io, database, "another program is writing to it, and its file system has no locks",
            fmt::format("wait for that to end; if it was killed on another node, remove {}", lock_of(database))};
}

} // namespace

void WriterLock::check_free(const std::string& database) {
    std::error_code is_absent;
    const std::string owner = fs::read_symlink(lock_of(database), is_absent);
    if (is_absent) {
        return;
    }
    if (!owner_has_ended(owner)) {
        throw locked(database);
    }
    ::unlink(lock_of(database).c_str());
}

WriterLock::WriterLock(const std::string& database) : path_(lock_of(database)) {
    check_free(database);
    const Uninterrupted step;
    if (::symlink(new_owner_name().c_str(), path_.c_str()) != 0) {
        throw errno == EEXIST ? locked(database) : system_error(database, "open", errno);
    }
    note_unfinished(path_);
}

WriterLock::~WriterLock() {
    const Uninterrupted step;
    ::unlink(path_.c_str());
    forget_unfinished(path_);
}

} // namespace iosage::sqlite
