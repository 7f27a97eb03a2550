#include "trace/launch/traced_run.h"

#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/folders.h"
#include "base/output_file.h"
#include "base/text.h"

namespace iosage::launch {
namespace {

std::string new_name(const std::string& program) {
    constexpr std::size_t longest_program = 40;
    std::string name(base_name(program).substr(0, longest_program));
    std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    const std::time_t time = std::time(nullptr);
    std::tm local{};
    static_cast<void>(::localtime_r(&time, &local));
    return fmt::format("{}-{:%Y%m%d-%H%M%S}-{}", name, local, ::getpid());
}

bool is_older_than(const std::string& path, std::time_t seconds) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 && std::time(nullptr) - status.st_mtime > seconds;
}

/// Whether this call has made the link. Unlike an append, that is atomic between the nodes of any file system.
bool claim(const std::string& path, const std::string& text = ".") {
    return ::symlink(text.c_str(), path.c_str()) == 0 || errno != EEXIST;
}

/// Two halves of the ranks meet at a link. The first to come makes it and leaves, and the second goes on to the next
/// meeting, so that each rank needs two calls on average.
bool is_last_to_finish(const std::string& folder, const RankPlace& place) {
    for (std::int64_t half = 1; half < place.size; half *= 2) {
        const std::int64_t middle = place.rank / (2 * half) * (2 * half) + half;
        if (middle < place.size && claim(fmt::format("{}/finished-{}", folder, middle))) {
            return false;
        }
    }
    return place.size > 0 || place.rank == 0;
}

void remove_old_launches(const std::string& launches) {
    constexpr std::time_t day = 86'400;
    for (const FolderEntry& old : list_folder(launches)) {
        if (is_older_than(old.path + "/done", day) || is_older_than(old.path, 30 * day)) {
            remove_tree(old.path);
        }
    }
}

} // namespace

RunName::RunName(const std::string& folder, const std::string& program, const std::optional<RankPlace>& place)
    : text_(new_name(program)), place_(place) {
    if (!place) {
        return;
    }
    // The ranks of one launch start within this many seconds; an older link is another launch's.
    constexpr std::time_t longest_start = 600;
    // Several users may share the folder, and none can enter another's.
    const std::string launches = fmt::format("{}/.launches-{}", folder, ::geteuid());
    // Launchers reuse their marks, and a rank's script may trace one command after another.
    for (int turn = 0; turn == 0 || is_older_than(launch_ + "/name", longest_start) ||
                       !claim(fmt::format("{}/rank-{}", launch_, place->rank));
         ++turn) {
        launch_ = fmt::format("{}/{}.{}", launches, place->launch, turn);
        make_private_folders(launch_);
    }
    if (std::error_code failure; !claim(launch_ + "/name", text_)) {
        const std::string agreed = std::filesystem::read_symlink(launch_ + "/name", failure).filename();
        text_ = failure ? text_ : agreed;
    }
}

bool RunName::finish() const {
    const bool is_last = !place_ || is_last_to_finish(launch_, *place_);
    if (place_ && is_last) {
        claim(launch_ + "/done");
        remove_old_launches(std::filesystem::path(launch_).parent_path());
    }
    return is_last;
}

} // namespace iosage::launch
