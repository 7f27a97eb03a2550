#pragma once

#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <string>

#include "base/json_writer.h"

namespace iosage::exporting {

/// JSON that is put together from fixed pieces. JsonWriter, which tracks its place and checks each key, takes
/// several times as long, and a trace has millions of objects.
class JsonText {
public:
    /// Takes the piece as it is. Inlined, the copy of a fixed piece is a few moves.
    [[gnu::always_inline]] JsonText& operator<<(std::string_view piece) {
        std::memcpy(room(piece.size()), piece.data(), piece.size());
        size_ += piece.size();
        return *this;
    }
    JsonText& number(std::integral auto value) {
        constexpr std::size_t most_digits = 20;
        char* first = room(most_digits);
        size_ += static_cast<std::size_t>(std::to_chars(first, first + most_digits, value).ptr - first);
        return *this;
    }
    template <class Number> JsonText& number(std::optional<Number> value) {
        return value ? number(*value) : *this << "null";
    }
    /// An empty text is null.
    JsonText& text(std::string_view value) {
        if (value.empty()) {
            return *this << "null";
        }
        char* next = room(value.size() + 2);
        bool is_plain = true;
        *next++ = '"';
        for (const char c : value) {
            is_plain &= plain[static_cast<unsigned char>(c)];
            *next++ = c;
        }
        *next = '"';
        size_ += is_plain ? value.size() + 2 : 0;
        return is_plain ? *this : any(value);
    }
    JsonText& any(const auto& value) {
        std::string written;
        JsonWriter(written).value(value);
        return *this << written;
    }

    [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
    void clear() { size_ = 0; }

private:
    static constexpr std::array<bool, 256> plain = [] {
        std::array<bool, 256> table{};
        for (std::size_t c = ' '; c <= '~'; ++c) {
            table[c] = c != '"' && c != '\\';
        }
        return table;
    }();

    [[gnu::always_inline]] char* room(std::size_t length) {
        if (size_ + length > bytes_.size()) [[unlikely]] {
            bytes_.resize(2 * (size_ + length));
        }
        return bytes_.data() + size_;
    }

    std::string bytes_ = std::string(1024, '\0');
    std::size_t size_ = 0;
};

} // namespace iosage::exporting
