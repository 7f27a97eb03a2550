#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace iosage::trace {

constexpr std::uint64_t hash_of(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char c : text) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    }
    return hash;
}

/// Builds text without allocating. What does not fit is cut off.
template <std::size_t capacity> class Text {
public:
    Text& operator<<(std::string_view part) {
        const std::size_t room = capacity - 1 - length_;
        const std::size_t taken = part.size() < room ? part.size() : room;
        for (std::size_t index = 0; index < taken; ++index) {
            bytes_[length_++] = part[index];
        }
        bytes_[length_] = '\0';
        return *this;
    }
    Text& operator<<(std::int64_t number) {
        char digits[21];
        std::size_t first = sizeof digits;
        std::uint64_t rest = number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
        do {
            digits[--first] = static_cast<char>('0' + rest % 10);
            rest /= 10;
        } while (rest > 0);
        return *this << (number < 0 ? "-" : "") << std::string_view(digits + first, sizeof digits - first);
    }
    /// One field of a frame.
    template <class Value> Text& field(std::string_view key, const Value& value) {
        return *this << key << "=" << value << std::string_view("\0", 1);
    }

    [[nodiscard]] std::string_view view() const { return {bytes_, length_}; }
    [[nodiscard]] const char* c_str() const { return bytes_; }

private:
    std::size_t length_ = 0;
    char bytes_[capacity]{};
};

} // namespace iosage::trace
