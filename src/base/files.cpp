#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <vector>

#include "base/drafts.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/output_file.h"

namespace iosage::inline base {

namespace fs = std::filesystem;

void remove_tree(const std::string& path) {
    std::error_code failure;
    if (fs::is_directory(fs::symlink_status(path, failure))) {
        ::chmod(path.c_str(), S_IRWXU);
        for (const FolderEntry& entry : list_folder(path)) {
            remove_tree(entry.path);
        }
    }
    fs::remove(path, failure);
}

std::string usable_cache_folder(const std::string& name) {
    std::string folder = cache_folder(name);
    make_private_folders(folder);
    if (::access(folder.c_str(), W_OK | X_OK) == 0) {
        return fs::absolute(folder);
    }
    folder = fmt::format("{}/iosage-{}-{}", temporary_folder(), name, ::geteuid());
    make_private_folders(folder);
    if (struct stat status{}; ::lstat(folder.c_str(), &status) != 0 || status.st_uid != ::geteuid()) {
        throw Error(ErrorKind::io, folder, "neither this nor the cache in your home can be written",
                    "name a folder of yours in XDG_CACHE_HOME");
    }
    return fs::absolute(folder);
}

ScratchFolder::ScratchFolder() {
    const std::string folder = usable_cache_folder("scratch");
    remove_abandoned_scratch(folder);
    path_ = new_scratch_path(folder);
    if (::mkdir(path_.c_str(), S_IRWXU) != 0) {
        throw system_error(path_, "make the folder", errno);
    }
}

void check_writable(const std::string& path) {
    // Opening and closing a pipe would tell its reader that all is written.
    if (std::error_code ignored; !fs::is_other(path, ignored)) {
        const OutputFile unused(path);
    }
}

bool is_executable(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) != 0;
}

bool try_to_lock(const Descriptor& file) {
    return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::string attribute_of(const std::string& path, const char* name) {
    constexpr std::size_t longest_attribute = 65'536;
    std::string value(longest_attribute, '\0');
    value.resize(
        static_cast<std::size_t>(std::max<ssize_t>(::getxattr(path.c_str(), name, value.data(), value.size()), 0)));
    return value;
}

void copy_layout(const std::string& from, const std::string& to) {
    for (const char* name : {"lustre.lov", "ceph.dir.layout"}) {
        if (const std::string layout = attribute_of(from, name); !layout.empty()) {
            ::setxattr(to.c_str(), name, layout.data(), layout.size(), 0);
        }
    }
}

std::string temporary_folder() {
    return environment_variable("TMPDIR").value_or("/tmp");
}

Descriptor temporary_file() {
    const std::string folder = temporary_folder();
    std::string path = folder + "/iosage-XXXXXX";
    Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
    if (!file.is_open()) {
        throw system_error(folder, "create a temporary file (set TMPDIR to choose the folder)", errno);
    }
    ::unlink(path.c_str());
    return file;
}

} // namespace iosage::inline base
