#include "base/stream.h"

namespace iosage::inline base {

std::size_t Stream::read_fully(std::span<char> out) {
    std::size_t filled = 0;
    while (filled < out.size()) {
        const std::size_t count = read(out.subspan(filled));
        if (count == 0) {
            break;
        }
        filled += count;
    }
    return filled;
}

std::size_t MemoryStream::read(std::span<char> out) {
    const std::size_t count = rest_.copy(out.data(), out.size());
    rest_.remove_prefix(count);
    return count;
}

PeekedStream::PeekedStream(Stream& source, std::size_t head_bytes) : source_(source), head_(head_bytes, '\0') {
    head_.resize(source_.read_fully(head_));
}

std::size_t PeekedStream::read(std::span<char> out) {
    if (consumed_ == head_.size()) {
        return source_.read(out);
    }
    const std::size_t count = head_.copy(out.data(), out.size(), consumed_);
    consumed_ += count;
    return count;
}

} // namespace iosage::inline base
