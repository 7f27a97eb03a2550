#include "formats/dftracer/line_blocks.h"

#include <algorithm>
#include <cstring>

#include "base/limits.h"
#include "formats/dftracer/record.h"

namespace iosage::dftracer {
namespace {

/// Small enough to be scanned while it is still in the processor's cache.
constexpr std::size_t largest_read_bytes = 256 * KiB;
constexpr std::size_t kept_bytes_of_long_line = 256;

} // namespace

std::string_view LineBlocks::next() {
    drop_front(handed_out_);
    handed_out_ = 0;
    if (is_within_long_line_) {
        skip_rest_of_line();
    }
    for (std::size_t searched = 0;;) {
        if (const std::size_t last = text_.view().substr(searched).rfind('\n'); last != std::string_view::npos) {
            return hand_out(searched + last + 1);
        }
        searched = text_.size();
        if (searched > limits::line_bytes) {
            is_within_long_line_ = true;
            text_.truncate(kept_bytes_of_long_line);
            break;
        }
        if (read_more() == 0) {
            if (searched == 0) {
                return {};
            }
            ended_within_line_ = true;
            break;
        }
    }
    text_.append("\n");
    return hand_out(text_.size());
}

std::size_t LineBlocks::read_more() {
    if (damage_) {
        return 0;
    }
    const std::span<char> room = text_.spare(read_bytes_ + scanner_padding).first(read_bytes_);
    read_bytes_ = std::min(read_bytes_ * 4, largest_read_bytes);
    try {
        const std::size_t count = content_.read(room);
        text_.commit(count);
        return count;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::io) {
            throw;
        }
        damage_ = error;
        return 0;
    }
}

void LineBlocks::drop_front(std::size_t count) {
    if (count > 0) {
        std::memmove(text_.data(), text_.data() + count, text_.size() - count);
        text_.truncate(text_.size() - count);
    }
}

void LineBlocks::skip_rest_of_line() {
    is_within_long_line_ = false;
    while (read_more() > 0) {
        if (const std::size_t end = text_.view().find('\n'); end != std::string_view::npos) {
            drop_front(end + 1);
            return;
        }
        text_.truncate(0);
    }
}

std::string_view LineBlocks::hand_out(std::size_t count) {
    std::fill_n(text_.spare(scanner_padding).data(), scanner_padding, '\n');
    handed_out_ = count;
    return text_.view().substr(0, count);
}

} // namespace iosage::dftracer
