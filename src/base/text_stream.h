#pragma once

#include <memory>

#include "base/stream.h"

namespace iosage::inline base {

/// Where bytes become text. What starts with a byte-order mark is converted to UTF-8, without the mark. All else
/// passes as it is, because the file names in a trace may be any bytes.
class TextStream final : public Stream {
public:
    explicit TextStream(Stream& source);
    ~TextStream() override;

    std::size_t read(std::span<char> out) override;

private:
    class Converter;

    PeekedStream source_;
    std::unique_ptr<Converter> converter_;
};

/// All of a TextStream.
std::string decode_text(std::string_view bytes);

/// The encoding that a byte-order mark at the start names, such as "UTF-16LE"; empty without one.
std::string_view marked_encoding(std::string_view bytes);

/// For UTF-8 that no TextStream has seen the start of: a file that is edited in place, or the second of two joined.
constexpr std::string_view without_mark(std::string_view text) {
    constexpr std::string_view mark = "\uFEFF";
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

} // namespace iosage::inline base
