#include "base/folders.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"

namespace iosage::inline base {
namespace {

/// 0 on failure.
mode_t mode_of(const std::string& path, decltype(::stat) examine = ::stat) {
    struct stat status{};
    return examine(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

} // namespace

bool path_exists(const std::string& path) {
    return mode_of(path) != 0;
}

bool is_folder(const std::string& path) {
    return S_ISDIR(mode_of(path));
}

bool is_file(const std::string& path) {
    return S_ISREG(mode_of(path));
}

std::string_view FolderEntry::name() const {
    return base_name(path);
}

bool FolderEntry::is_link() const {
    return listed_type == DT_UNKNOWN ? S_ISLNK(mode_of(path, ::lstat)) : listed_type == DT_LNK;
}

bool FolderEntry::is_file() const {
    return listed_type == DT_UNKNOWN || listed_type == DT_LNK ? base::is_file(path) : listed_type == DT_REG;
}

bool FolderEntry::is_folder() const {
    return listed_type == DT_UNKNOWN || listed_type == DT_LNK ? base::is_folder(path) : listed_type == DT_DIR;
}

void throw_error(const Error& error) {
    throw Error(error);
}

FolderReader::FolderReader(std::string folder, ListOptions options)
    : folder_(std::move(folder)), options_(std::move(options)), stream_(::opendir(folder_.c_str()), ::closedir) {
    if (!stream_) {
        report_failure();
    }
}

void FolderReader::report_failure() const {
    if (errno != 0 && options_.on_error) {
        options_.on_error(system_error(folder_, "list the folder", errno));
    }
}

std::vector<FolderEntry> FolderReader::next(std::size_t most) {
    const std::string prefix = folder_.ends_with('/') ? folder_ : folder_ + '/';
    std::vector<FolderEntry> entries;
    while (stream_ && entries.size() < most) {
        // Only errno tells a failure from the end.
        errno = 0;
        const dirent* entry = ::readdir(stream_.get());
        if (entry == nullptr) {
            report_failure();
            stream_.reset();
        } else if (const std::string_view name = entry->d_name;
                   options_.skips_hidden ? !name.starts_with('.') : name != "." && name != "..") {
            entries.push_back({prefix + entry->d_name, entry->d_type});
        }
    }
    std::ranges::sort(entries, {}, &FolderEntry::path);
    return entries;
}

std::vector<FolderEntry> list_folder(const std::string& folder, const ListOptions& options) {
    return FolderReader(folder, options).next(SIZE_MAX);
}

std::vector<std::string> files_in(const std::string& folder) {
    std::vector<std::string> paths;
    for (FolderEntry& entry : list_folder(folder, {.skips_hidden = true})) {
        if (entry.is_file()) {
            paths.push_back(std::move(entry.path));
        }
    }
    return paths;
}

void walk_folder(const std::string& folder, const std::function<bool(const FolderEntry&)>& visit,
                 const ListOptions& options) {
    for (const FolderEntry& entry : list_folder(folder, options)) {
        if (visit(entry) && entry.is_subfolder()) {
            walk_folder(entry.path, visit, options);
        }
    }
}

std::vector<std::string> files_in_tree(const std::string& folder, const ListOptions& options) {
    std::vector<std::string> paths;
    const auto take = [&](const FolderEntry& entry) {
        if (entry.is_file()) {
            paths.push_back(entry.path);
        }
        return true;
    };
    walk_folder(folder, take, options);
    std::ranges::sort(paths);
    return paths;
}

} // namespace iosage::inline base
