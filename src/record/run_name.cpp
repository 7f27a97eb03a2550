#include "record/run_name.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/descriptor.h"
#include "base/text.h"

namespace iosage::record {
namespace {

std::string new_name(const std::string& program) {
    constexpr std::size_t longest_program = 40;
    std::string name(base_name(program).substr(0, longest_program));
    std::replace_if(name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    return fmt::format("{}-{:%Y%m%d-%H%M%S}-{}", name, fmt::localtime(std::time(nullptr)), ::getpid());
}

/// Launchers reuse their marks, and a killed job leaves its link.
bool is_stale(const std::string& link) {
    constexpr std::time_t longest_start = 600;
    struct stat status{};
    return ::lstat(link.c_str(), &status) == 0 && std::time(nullptr) - status.st_mtime > longest_start;
}

} // namespace

RunName::RunName(const std::string& folder, const std::string& program, const std::optional<RankPlace>& place)
    : text_(new_name(program)), place_(place) {
    if (!place) {
        return;
    }
    for (int attempt = 0; link_.empty() || is_stale(link_); ++attempt) {
        link_ = fmt::format("{}/.launch-{}-{}", folder, place->launch, attempt);
    }
    std::error_code failure;
    std::filesystem::create_symlink(text_, link_, failure);
    const std::string agreed = std::filesystem::read_symlink(link_, failure).filename();
    text_ = failure ? text_ : agreed;
    tally_ = fmt::format("{}/.finished-{}", folder, text_);
}

bool RunName::finish() const {
    if (!place_ || place_->size == 0) {
        return !place_ || place_->rank == 0;
    }
    const Descriptor tally(::open(tally_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (::write(tally.get(), ".", 1) != 1 || ::lseek(tally.get(), 0, SEEK_CUR) != place_->size) {
        return false;
    }
    ::unlink(link_.c_str());
    ::unlink(tally_.c_str());
    return true;
}

} // namespace iosage::record
