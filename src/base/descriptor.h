#pragma once

#include <string_view>
#include <utility>

namespace iosage::inline base {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return fd_; }
    [[nodiscard]] bool is_open() const { return fd_ >= 0; }
    int release() { return std::exchange(fd_, -1); }

    /// `name` is for the error message.
    void write_all(std::string_view bytes, std::string_view name) const;

private:
    int fd_ = -1;
};

} // namespace iosage::inline base
