#include "base/buffer.h"

#include <algorithm>
#include <new>
#include <utility>

namespace iosage::inline base {

std::span<char> Buffer::spare(std::size_t minimum) {
    if (capacity_ - size_ < minimum) {
        const std::size_t capacity = std::max(size_ + minimum, capacity_ + capacity_ / 2);
        void* grown = std::realloc(data_, capacity);
        if (grown == nullptr) {
            throw std::bad_alloc();
        }
        data_ = static_cast<char*>(grown);
        capacity_ = capacity;
    }
    return {data_ + size_, capacity_ - size_};
}

void Buffer::append(std::string_view bytes) {
    std::copy(bytes.begin(), bytes.end(), spare(bytes.size()).data());
    commit(bytes.size());
}

void Buffer::swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
}

} // namespace iosage::inline base
