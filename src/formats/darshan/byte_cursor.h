#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace iosage::darshan {

inline std::uint64_t swap_bytes(std::uint64_t value) {
    return __builtin_bswap64(value);
}

/// Reads numbers in a log's byte order. Callers check `left()` first; past the end, reads give zeros.
class ByteCursor {
public:
    ByteCursor(std::string_view bytes, bool swapped) : rest_(bytes), swapped_(swapped) {}

    [[nodiscard]] std::size_t left() const { return rest_.size(); }
    [[nodiscard]] std::string_view rest() const { return rest_; }

    std::string_view bytes(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    /// A fixed-size field that ends at its first NUL, if it has one.
    std::string_view text(std::size_t count) {
        const std::string_view field = bytes(count);
        return field.substr(0, field.find('\0'));
    }
    std::uint32_t u32() {
        const auto value = load<std::uint32_t>();
        return swapped_ ? __builtin_bswap32(value) : value;
    }
    std::uint64_t u64() {
        const auto value = load<std::uint64_t>();
        return swapped_ ? swap_bytes(value) : value;
    }
    std::int64_t i64() { return static_cast<std::int64_t>(u64()); }
    double f64() { return std::bit_cast<double>(u64()); }

private:
    template <class Number> Number load() {
        Number value = 0;
        const std::string_view field = bytes(sizeof value);
        if (field.size() == sizeof value) {
            std::memcpy(&value, field.data(), sizeof value);
        }
        return value;
    }

    std::string_view rest_;
    bool swapped_;
};

} // namespace iosage::darshan
