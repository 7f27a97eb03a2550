#include "guard/sandbox/new_files.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"

namespace iosage::sandbox {
namespace {

namespace fs = std::filesystem;
using guard::Field;
using guard::Mark;

constexpr std::string_view visitor_prefix = "visitor.";

bool is_mark(const fs::path& link) {
    return parse_integer(link.filename().native()).has_value();
}

/// Such a file has outlived the job's attempt to remove it.
bool is_older_than(const guard::RealPath& path, const std::string& link) {
    const auto changed = [](const struct stat& status) {
        return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    };
    struct stat status{};
    return guard::examine(link.c_str(), status) == 0 && changed(path.status()) <= changed(status);
}

/// The path must still lead, without a link on its way, into the very folder in which it was marked.
bool is_still_marked(const MarkedFile& file, const guard::Policy& policy) {
    return guard::with_real_path({policy}, {AT_FDCWD, file.path.c_str(), false}, [&](const guard::RealPath& path) {
               const auto name = parse_integer(base_name(file.link));
               const bool is_same =
                   path.exists() && path.text() == file.path &&
                   (guard::name_of_mark(path, file.mark) == name ||
                    (guard::name_of_mark(path, Mark::leaving) == name && is_older_than(path, file.link)));
               return is_same ? -1 : 0;
           }) == -1;
}

std::vector<MarkedFile> all_marks(const std::vector<std::string>& folders) {
    std::vector<MarkedFile> files;
    for (const std::string& folder : folders) {
        for (const FolderEntry& link : list_folder(folder)) {
            std::error_code failure;
            if (const std::string target = fs::read_symlink(link.path, failure); !failure && is_mark(link.path)) {
                files.push_back({static_cast<Mark>(target[0]), target.substr(1), link.path});
            }
        }
    }
    std::ranges::sort(files, {}, &MarkedFile::path);
    return files;
}

void make_accessible(const std::string& path) {
    if (struct stat status{};
        guard::examine(path.c_str(), status) == 0 && S_ISDIR(status.st_mode) && (status.st_mode & S_IRWXU) != S_IRWXU) {
        ::chmod(path.c_str(), status.st_mode | S_IRWXU);
    }
}

void claim_tree(const std::string& top, const guard::Policy& policy) {
    const guard::Caller caller{policy};
    const auto is_folder_of_ours = [&](const guard::RealPath& path) {
        return path.exists() && guard::claim(caller, path) && S_ISDIR(path.status().st_mode) ? -1 : 0;
    };
    if (guard::with_real_path(caller, {AT_FDCWD, top.c_str(), false}, is_folder_of_ours) == -1) {
        make_accessible(top);
        for (const FolderEntry& entry : list_folder(top)) {
            claim_tree(entry.path, policy);
        }
    }
}

bool is_made(const MarkedFile& file) {
    return file.mark == Mark::made || file.mark == Mark::moved;
}

void relink(const std::string& link, std::string_view target) {
    ::unlink(link.c_str());
    std::error_code ignored;
    fs::create_symlink(target, link, ignored);
}

} // namespace

std::vector<MarkedFile> marked_files(const std::string& folder, const guard::Policy& policy) {
    std::vector<MarkedFile> files = all_marks({folder});
    std::erase_if(files, [&](const MarkedFile& file) { return !is_still_marked(file, policy); });
    return files;
}

void mark_moved_files(const std::vector<std::string>& folders, const guard::Policy& policy) {
    for (const MarkedFile& file : all_marks(folders)) {
        if (file.mark == Mark::moved && is_still_marked(file, policy)) {
            claim_tree(file.path, policy);
        }
    }
}

void clear_new_files(const std::vector<std::string>& folders, const guard::Policy& policy) {
    mark_moved_files(folders, policy);
    std::vector<MarkedFile> made;
    for (MarkedFile& file : all_marks(folders)) {
        if (file.mark != Mark::made || !is_still_marked(file, policy)) {
            ::unlink(file.link.c_str());
            continue;
        }
        make_accessible(file.path);
        made.push_back(std::move(file));
    }
    std::ranges::reverse(made);
    for (const MarkedFile& file : made) {
        std::error_code failure;
        if (fs::remove(file.path, failure); !failure) {
            ::unlink(file.link.c_str());
        }
    }
}

std::string shared_marks_of(const guard::Policy& policy) {
    return fmt::format("{}{}", policy[Field::state_folder], guard::shared_marks);
}

void share_marks(const guard::Policy& policy) {
    const std::string sign = fmt::format("{}{}", policy[Field::state_folder], guard::spread_sign);
    if (::symlink(".", sign.c_str()) != 0) {
        return;
    }
    const guard::Caller caller{policy};
    mark_moved_files({std::string(policy[Field::node_folder])}, policy);
    for (const MarkedFile& file : marked_files(std::string(policy[Field::node_folder]), policy)) {
        guard::with_real_path(caller, {AT_FDCWD, file.path.c_str(), false}, [&](const guard::RealPath& path) {
            return file.mark == Mark::moved ? 0 : guard::set_mark(caller, path, file.mark);
        });
    }
}

Descriptor lock_folder(const std::string& path) {
    while (true) {
        if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
            throw system_error(path, "make the folder", errno);
        }
        Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        if (!folder.is_open() && errno == ENOENT) {
            continue;
        }
        struct stat status{};
        if (::fstat(folder.get(), &status) != 0 || status.st_uid != ::geteuid()) {
            throw Error(ErrorKind::io, path, "it is not a folder of yours", "remove it, or have its owner do so");
        }
        ::flock(folder.get(), LOCK_EX);
        // Whoever held the lock may have removed it.
        if (struct stat now{}; ::lstat(path.c_str(), &now) == 0 && now.st_ino == status.st_ino) {
            return folder;
        }
    }
}

NodeVisit::NodeVisit(const guard::Policy& policy)
    : policy_(policy), folder_(policy[Field::node_folder]),
      sign_(fmt::format("{}/{}{}", folder_, visitor_prefix, ::getpid())) {
    const Descriptor lock = lock_folder(folder_);
    if (std::error_code unset; fs::read_symlink(folder_ + "/run", unset) != policy[Field::run]) {
        clear_new_files({folder_}, policy);
        relink(folder_ + "/run", policy[Field::run]);
    }
    if (policy[Field::preload] != policy[Field::library]) {
        std::error_code is_there;
        fs::create_symlink(policy[Field::library], policy[Field::preload], is_there);
    }
    relink(sign_, ".");
}

void NodeVisit::leave() const {
    const Descriptor lock = lock_folder(folder_);
    ::unlink(sign_.c_str());
    for (const FolderEntry& entry : list_folder(folder_)) {
        if (entry.name().starts_with(visitor_prefix) &&
            launch::is_alive(parse_integer(entry.name().substr(visitor_prefix.size())).value_or(0))) {
            return;
        }
    }
    const std::vector<MarkedFile> files = marked_files(folder_, policy_);
    if (const auto left = std::ranges::find_if(files, is_made); left != files.end()) {
        std::array<char, HOST_NAME_MAX + 1> node{};
        ::gethostname(node.data(), node.size() - 1);
        relink(fmt::format("{}{}/{}", policy_[Field::state_folder], left_on_nodes, node.data()), left->path);
    } else {
        remove_tree(folder_);
    }
}

} // namespace iosage::sandbox
