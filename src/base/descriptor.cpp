#include "base/descriptor.h"

#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace iosage::inline base {

Descriptor::~Descriptor() {
    if (is_open()) {
        ::close(fd_);
    }
}

void Descriptor::write_all(std::string_view bytes, std::string_view name) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(fd_, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            throw system_error(name, "write", errno);
        }
    }
}

} // namespace iosage::inline base
