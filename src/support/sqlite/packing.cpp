#include <cstring>
#include <stdexcept>

#include "support/sqlite/packing.h"

namespace iosage::sqlite {
namespace {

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
    pack_count(values.size(), bytes);
    for (const Value& value : values) {
        std::visit([&](const auto& content) { pack_value(content, bytes); }, value);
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
