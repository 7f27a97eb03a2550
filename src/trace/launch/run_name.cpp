#include "trace/launch/traced_run.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/descriptor.h"
#include "base/folders.h"
#include "base/output_file.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"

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

/// Of equal length for all ranks, so that the tally's size counts them.
std::string entry_of(std::int64_t rank) {
    return fmt::format("{:9}\n", rank);
}

} // namespace

RunName::RunName(const std::string& folder, const std::string& program, const std::optional<RankPlace>& place)
    : text_(new_name(program)), place_(place) {
    if (!place) {
        return;
    }
    // The ranks of one launch start within this many seconds; an older link is another launch's.
    constexpr std::time_t longest_start = 600;
    std::error_code failure;
    // Several users may share the folder, and none can enter another's.
    const std::string launches = fmt::format("{}/.launches-{}", folder, ::geteuid());
    make_private_folders(launches);
    std::string link;
    // Launchers reuse their marks, and a rank's script may trace one command after another.
    for (int turn = 0; link.empty() || is_older_than(link, longest_start) ||
                       contains(read_kernel_file(tally_), entry_of(place->rank));
         ++turn) {
        link = fmt::format("{}/{}-{}", launches, place->launch, turn);
        tally_ = link + ".finished";
    }
    std::filesystem::create_symlink(text_, link, failure);
    const std::string agreed = std::filesystem::read_symlink(link, failure).filename();
    text_ = failure ? text_ : agreed;
}

bool RunName::finish() const {
    if (!place_) {
        return true;
    }
    const std::string entry = entry_of(place_->rank);
    const Descriptor tally(::open(tally_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, private_mode));
    ::fchmod(tally.get(), private_mode);
    const bool is_counted = ::write(tally.get(), entry.data(), entry.size()) == std::ssize(entry);
    const bool is_last = place_->size == 0
                             ? place_->rank == 0
                             : is_counted && ::lseek(tally.get(), 0, SEEK_CUR) / std::ssize(entry) == place_->size;
    if (is_last) {
        constexpr std::time_t month = std::time_t{30} * 86'400;
        for (const FolderEntry& old : list_folder(std::filesystem::path(tally_).parent_path())) {
            if (is_older_than(old.path, month)) {
                ::unlink(old.path.c_str());
            }
        }
    }
    return is_last;
}

} // namespace iosage::launch
