#include "trace/launch/kernel_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>

#include "base/descriptor.h"
#include "base/folders.h"
#include "base/paths.h"
#include "base/text.h"

namespace iosage::launch {

std::string read_to_end(int fd) {
    std::string text;
    std::array<char, 8192> block{};
    for (ssize_t length = 0; (length = ::read(fd, block.data(), block.size())) > 0;) {
        text.append(block.data(), static_cast<std::size_t>(length));
    }
    return text;
}

std::string read_kernel_file(const std::string& path) {
    return read_to_end(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)).get());
}

std::string mount_lines() {
    constexpr std::size_t most_bytes = 32'000;
    std::string lines;
    const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent("/proc/self/mounts", "re"), ::endmntent);
    std::vector<char> room(most_bytes);
    for (mntent mount{}; table && lines.size() < most_bytes &&
                         ::getmntent_r(table.get(), &mount, room.data(), most_bytes) != nullptr;) {
        if (!lies_in(mount.mnt_dir, "/proc") && !lies_in(mount.mnt_dir, "/sys") && !contains(mount.mnt_dir, "\n")) {
            lines += fmt::format("\n{}\t{}", mount.mnt_type, mount.mnt_dir);
        }
    }
    return lines;
}

bool is_alive(std::int64_t process) {
    if (::kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH) {
        return false;
    }
    // The first thread alone may have ended.
    const std::string status = read_kernel_file(fmt::format("/proc/{}/status", process));
    return status.find("\nState:\tZ") == std::string::npos || status.find("\nThreads:\t1\n") == std::string::npos;
}

void close_all_but(std::initializer_list<int> kept) {
    for (const FolderEntry& entry : list_folder("/proc/self/fd")) {
        if (const auto fd = static_cast<int>(parse_integer(entry.name()).value_or(-1));
            std::ranges::count(kept, fd) == 0) {
            ::close(fd);
        }
    }
}

} // namespace iosage::launch
