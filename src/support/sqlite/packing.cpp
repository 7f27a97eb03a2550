#include <cstring>
#include <stdexcept>

#include "support/sqlite/database.h"

namespace iosage::sqlite {
namespace {

template <class Number> void put(std::string& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
    if (count > bytes.size()) {
        throw std::out_of_range("a packed row ends early");
    }
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
}

template <class Number> Number take(std::string_view& bytes) {
    Number number{};
    std::memcpy(&number, take_bytes(bytes, sizeof number).data(), sizeof number);
    return number;
}

} // namespace

void pack(std::span<const Value> values, std::string& bytes) {
    put(bytes, static_cast<std::uint32_t>(values.size()));
    for (const Value& value : values) {
        const auto* blob = std::get_if<Blob>(&value);
        if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            put(bytes += 'i', *whole);
        } else if (const auto* real = std::get_if<double>(&value)) {
            put(bytes += 'r', *real);
        } else if (const auto* text = blob == nullptr ? std::get_if<std::string>(&value) : &blob->bytes) {
            put(bytes += blob == nullptr ? 't' : 'b', std::uint64_t{text->size()});
            bytes += *text;
        } else {
            bytes += 'n';
        }
    }
}

Row unpack(std::string_view& bytes) {
    Row values(take<std::uint32_t>(bytes));
    for (Value& value : values) {
        const char type = take<char>(bytes);
        if (type == 'i') {
            value = take<std::int64_t>(bytes);
        } else if (type == 'r') {
            value = take<double>(bytes);
        } else if (type != 'n') {
            std::string text(take_bytes(bytes, take<std::uint64_t>(bytes)));
            value = type == 't' ? Value(std::move(text)) : Value(Blob{std::move(text)});
        }
    }
    return values;
}

} // namespace iosage::sqlite
