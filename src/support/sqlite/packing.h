#pragma once

#include "support/sqlite/database.h"

/// The parts of `pack`, for a writer of millions of rows that holds no Values: the count, and then each value.
namespace iosage::sqlite {

template <class Number> void put(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

inline void pack_count(std::size_t values, std::string& bytes) {
    put(bytes, static_cast<std::uint32_t>(values));
}

template <class T> void pack_value(const T& value, std::string& bytes) {
    if constexpr (std::same_as<T, std::monostate>) {
        bytes += 'n';
    } else if constexpr (std::same_as<T, std::int64_t> || std::same_as<T, double>) {
        put(bytes += std::same_as<T, double> ? 'r' : 'i', value);
    } else if constexpr (std::same_as<T, Blob>) {
        put(bytes += 'b', std::uint64_t{value.bytes.size()});
        bytes += value.bytes;
    } else {
        put(bytes += 't', std::uint64_t{value.size()});
        bytes += value;
    }
}

} // namespace iosage::sqlite
