#include "fleet/scan/log_walker.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/archive.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/paths.h"
#include "base/text.h"
#include "formats/darshan/header.h"
#include "formats/inputs/path_list.h"
#include "formats/table.h"

namespace iosage::fleet {

namespace fs = std::filesystem;
using formats::Content;

namespace {

/// Even in a compression that we do not read: such a log must be reported, not passed over.
bool is_named_as_log(std::string_view path) {
    return formats::has_log_name(path) || path.ends_with(".darshan.xz") || path.ends_with(".darshan.zst");
}

bool is_named_as_archive(std::string_view path) {
    return formats::format_by_name(path, {Content::archive}) != nullptr;
}

} // namespace

/// A folder, list or archive that is being gone through.
class LogWalker::Level {
public:
    explicit Level(std::string own_path) : path(std::move(own_path)) {}
    virtual ~Level() = default;

    /// Looks at one entry, or sets `is_done`.
    virtual std::optional<ScanTask> step(LogWalker& walker) = 0;

    std::string path;
    bool is_done = false;
};

template <class Kind, class... Details> void LogWalker::enter(const std::string& path, Details... details) {
    try {
        levels_.push_back(std::make_unique<Kind>(path, details...));
    } catch (const Error& error) {
        callbacks_.failed(path, error);
    }
}

class LogWalker::Folder final : public Level {
public:
    explicit Folder(const std::string& folder)
        : Level(folder), reader_(folder, {.skips_hidden = true, .on_error = throw_error}) {}

    std::optional<ScanTask> step(LogWalker& walker) override {
        if (taken_ == entries_.size()) {
            // Sorted portions keep the store's writes close together.
            constexpr std::size_t portion = 4096;
            // The last portion is freed first.
            entries_ = std::vector<FolderEntry>();
            entries_ = reader_.next(portion);
            taken_ = 0;
        }
        if (entries_.empty()) {
            walker.callbacks_.listed(path, std::nullopt);
            is_done = true;
            return std::nullopt;
        }
        const FolderEntry entry = std::move(entries_[taken_++]);
        std::error_code ignored;
        const std::string target = entry.is_link() ? fs::canonical(entry.path, ignored).native() : entry.path;
        if (entry.is_folder()) {
            if (!entry.is_link() || walker.may_follow(target)) {
                walker.enter<Folder>(target);
            }
            return std::nullopt;
        }
        // A broken link to a log must be reported.
        if (!entry.is_file() && !(target.empty() && formats::has_log_name(entry.path))) {
            return std::nullopt;
        }
        const std::string& name = formats::has_log_name(target) ? target : entry.path;
        if (is_named_as_archive(name)) {
            walker.enter_archive(name);
            return std::nullopt;
        }
        return walker.visit_file(name, !is_named_as_log(name));
    }

private:
    FolderReader reader_;
    std::vector<FolderEntry> entries_;
    std::size_t taken_ = 0;
};

namespace {

/// The same for every way to name the file, but with its own name even if that is a link's.
std::string whole_path(const std::string& path) {
    std::error_code ignored;
    const fs::path given = fs::absolute(path);
    return is_folder(given) ? fs::weakly_canonical(given, ignored)
                            : fs::weakly_canonical(given.parent_path(), ignored) / given.filename();
}

void check_path_list(const InputFile& start) {
    if (formats::recognise(start, {Content::path_list}) == nullptr) {
        throw Error(ErrorKind::foreign, start.name(), "it is not a list with a path on each line",
                    "pipe in the names of the logs, not their content");
    }
}

} // namespace

class LogWalker::List final : public Level {
public:
    explicit List(InputFile file) : Level(file.name()), list_(std::move(file)) {}

    std::optional<ScanTask> step(LogWalker& walker) override {
        const std::string named = std::exchange(ahead_, list_.next());
        is_done = ahead_.empty();
        // A list that find has made names each folder and then what is in it.
        const bool is_spelled_out = ahead_.size() > named.size() && lies_in(ahead_, named);
        return named.empty() || is_spelled_out ? std::nullopt : walker.visit_named(named, false);
    }

private:
    formats::PathList list_;
    std::string ahead_;
};

class LogWalker::Members final : public Level {
public:
    Members(const std::string& file, Stamp stamp) : Level(file), archive_(file), stamp_(stamp) {}

    std::optional<ScanTask> step(LogWalker& walker) override {
        const auto member = archive_.next();
        if (!member) {
            walker.callbacks_.listed(path, stamp_);
            is_done = true;
            return std::nullopt;
        }
        const std::string name = path + '/' + fs::path(member->name).relative_path().lexically_normal().native();
        if (base_name(name).starts_with('.') || !walker.is_ours(name)) {
            return std::nullopt;
        }
        if (is_named_as_archive(name) ||
            (formats::has_log_name(name) && member->size > std::int64_t{limits::document_bytes})) {
            walker.callbacks_.failed(name, {ErrorKind::unsupported, name,
                                            "an archive, or a log over 1 GiB, is not read from within an archive",
                                            "unpack the outer one"});
            return std::nullopt;
        }
        ScanTask task{name, !is_named_as_log(name), walker.callbacks_.known_stamp(name),
                      Stamp{member->size, member->modified}};
        if (task.known != task.member) {
            constexpr std::size_t head_bytes = 64;
            archive_.read(task.content, head_bytes);
            if (task.is_guess && !darshan::has_magic(task.content)) {
                return std::nullopt;
            }
            // Its size is known, so no more memory is reserved than it needs.
            const auto size = static_cast<std::size_t>(member->size);
            archive_.read(task.content, size > 0 && size <= limits::document_bytes
                                            ? size - std::min(size, task.content.size())
                                            : limits::document_bytes);
        }
        return task;
    }

private:
    Archive archive_;
    Stamp stamp_;
};

std::optional<Stamp> stamp_of_file(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    return Stamp{status.st_size, status.st_mtim.tv_sec};
}

LogWalker::LogWalker(const std::vector<std::string>& paths, Shard shard, WalkCallbacks& callbacks)
    : shard_(shard), callbacks_(callbacks), roots_(paths.rbegin(), paths.rend()) {}

LogWalker::~LogWalker() = default;

bool LogWalker::may_follow(const std::string& folder) {
    // A link into what is being walked adds nothing, and one to above it would loop.
    const auto is_kin = [&](const auto& level) { return lies_in(folder, level->path) || lies_in(level->path, folder); };
    return !folder.empty() && std::ranges::none_of(levels_, is_kin) && followed_.insert(folder).second;
}

bool LogWalker::is_ours(std::string_view path) const {
    return mix(hash_text(base_name(path)), 0) % shard_.count == shard_.index;
}

void LogWalker::enter_archive(const std::string& path) {
    const Stamp stamp = stamp_of_file(path).value_or(Stamp());
    if (!callbacks_.is_archive_done(path, stamp)) {
        callbacks_.entering(path, true);
        enter<Members>(path, stamp);
    }
}

std::optional<ScanTask> LogWalker::visit_file(std::string path, bool is_guess) {
    if (!is_ours(path) || callbacks_.is_own_file(path)) {
        return std::nullopt;
    }
    const std::optional<Stamp> known = callbacks_.known_stamp(path);
    return ScanTask{std::move(path), is_guess, known};
}

std::optional<ScanTask> LogWalker::visit_named(const std::string& named, bool may_be_list) {
    std::error_code ignored;
    if (may_be_list && (named == "-" || fs::is_fifo(named, ignored))) {
        levels_.push_back(std::make_unique<List>(open_checked(named, check_path_list)));
        return std::nullopt;
    }
    const std::string path = whole_path(named);
    if (is_folder(path)) {
        callbacks_.entering(path, false);
        enter<Folder>(path);
        return std::nullopt;
    }
    if (is_named_as_log(path) || callbacks_.is_own_file(path) || !is_file(path)) {
        return visit_file(path, false);
    }
    if (is_named_as_archive(path)) {
        enter_archive(path);
        return std::nullopt;
    }
    if (!may_be_list) {
        return visit_file(path, true);
    }
    InputFile file = InputFile::open(path);
    const formats::InputFormat* format =
        formats::recognise(file, {Content::store, Content::job_table, Content::archive, Content::path_list});
    if (format == nullptr) {
        return visit_file(path, false);
    }
    if (format->content == Content::store) {
        throw Error(ErrorKind::foreign, path, "this is a database, not a log",
                    "to join stores, use iosage fleet merge");
    }
    if (format->content == Content::archive) {
        enter_archive(path);
    } else if (format->content == Content::path_list) {
        levels_.push_back(std::make_unique<List>(std::move(file)));
    } else if (is_ours(path)) {
        callbacks_.found_table(path);
    }
    return std::nullopt;
}

std::optional<ScanTask> LogWalker::next() {
    while (!levels_.empty() || !roots_.empty()) {
        if (!levels_.empty() && levels_.back()->is_done) {
            levels_.pop_back();
            continue;
        }
        Level* const level = levels_.empty() ? nullptr : levels_.back().get();
        const std::string root = level == nullptr ? std::move(roots_.back()) : "";
        roots_.resize(roots_.size() - (level == nullptr ? 1 : 0));
        try {
            if (auto task = level == nullptr ? visit_named(root, true) : level->step(*this)) {
                return task;
            }
        } catch (const Error& error) {
            callbacks_.failed(level == nullptr ? whole_path(root) : level->path, error);
            if (level != nullptr) {
                level->is_done = true;
            }
        }
    }
    return std::nullopt;
}

} // namespace iosage::fleet
