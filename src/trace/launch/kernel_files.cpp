#include "trace/launch/kernel_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/descriptor.h"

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

bool is_alive(std::int64_t process) {
    if (::kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH) {
        return false;
    }
    // The first thread alone may have ended.
    const std::string status = read_kernel_file(fmt::format("/proc/{}/status", process));
    return status.find("\nState:\tZ") == std::string::npos || status.find("\nThreads:\t1\n") == std::string::npos;
}

} // namespace iosage::launch
