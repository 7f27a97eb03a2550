#include "fleet/scan/log_walker.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/archive.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/paths.h"
#include "base/piped_input.h"
#include "base/text.h"
#include "fleet/job_table_file.h"
#include "fleet/scan/path_list.h"
#include "formats/darshan/header.h"
#include "formats/source.h"

namespace iosage::fleet {

namespace fs = std::filesystem;

namespace {

/// Even in a compression that we do not read: such a log must be reported, not passed over.
bool is_named_as_log(std::string_view path) {
    return formats::has_log_name(path) || path.ends_with(".darshan.xz") || path.ends_with(".darshan.zst");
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

class LogWalker::Folder final : public Level {
public:
    explicit Folder(const std::string& folder) : Level(folder) {
        std::error_code failure;
        rest_ = fs::directory_iterator(folder, failure);
        if (failure) {
            throw system_error(folder, "list the folder", failure.value());
        }
    }

    std::optional<ScanTask> step(LogWalker& walker) override {
        if (entries_.empty() && !read_more()) {
            walker.ledger_.listed(path, std::nullopt);
            is_done = true;
            return std::nullopt;
        }
        auto [name, is_folder, is_link] = std::move(entries_.back());
        entries_.pop_back();
        if (std::error_code failure; is_link) {
            const std::string target = fs::canonical(name, failure);
            if (is_folder && !walker.may_follow(target)) {
                return std::nullopt;
            }
            name = is_folder || formats::has_log_name(target) ? target : name;
        }
        if (is_folder) {
            try {
                walker.levels_.push_back(std::make_unique<Folder>(name));
            } catch (const Error& error) {
                walker.ledger_.failed(name, error);
            }
            return std::nullopt;
        }
        if (has_archive_name(name)) {
            walker.enter_archive(name);
            return std::nullopt;
        }
        const bool is_guess = !is_named_as_log(name);
        return walker.visit_file(std::move(name), is_guess);
    }

private:
    /// In sorted portions, which keeps the store's writes close together.
    bool read_more() {
        constexpr std::size_t portion = 4096;
        std::error_code failure;
        for (; rest_ != fs::directory_iterator() && entries_.size() < portion && !failure; rest_.increment(failure)) {
            std::error_code ignored;
            const std::string& name = rest_->path().native();
            const bool is_link = rest_->is_symlink(ignored);
            const bool is_folder = rest_->is_directory(ignored);
            const bool is_broken_log = is_link && formats::has_log_name(name) && !rest_->exists(ignored);
            if (!base_name(name).starts_with('.') && (is_folder || is_broken_log || rest_->is_regular_file(ignored))) {
                entries_.emplace_back(name, is_folder, is_link);
            }
        }
        if (failure) {
            throw system_error(path, "list the folder", failure.value());
        }
        std::ranges::sort(entries_, std::greater());
        return !entries_.empty();
    }

    fs::directory_iterator rest_;
    /// Each path, and whether it is a folder and a link.
    std::vector<std::tuple<std::string, bool, bool>> entries_;
};

namespace {

/// The same for every way to name the file, but with its own name even if that is a link's.
std::string whole_path(const std::string& path) {
    std::error_code ignored;
    const fs::path given = fs::absolute(path);
    return fs::is_directory(given, ignored) ? fs::weakly_canonical(given, ignored)
                                            : fs::weakly_canonical(given.parent_path(), ignored) / given.filename();
}

void check_path_list(const InputFile& start) {
    if (!looks_like_path_list(start)) {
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
    PathList list_;
    std::string ahead_;
};

class LogWalker::Members final : public Level {
public:
    Members(const std::string& file, Stamp stamp) : Level(file), archive_(file), stamp_(stamp) {}

    std::optional<ScanTask> step(LogWalker& walker) override {
        const auto member = archive_.next();
        if (!member) {
            walker.ledger_.listed(path, stamp_);
            is_done = true;
            return std::nullopt;
        }
        const std::string name = path + '/' + fs::path(member->name).relative_path().lexically_normal().native();
        if (base_name(name).starts_with('.') || !walker.is_ours(name)) {
            return std::nullopt;
        }
        if (has_archive_name(name) ||
            (formats::has_log_name(name) && member->size > std::int64_t{limits::document_bytes})) {
            walker.ledger_.failed(name, {ErrorKind::unsupported, name,
                                         "an archive, or a log over 1 GiB, is not read from within an archive",
                                         "unpack the outer one"});
            return std::nullopt;
        }
        ScanTask task{name, !is_named_as_log(name), walker.ledger_.known_stamp(name),
                      Stamp{member->size, member->modified}};
        if (task.known != task.member) {
            constexpr std::size_t head_bytes = 64;
            archive_.read(task.content, head_bytes);
            if (task.is_guess && !darshan::has_magic(task.content)) {
                return std::nullopt;
            }
            // With its size at hand, no room is made in vain.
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

LogWalker::LogWalker(const std::vector<std::string>& paths, Shard shard, WalkLedger& ledger)
    : shard_(shard), ledger_(ledger), roots_(paths.rbegin(), paths.rend()) {}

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
    if (ledger_.is_archive_done(path, stamp)) {
        return;
    }
    ledger_.entering(path, true);
    std::unique_ptr<Level> members;
    try {
        members = std::make_unique<Members>(path, stamp);
    } catch (const Error& error) {
        ledger_.failed(path, error);
        return;
    }
    levels_.push_back(std::move(members));
}

std::optional<ScanTask> LogWalker::visit_file(std::string path, bool is_guess) {
    if (!is_ours(path) || ledger_.is_own_file(path)) {
        return std::nullopt;
    }
    const std::optional<Stamp> known = ledger_.known_stamp(path);
    return ScanTask{std::move(path), is_guess, known};
}

std::optional<ScanTask> LogWalker::visit_named(const std::string& named, bool may_be_list) {
    std::error_code ignored;
    if (may_be_list && (named == "-" || fs::is_fifo(named, ignored))) {
        levels_.push_back(std::make_unique<List>(open_checked(named, check_path_list)));
        return std::nullopt;
    }
    const std::string path = whole_path(named);
    if (fs::is_directory(path, ignored)) {
        ledger_.entering(path, false);
        try {
            levels_.push_back(std::make_unique<Folder>(path));
        } catch (const Error& error) {
            ledger_.failed(path, error);
        }
        return std::nullopt;
    }
    if (is_named_as_log(path) || ledger_.is_own_file(path) || !fs::is_regular_file(path, ignored)) {
        return visit_file(path, false);
    }
    if (has_archive_name(path)) {
        enter_archive(path);
        return std::nullopt;
    }
    if (!may_be_list) {
        return visit_file(path, true);
    }
    InputFile file = InputFile::open(path);
    if (sqlite::is_database(path)) {
        throw Error(ErrorKind::foreign, path, "this is a database, not a log",
                    "to join stores, use iosage fleet merge");
    }
    if (looks_like_job_table(file.head())) {
        if (is_ours(path)) {
            ledger_.found_table(path);
        }
    } else if (is_archive(path)) {
        enter_archive(path);
    } else if (!darshan::has_magic(file.head()) && looks_like_path_list(file)) {
        levels_.push_back(std::make_unique<List>(std::move(file)));
    } else {
        return visit_file(path, false);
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
            ledger_.failed(level == nullptr ? whole_path(root) : level->path, error);
            if (level != nullptr) {
                level->is_done = true;
            }
        }
    }
    return std::nullopt;
}

} // namespace iosage::fleet
