#include "tune/process/folder_copy.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <utility>

#include "base/environment.h"
#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/output_file.h"
#include "base/paths.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::process {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view copy_prefix = ".iosage-copy-";
constexpr const char* smaller_copy_help =
    "leave out old results with --exclude PATTERN, and share inputs that are only read with --link PATTERN";

bool is_beside_usable(const fs::path& folder) {
    struct stat own{};
    struct stat parent{};
    return ::stat(folder.c_str(), &own) == 0 && ::stat(folder.parent_path().c_str(), &parent) == 0 &&
           own.st_dev == parent.st_dev && ::access(folder.parent_path().c_str(), W_OK | X_OK) == 0;
}

bool matches_typed(const std::vector<std::string>& patterns, const std::string& name) {
    return std::ranges::any_of(patterns, [&](const std::string& typed) {
        std::string pattern = fs::path(typed).lexically_normal();
        pattern.erase(pattern.find_last_not_of('/') + 1);
        return path_matches(pattern, name);
    });
}

/// Calls `visit` with the path of each entry from `top`; it returns whether to enter a folder.
void walk(const std::string& top, const std::function<bool(const std::string&, const FolderEntry&)>& visit) {
    const auto visit_entry = [&](const FolderEntry& entry) {
        stop_if_asked();
        return visit(entry.path.substr(top.size() + 1), entry);
    };
    const auto fail = [](const Error& error) {
        throw Error(error.kind(), error.subject(), error.cause(), smaller_copy_help);
    };
    walk_folder(top, visit_entry, {.on_error = fail});
}

/// Whether a path such as $SCRATCH, ~ or /home/${USER} leads to the folder, by our own environment.
bool expands_to(std::string_view typed, const fs::path& folder) {
    std::string text(typed);
    std::erase(text, '"');
    wordexp_t words{};
    if (!(text.starts_with('~') || contains(text, "$")) ||
        ::wordexp(text.c_str(), &words, WRDE_NOCMD | WRDE_UNDEF) != 0) {
        return false;
    }
    std::error_code ignored;
    const bool is_same =
        words.we_wordc == 1 && words.we_wordv[0][0] == '/' && fs::equivalent(words.we_wordv[0], folder, ignored);
    ::wordfree(&words);
    return is_same;
}

/// The text with each VARIABLES/NAME that stands for `original` ending in the name of its neighbour instead.
std::string rename_behind_variables(std::string_view text, const fs::path& original, std::string_view neighbour) {
    const std::string last = '/' + original.filename().native();
    std::string result;
    std::size_t copied = 0;
    for (std::size_t at = text.find(last); at != std::string_view::npos; at = text.find(last, at + 1)) {
        const std::size_t end = at + last.size();
        const std::size_t start = text.find_last_of(" \t\n=:;,()<>|&'`*?[\\", at) + 1;
        if (at >= copied && (end == text.size() || contains("/ \t\r\n\"';:,)}", text.substr(end, 1))) &&
            expands_to(text.substr(start, at - start), original.parent_path())) {
            result.append(text.substr(copied, at + 1 - copied)).append(neighbour);
            copied = end;
        }
    }
    return result.append(text.substr(copied));
}

} // namespace

FolderCopy::FolderCopy(const std::string& original, const CopyOptions& options) : original_(fs::canonical(original)) {
    if (original_ == "/") {
        throw usage_error("the job's folder would be /, which cannot be copied", "start from the job's own folder");
    }
    std::error_code ignored;
    for (fs::path typed = environment_variable("PWD").value_or(""); typed.has_relative_path();
         typed = typed.parent_path()) {
        alias_ = typed != original_ && fs::equivalent(typed, original_, ignored) ? typed.native() : alias_;
    }
    const fs::path beside = is_beside_usable(original_) ? fs::path(original_).parent_path() : fs::path(original_);
    fs::create_directories(options.parent, ignored);
    const fs::path parent = options.parent.empty() ? beside : fs::weakly_canonical(fs::absolute(options.parent));
    // One name for each folder, so that the next run clears what a killed one left.
    path_ = parent / fmt::format("{}{}", copy_prefix, sha256(original_).substr(0, 10));
    list(options);
    claim(parent);
}

FolderCopy::~FolderCopy() {
    remove_tree(path_);
}

void FolderCopy::claim(const fs::path& parent) {
    if (std::error_code unknown; bytes_ > static_cast<double>(fs::space(parent, unknown).available) / 2) {
        throw Error(ErrorKind::limit, original_,
                    fmt::format("a copy of its {} would take over half of the free space", format_bytes(bytes_)),
                    smaller_copy_help);
    }
    if (::mkdir(path_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        throw Error(ErrorKind::io, path_, "cannot be made: " + std::generic_category().message(errno),
                    "name a folder for the copy with --work-dir");
    }
    lock_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (struct stat status{}; ::fstat(lock_.get(), &status) != 0 || status.st_uid != ::geteuid()) {
        throw Error(ErrorKind::io, path_, "it is not a folder of yours", "name a folder for the copy with --work-dir");
    }
    if (!try_to_lock(lock_)) {
        throw Error(ErrorKind::io, original_, "another iosage is measuring a job in this folder",
                    "wait for it to end; the two would disturb each other's times");
    }
    copy_layout(original_, path_);
}

void FolderCopy::list(const CopyOptions& options) {
    walk(original_, [&](const std::string& name, const FolderEntry& entry) {
        const fs::path source = entry.path;
        if (base_name(name).starts_with(copy_prefix) || matches_typed(options.excluded, name)) {
            return false;
        }
        if (entries_.size() == limits::copied_folder_entries) {
            throw Error(
                ErrorKind::limit, original_,
                fmt::format("it holds over {}, too many to copy", format_count(limits::copied_folder_entries, "file")),
                fmt::format("start from the job's own folder, or {}", smaller_copy_help));
        }
        std::error_code failure;
        // A job may ask for its revision, and the guard keeps the repository as it is.
        if (name == ".git" || matches_typed(options.linked, name)) {
            entries_[name] = {fs::file_type::symlink, source};
            return false;
        }
        if (entry.is_link()) {
            const fs::path target = source.parent_path() / fs::read_symlink(source, failure);
            const std::string resolved = fs::weakly_canonical(target, failure);
            entries_[name] = {fs::file_type::symlink, relocate(failure ? target.native() : resolved)};
        } else if (entry.is_file() || entry.is_folder()) {
            entries_[name] = {entry.is_file() ? fs::file_type::regular : fs::file_type::directory};
            const std::uintmax_t size = fs::file_size(source, failure);
            bytes_ += failure ? 0 : static_cast<double>(size);
        }
        return true;
    });
}

std::string FolderCopy::relocate(std::string_view text) const {
    const auto escaped = [](std::string_view path) { return fmt::format("{}", fmt::join(split(path, ' '), "\\ ")); };
    std::string moved = alias_.empty() ? std::string(text) : move_paths(text, alias_, original_);
    moved = move_paths(moved, original_, path_);
    moved = contains(original_, " ") ? move_paths(moved, escaped(original_), escaped(path_)) : moved;
    const bool is_beside = fs::path(path_).parent_path() == fs::path(original_).parent_path();
    moved = is_beside ? rename_behind_variables(moved, original_, base_name(path_)) : moved;
    // From the folder's top, ../NAME is the folder itself.
    const fs::path name = fs::path(original_).filename();
    return is_beside && !entries_.contains(name)
               ? move_paths(moved, "../" + name.native(), fmt::format("../{}", base_name(path_)))
               : moved;
}

std::vector<std::string> FolderCopy::changed_originals() {
    std::vector<std::string> names;
    for (auto& [name, entry] : entries_) {
        if (entry.type == fs::file_type::regular) {
            const auto now = FileStamp::of(fs::path(original_) / name);
            if (std::exchange(entry.seen, now) != now) {
                names.push_back(name);
            }
        }
    }
    return names;
}

bool FolderCopy::is_intact(const std::string& name) const {
    const auto entry = entries_.find(name);
    struct stat status{};
    if (entry == entries_.end() || ::lstat((fs::path(path_) / name).c_str(), &status) != 0) {
        return false;
    }
    return entry->second.type == fs::file_type::directory
               ? S_ISDIR(status.st_mode) && (status.st_mode & S_IRWXU) == S_IRWXU
               : entry->second.stamp == FileStamp(status);
}

void FolderCopy::make(const std::string& name, Entry& entry) const {
    const fs::path source = fs::path(original_) / name;
    const fs::path target = fs::path(path_) / name;
    std::error_code failure;
    if (entry.type == fs::file_type::symlink) {
        fs::create_symlink(entry.link_target, target, failure);
    } else if (entry.type == fs::file_type::directory) {
        fs::create_directory(target, failure);
        std::error_code ignored;
        fs::permissions(target, fs::status(source, ignored).permissions() | fs::perms::owner_all, ignored);
        copy_layout(source, target);
    } else if (entry.copied && entry.copied != FileStamp::of(source)) {
        throw Error(ErrorKind::invalid, source.native(), "it has changed, so further runs would not be of the same job",
                    "run this again, and leave the job's folder as it is meanwhile");
    } else if (entry.copied = FileStamp::of(source); fs::copy_file(source, target, failure)) {
        // Otherwise make would take every source for new.
        fs::last_write_time(target, fs::last_write_time(source, failure), failure);
    }
    struct stat status{};
    if (failure || ::lstat(target.c_str(), &status) != 0) {
        throw Error(ErrorKind::io, source.native(), "cannot be copied: " + failure.message(), smaller_copy_help);
    }
    entry.stamp = FileStamp(status);
}

void FolderCopy::lay(const std::string& name, const FileVersion& version) {
    const fs::path target = fs::path(path_) / name;
    if (!lies_in(fs::weakly_canonical(target.parent_path()).native(), path_)) {
        throw Error(ErrorKind::usage, name, "it must be changed, but its folder is only a link in the copy",
                    "do not --link that folder");
    }
    // Removed first, as it may be a link to one of the user's files.
    remove_tree(target);
    if (version.text) {
        std::error_code ignored;
        fs::create_directories(target.parent_path(), ignored);
        write_file(target, version.is_built ? *version.text : relocate(*version.text));
        fs::permissions(target, version.is_executable ? fs::perms::owner_exec : fs::perms::none, fs::perm_options::add,
                        ignored);
    }
    if (const auto entry = entries_.find(name); entry != entries_.end()) {
        entry->second.stamp.reset();
    }
}

void FolderCopy::reset(const Overlay& overlay) {
    walk(path_, [&](const std::string& name, const FolderEntry& entry) {
        const bool stays = is_intact(name);
        if (!stays) {
            remove_tree(entry.path);
        }
        return stays;
    });
    for (auto& [name, entry] : entries_) {
        if (!is_intact(name)) {
            stop_if_asked();
            make(name, entry);
        }
    }
    for (const bool is_built : {false, true}) {
        for (const auto& [name, version] : overlay) {
            if (version.is_built == is_built) {
                lay(name, version);
            }
        }
    }
}

Overlay FolderCopy::changes() const {
    Overlay overlay;
    for (const auto& [name, entry] : entries_) {
        if (entry.type == fs::file_type::regular && !is_intact(name)) {
            overlay[name] = {};
        }
    }
    walk(path_, [&](const std::string& name, const FolderEntry& entry) {
        if (!entry.is_link() && entry.is_file() && !is_intact(name)) {
            overlay[name] = {read_file(entry.path), is_executable(entry.path)};
        }
        return true;
    });
    return overlay;
}

} // namespace iosage::process
