#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::jobfiles {

/// Replaces the bytes from `begin` up to `end`. Offsets always refer to the text before any edit.
struct TextEdit {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string replacement;

    bool operator==(const TextEdit&) const = default;
};

/// Two insertions at one point do not overlap, nor do edits that only touch.
bool overlap(const TextEdit& a, const TextEdit& b);

/// Edits may come in any order; insertions at one point apply in the order of the list.
/// Throws std::invalid_argument if edits overlap or lie outside the text.
std::string apply_edits(std::string_view text, std::span<const TextEdit> edits);

/// The number of the line that holds the offset, from 1.
std::size_t line_at(std::string_view text, std::size_t offset);

/// "\r\n" if the first line ends so, or else "\n".
std::string_view line_ending(std::string_view text);

/// Adjacent lines that edits change, without their line endings.
struct LineChange {
    /// In the old text. Without old lines, the line before which the new ones go.
    std::size_t line = 0;
    std::vector<std::string> old_lines;
    std::vector<std::string> new_lines;

    bool operator==(const LineChange&) const = default;
};

std::vector<LineChange> changed_lines(std::string_view text, std::span<const TextEdit> edits);

/// As `changed_lines`, but exact to the byte: a line that only gains a newline has changed.
std::vector<LineChange> changed_lines_with_endings(std::string_view text, std::span<const TextEdit> edits);

} // namespace iosage::jobfiles
