#include "base/drafts.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/files.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/text.h"

namespace iosage::inline base {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_start = ".iosage-";
constexpr std::string_view draft_end = ".tmp";

/// The same for processes that can see each other by their ids: those of one boot and one container.
/// Empty if that is unknown.
const std::string& machine() {
    static const std::string name = [] {
        std::array<char, 64> boot{};
        const Descriptor file(::open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
        struct stat processes{};
        return ::read(file.get(), boot.data(), boot.size() - 1) > 0 && ::stat("/proc/self/ns/pid", &processes) == 0
                   ? fmt::format("{:x}", hash_text(boot.data(), processes.st_ino))
                   : "";
    }();
    return name;
}

bool is_draft(std::string_view name) {
    return name.starts_with(draft_start) && name.ends_with(draft_end);
}

bool is_idle(const fs::path& path, std::chrono::hours time) {
    const auto since = fs::file_time_type::clock::now() - time;
    std::error_code failure;
    bool is_untouched = fs::last_write_time(path, failure) <= since && !failure;
    walk_folder(path, [&](const FolderEntry& entry) {
        is_untouched = is_untouched && fs::last_write_time(entry.path, failure) <= since;
        return is_untouched;
    });
    return is_untouched;
}

struct Owner {
    pid_t process;
    bool is_here;
};

std::optional<Owner> owner_of(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '-');
    const std::int64_t process = parse_integer(parts[0]).value_or(0);
    if (parts.size() < 2 || process <= 0 || process > INT32_MAX) {
        return std::nullopt;
    }
    return Owner{static_cast<pid_t>(process), parts.size() == 3 && !machine().empty() && parts[2] == machine()};
}

bool is_abandoned(const fs::path& path, std::string_view name, std::chrono::hours patience) {
    const std::optional<Owner> owner = owner_of(name);
    struct stat status{};
    if (!owner || ::lstat(path.c_str(), &status) != 0 || status.st_uid != ::geteuid() || S_ISLNK(status.st_mode)) {
        return false;
    }
    return owner->is_here ? owner_has_ended(std::string(name)) : is_idle(path, patience);
}

void remove_abandoned(const fs::path& folder, std::string_view start, std::string_view end,
                      std::chrono::hours patience) {
    // In portions, as an output's folder may hold millions of files.
    constexpr std::size_t portion = 4096;
    FolderReader reader(folder / ".");
    for (std::vector<FolderEntry> entries; !(entries = reader.next(portion)).empty();) {
        for (const FolderEntry& entry : entries) {
            if (const std::string_view name = entry.name();
                name.starts_with(start) && name.ends_with(end) &&
                is_abandoned(entry.path, name.substr(start.size(), name.size() - start.size() - end.size()),
                             patience)) {
                remove_tree(entry.path);
            }
        }
    }
}

bool is_first_visit(const std::string& folder) {
    static std::mutex mutex;
    static std::set<std::string> visited;
    const std::scoped_lock lock(mutex);
    return visited.insert(folder).second;
}

} // namespace

/// PROCESS-NUMBER-MACHINE.
std::string new_owner_name() {
    // Process ids repeat.
    static std::atomic<std::int64_t> number = std::chrono::system_clock::now().time_since_epoch().count();
    return fmt::format("{}-{:x}-{}", ::getpid(), number++, machine());
}

bool owner_has_ended(const std::string& name) {
    const std::optional<Owner> owner = owner_of(name);
    return owner && owner->is_here && ::kill(owner->process, 0) != 0 && errno == ESRCH;
}

std::string new_draft_path(const std::string& folder) {
    return fs::path(folder) / fmt::format("{}{}{}", draft_start, new_owner_name(), draft_end);
}

std::string without_draft_folders(const std::string& path) {
    if (path.find(draft_start) == std::string::npos) {
        return path;
    }
    fs::path shown;
    for (const fs::path& part : fs::path(path)) {
        if (!is_draft(part.native())) {
            shown /= part;
        }
    }
    return shown;
}

void remove_abandoned_drafts(const std::string& folder) {
    if (without_draft_folders(folder) == folder && is_first_visit(folder)) {
        remove_abandoned(folder, draft_start, draft_end, std::chrono::days(1));
    }
}

std::string new_scratch_path(const std::string& folder) {
    return fs::path(folder) / new_owner_name();
}

void remove_abandoned_scratch(const std::string& folder) {
    constexpr std::chrono::days patience(30);
    remove_abandoned(folder, "", "", patience);
}

} // namespace iosage::inline base
