#include "base/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/drafts.h"
#include "base/error.h"
#include "base/input_guard.h"
#include "base/paths.h"
#include "base/unfinished.h"
#include "base/units.h"

namespace iosage::inline base {

namespace {

namespace fs = std::filesystem;

std::string link_to(const Descriptor& file) {
    return fmt::format("/proc/self/fd/{}", file.get());
}

/// A file without a name leaves nothing, however the process ends. NFS and Lustre have none.
Descriptor open_unnamed(const fs::path& folder, unsigned mode) {
    Descriptor file(::open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    return file.is_open() && ::access(link_to(file).c_str(), F_OK) == 0 ? std::move(file) : Descriptor();
}

} // namespace

OutputFile::OutputFile(const std::string& path, unsigned mode) : name_(without_draft_folders(path)) {
    struct stat status{};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (path.empty() || path == "-" || path == "/dev/stdout") {
        name_ = "standard output";
        file_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (path == "/dev/stderr") {
        file_ = Descriptor(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (exists && !S_ISREG(status.st_mode)) {
        file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else if (exists || errno == ENOENT) {
        refuse_to_replace_input(path);
        // Renaming onto a symbolic link would replace the link, not its target.
        const fs::path target = behind_links(path);
        target_ = target;
        file_ = open_unnamed(target.parent_path(), mode);
        if (!file_.is_open()) {
            remove_abandoned_drafts(target.parent_path());
            const Uninterrupted step;
            draft_ = new_draft_path(target.parent_path());
            file_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
            if (!file_.is_open()) {
                throw system_error(name_, "write", errno);
            }
            note_unfinished(draft_, file_.get());
        }
        if (exists) {
            ::fchmod(file_.get(), status.st_mode & 07777U);
        }
    }
    if (!file_.is_open()) {
        throw system_error(name_, "write", errno);
    }
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) {
        const Uninterrupted step;
        file_ = Descriptor();
        ::unlink(draft_.c_str());
        forget_unfinished(draft_);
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
    if (!target_.empty() && ::fsync(file_.get()) != 0) {
        throw system_error(name_, "write", errno);
    }
}

void OutputFile::commit() {
    flush();
    if (target_.empty()) {
        return;
    }
    // The output turned out to be an input only during the work, so the result is kept under another name.
    const bool is_taken = is_input(target_);
    target_ = is_taken ? unused_name_beside(target_) : target_;
    const Uninterrupted step;
    if (draft_.empty()) {
        // A link cannot replace a file.
        const std::string draft = new_draft_path(fs::path(target_).parent_path());
        if (::linkat(AT_FDCWD, link_to(file_).c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0) {
            throw system_error(name_, "write", errno);
        }
        draft_ = draft;
    }
    note_unfinished(draft_);
    // Network file systems report a full disk only at close.
    if (::close(file_.release()) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0) {
        throw system_error(name_, "write", errno);
    }
    forget_unfinished(std::exchange(draft_, {}));
    if (const std::string written = std::exchange(target_, {}); is_taken) {
        throw usage_error(replaces_input(name_).cause(),
                          fmt::format("it is as it was, and the output is in {}", written));
    }
}

void make_private_folders(const std::string& folder) {
    fs::path path;
    for (const auto& part : fs::path(folder)) {
        path /= part;
        // The umask may take the owner's rights. A set-gid bit from the folder above must stay.
        if (struct stat made{}; ::mkdir(path.c_str(), S_IRWXU) == 0 && ::stat(path.c_str(), &made) == 0 &&
                                (made.st_mode & S_IRWXU) != S_IRWXU) {
            ::chmod(path.c_str(), made.st_mode | S_IRWXU);
        }
    }
}

void write_file(const std::string& path, std::string_view content, unsigned mode) {
    OutputFile file(path, mode);
    file.write(content);
    file.commit();
}

void create_private_file(const std::string& path) {
    // Closing a file that exists would drop the locks that this process has on it.
    if (::access(path.c_str(), F_OK) != 0) {
        const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, private_mode));
    }
}

} // namespace iosage::inline base
