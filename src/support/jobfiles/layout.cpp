#include "support/jobfiles/layout.h"

#include <algorithm>

#include "base/text.h"
#include "base/text_stream.h"

namespace iosage::jobfiles {

std::size_t content_start(std::string_view text) {
    return text.size() - without_mark(text).size();
}

std::size_t line_start(std::string_view text, std::size_t offset) {
    const std::size_t newline = text.substr(0, offset).rfind('\n');
    return newline == std::string_view::npos ? std::min(offset, content_start(text)) : newline + 1;
}

std::size_t line_end(std::string_view text, std::size_t offset) {
    const std::size_t end = std::min(text.find('\n', offset), text.size());
    return end > offset && text[end - 1] == '\r' ? end - 1 : end;
}

std::size_t next_line(std::string_view text, std::size_t offset) {
    const std::size_t newline = text.find('\n', offset);
    return newline == std::string_view::npos ? text.size() : newline + 1;
}

std::string indentation(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(line_start(text, offset));
    return std::string(rest.substr(0, rest.find_first_not_of(" \t")));
}

bool is_first_on_line(std::string_view text, std::size_t offset) {
    while (offset > 0 && is_space(text[offset - 1])) {
        --offset;
    }
    return offset <= content_start(text) || text[offset - 1] == '\n';
}

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size())) {
        lines.push_back(text.substr(0, next_line(text, 0)));
    }
    return lines;
}

TextEdit insert_lines(std::string_view text, std::size_t offset, std::string_view lines) {
    const std::string_view ending = line_ending(text);
    const bool follows_open_line = offset > content_start(text) && text[offset - 1] != '\n';
    std::string added;
    for (const std::string_view line : split(lines, '\n')) {
        added.append(follows_open_line ? ending : "").append(line).append(follows_open_line ? "" : ending);
    }
    return {offset, offset, added};
}

TextEdit remove_range(std::string_view text, std::size_t begin, std::size_t end) {
    const std::size_t following = std::min(text.find_first_not_of(" \t", end), text.size());
    if (following < text.size() && !is_blank(text[following])) {
        return {begin, following, ""};
    }
    if (is_first_on_line(text, begin) && following == line_end(text, end)) {
        return {line_start(text, begin), next_line(text, end), ""};
    }
    while (begin > 0 && is_space(text[begin - 1])) {
        --begin;
    }
    return {begin, end, ""};
}

LineIndex::LineIndex(std::string_view text) {
    for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
        newlines_.push_back(at);
    }
}

std::size_t LineIndex::line_at(std::size_t offset) const {
    const auto later = std::lower_bound(newlines_.begin(), newlines_.end(), offset);
    return static_cast<std::size_t>(later - newlines_.begin()) + 1;
}

} // namespace iosage::jobfiles
