#pragma once

#include <cstddef>
#include <cstdlib>
#include <span>
#include <string_view>

namespace iosage::inline base {

/// Growable bytes that, unlike a vector's, are neither zeroed nor copied when they grow:
/// regions of gigabytes are inflated straight into it.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer& other) { append(other.view()); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() { std::free(data_); }

    [[nodiscard]] char* data() { return data_; }
    [[nodiscard]] const char* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::string_view view() const { return {data_, size_}; }

    /// The unused room after the content, at least `minimum` bytes. Fill it, then `commit`.
    std::span<char> spare(std::size_t minimum);
    void commit(std::size_t count) { size_ += count; }
    void append(std::string_view bytes);
    void truncate(std::size_t size) { size_ = size < size_ ? size : size_; }

private:
    void swap(Buffer& other) noexcept;

    char* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace iosage::inline base
