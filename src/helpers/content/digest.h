#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/stream.h"

namespace iosage::content {

/// What is printed for a path that was read whole.
struct Summary {
    std::uint64_t bytes = 0;
    std::uint64_t digest = 0;
};

/// Gives up on the path.
[[noreturn]] void refuse(std::string_view reason);

template <class Value> Value load(const char* bytes) {
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

template <class Value> std::string_view bytes_of(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A 64-bit hash of a sequence of bytes, however that is cut into pieces. It detects accidents, not forgeries.
class Digest {
public:
    void append(std::string_view bytes);
    void number(std::uint64_t value) { append(bytes_of(value)); }
    /// With its length, so that neighbouring fields cannot run together.
    void field(std::string_view bytes);
    void part(const Summary& summary);

    [[nodiscard]] std::uint64_t value() const;
    [[nodiscard]] Summary summary() const { return {length_, value()}; }

private:
    /// Independent lanes let the processor overlap the multiplications.
    using Lanes = std::array<std::uint64_t, 4>;

    static void absorb(Lanes& lanes, const char* block);

    Lanes lanes_{1, 2, 3, 4};
    std::array<char, sizeof(Lanes)> pending_{};
    std::uint64_t length_ = 0;
};

Summary digest_bytes(Stream& stream);

} // namespace iosage::content
