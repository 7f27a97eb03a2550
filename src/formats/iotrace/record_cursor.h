#pragma once

#include <cstdint>
#include <string_view>

namespace iosage::iotrace {

/// Takes the bytes, numbers and texts of records off the front of a frame.
class RecordCursor {
protected:
    std::uint8_t byte() {
        if (rest_.empty()) {
            is_sound_ = false;
            return 0;
        }
        const auto value = static_cast<std::uint8_t>(rest_.front());
        rest_.remove_prefix(1);
        return value;
    }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const std::uint8_t part = byte();
            value |= std::uint64_t{part & 127U} << shift;
            if (part < 128) {
                break;
            }
        }
        return value;
    }

    std::string_view text() {
        const std::uint64_t length = number();
        const std::string_view content = rest_.substr(0, length);
        is_sound_ = is_sound_ && content.size() == length;
        rest_.remove_prefix(content.size());
        return content;
    }

    std::string_view rest_;
    bool is_sound_ = true;
};

} // namespace iosage::iotrace
