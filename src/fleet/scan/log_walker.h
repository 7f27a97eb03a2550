#pragma once

#include <memory>
#include <set>

#include "base/error.h"
#include "fleet/store.h"

namespace iosage::fleet {

/// One of several scans that divide the logs among them by name.
struct Shard {
    /// From 0.
    std::uint64_t index = 0;
    std::uint64_t count = 1;
};

/// A file to look at.
struct ScanTask {
    std::string path;
    /// It lies in a folder under some other name, and counts only if its content is a log.
    bool is_guess = false;
    /// As it was when this model last diagnosed it.
    std::optional<Stamp> known{};
    /// Of an archive's member, whose content is left out if that is as known.
    std::optional<Stamp> member{};
    std::string content{};
};

/// What a walk needs to know and to tell.
class WalkCallbacks {
public:
    virtual ~WalkCallbacks() = default;

    virtual std::optional<Stamp> known_stamp(const std::string& path) = 0;
    /// The store must not be opened a second time: closing it again would drop SQLite's locks.
    [[nodiscard]] virtual bool is_own_file(const std::string& path) const = 0;
    virtual bool is_archive_done(const std::string& path, Stamp stamp) = 0;
    /// A folder that was named, or an archive.
    virtual void entering(const std::string& path, bool is_archive) = 0;
    /// A folder, or an archive with that stamp, was listed to its end.
    virtual void listed(const std::string& path, std::optional<Stamp> archive) = 0;
    virtual void failed(const std::string& path, const Error& error) = 0;
    virtual void found_table(const std::string& path) = 0;
};

/// Finds the logs in folder trees, lists and archives, one at a time and in memory that does not grow with them.
class LogWalker {
public:
    /// "-" is a list on standard input.
    LogWalker(const std::vector<std::string>& paths, Shard shard, WalkCallbacks& callbacks);
    LogWalker(const LogWalker&) = delete;
    LogWalker& operator=(const LogWalker&) = delete;
    ~LogWalker();

    std::optional<ScanTask> next();

private:
    class Level;
    class Folder;
    class List;
    class Members;

    /// These enter what holds logs, or return the task for what may be one.
    std::optional<ScanTask> visit_named(const std::string& named, bool may_be_list);
    std::optional<ScanTask> visit_file(std::string path, bool is_guess);
    template <class Kind, class... Details> void enter(const std::string& path, Details... details);
    void enter_archive(const std::string& path);
    bool may_follow(const std::string& folder);
    [[nodiscard]] bool is_ours(std::string_view path) const;

    Shard shard_;
    WalkCallbacks& callbacks_;
    /// The next is the last.
    std::vector<std::string> roots_;
    std::set<std::string> followed_;
    std::vector<std::unique_ptr<Level>> levels_;
};

/// Empty if there is no such file.
std::optional<Stamp> stamp_of_file(const std::string& path);

} // namespace iosage::fleet
