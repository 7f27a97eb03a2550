#include "base/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "base/units.h"

namespace iosage {

OutputFile::OutputFile(const std::string& path, unsigned mode) : name_(path) {
    struct stat status{};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (path.empty() || path == "-" || path == "/dev/stdout") {
        name_ = "standard output";
        file_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (path == "/dev/stderr") {
        file_ = Descriptor(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (exists && !S_ISREG(status.st_mode)) {
        file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        // Renaming onto a symbolic link would replace the link, not its target.
        target_ = exists ? std::filesystem::canonical(path).string() : path;
        const std::string draft = fmt::format("{}.{}.tmp", target_, ::getpid());
        file_ = Descriptor(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        if (file_.is_open()) {
            draft_ = draft;
            if (exists) {
                ::fchmod(file_.get(), status.st_mode & 07777U);
            }
        }
    }
    if (!file_.is_open()) {
        throw system_error(name_, "write", errno);
    }
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) {
        ::unlink(draft_.c_str());
    }
}

bool OutputFile::is_terminal() const {
    return ::isatty(file_.get()) == 1;
}

void OutputFile::write(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() >= 64 * KiB) {
        flush();
    }
}

void OutputFile::flush() {
    file_.write_all(pending_, name_);
    pending_.clear();
}

void OutputFile::sync() {
    flush();
    if (!draft_.empty() && ::fsync(file_.get()) != 0) {
        throw system_error(name_, "write", errno);
    }
}

void OutputFile::commit() {
    flush();
    if (draft_.empty()) {
        return;
    }
    // Network file systems report a full disk only at close.
    if (::close(file_.release()) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0) {
        throw system_error(name_, "write", errno);
    }
    draft_.clear();
}

void make_private_folders(const std::string& folder) {
    std::filesystem::path path;
    for (const auto& part : std::filesystem::path(folder)) {
        path /= part;
        ::mkdir(path.c_str(), S_IRWXU);
    }
}

void write_file(const std::string& path, std::string_view content) {
    OutputFile file(path);
    file.write(content);
    file.commit();
}

} // namespace iosage
