#pragma once

#include <string>

namespace iosage::sqlite {

/// Keeps a second program from a database on a file system without locks. It is a link beside the database that names
/// its owner, since making a link is one step even across nodes.
class WriterLock {
public:
    /// Throws if another program has it.
    explicit WriterLock(const std::string& database);
    WriterLock(const WriterLock&) = delete;
    WriterLock& operator=(const WriterLock&) = delete;
    ~WriterLock();

    /// For a reader. Throws if another program has it.
    static void check_free(const std::string& database);

private:
    std::string path_;
};

} // namespace iosage::sqlite
