#include "base/channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.h"

namespace iosage::inline base {

Channel::Channel(std::string_view program) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw system_error(program, "connect to", errno);
    }
    near_end_ = Descriptor(ends[0]);
    far_end_ = Descriptor(ends[1]);
}

void Channel::attach_as(int descriptor) const {
    ::dup2(far_end_.get(), descriptor);
    // If the two are the same, dup2 has left it to be closed on exec.
    ::fcntl(descriptor, F_SETFD, 0);
}

bool Channel::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::send(near_end_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool Channel::receive(void* bytes, std::size_t count) const {
    for (std::size_t done = 0; done < count;) {
        const ssize_t received = ::recv(near_end_.get(), static_cast<char*>(bytes) + done, count - done, MSG_WAITALL);
        if (received > 0) {
            done += static_cast<std::size_t>(received);
        } else if (received == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

} // namespace iosage::inline base
