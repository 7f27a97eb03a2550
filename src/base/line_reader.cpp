#include "base/line_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"

namespace iosage::inline base {

namespace {

/// By memchr, a block at a time, so that a file without one of the two signs is not searched to its end for each line.
std::size_t find_line_end(std::string_view text) {
    constexpr std::size_t block_bytes = 256;
    for (std::size_t first = 0; first < text.size(); first += block_bytes) {
        const std::string_view block = text.substr(first, block_bytes);
        const std::size_t feed = block.find('\n');
        if (const std::size_t end = std::min(feed, block.substr(0, feed).find('\r')); end != std::string::npos) {
            return first + end;
        }
    }
    return std::string::npos;
}

} // namespace

std::optional<std::string_view> LineReader::next() {
    while (true) {
        if (after_carriage_return_ && position_ < text_.size()) {
            position_ += text_[position_] == '\n' ? 1 : 0;
            after_carriage_return_ = false;
        }
        const std::string_view rest = std::string_view(text_).substr(position_);
        if (const std::size_t end = find_line_end(rest); end != std::string::npos) {
            const std::string_view line = rest.substr(0, end);
            after_carriage_return_ = rest[end] == '\r';
            position_ += line.size() + 1;
            ++line_number_;
            return without_mark(line);
        }
        if (rest.size() > limits::line_bytes) {
            throw Error(ErrorKind::limit, name_,
                        fmt::format("line {} is longer than the limit of {}", line_number_ + 1,
                                    format_bytes(static_cast<double>(limits::line_bytes))),
                        "check that this is the text file you meant");
        }
        if (!fill()) {
            break;
        }
    }
    if (text_.empty()) {
        return std::nullopt;
    }
    position_ = text_.size();
    line_was_ended_ = false;
    ++line_number_;
    return without_mark(text_);
}

bool LineReader::fill() {
    text_.erase(0, position_);
    position_ = 0;
    const std::size_t kept = text_.size();
    text_.resize(kept + 16 * KiB);
    text_.resize(kept + source_.read_fully(std::span(text_).subspan(kept)));
    return text_.size() > kept;
}

std::string normalise_text(std::string_view bytes, const std::string& name) {
    MemoryStream stream(bytes);
    LineReader lines(stream, name);
    std::string text;
    while (const auto line = lines.next()) {
        text.append(*line).push_back('\n');
    }
    return text;
}

} // namespace iosage::inline base
