#include "support/jobfiles/text_edit.h"

#include <algorithm>
#include <stdexcept>

#include "support/jobfiles/layout.h"

namespace iosage::jobfiles {
namespace {

std::vector<TextEdit> in_text_order(std::string_view text, std::span<const TextEdit> edits) {
    std::vector<TextEdit> sorted(edits.begin(), edits.end());
    std::ranges::stable_sort(sorted, {}, [](const TextEdit& edit) { return std::pair(edit.begin, edit.end); });
    std::size_t reached = 0;
    for (const TextEdit& edit : sorted) {
        if (edit.begin < reached || edit.end < edit.begin || edit.end > text.size()) {
            throw std::invalid_argument("edits overlap or lie outside the text");
        }
        reached = edit.end;
    }
    return sorted;
}

/// Returns whether any difference is left.
bool trim_equal_lines(LineChange& change) {
    auto& [line, old_lines, new_lines] = change;
    const auto [old_rest, new_rest] =
        std::mismatch(old_lines.begin(), old_lines.end(), new_lines.begin(), new_lines.end());
    line += static_cast<std::size_t>(old_rest - old_lines.begin());
    old_lines.erase(old_lines.begin(), old_rest);
    new_lines.erase(new_lines.begin(), new_rest);
    while (!old_lines.empty() && !new_lines.empty() && old_lines.back() == new_lines.back()) {
        old_lines.pop_back();
        new_lines.pop_back();
    }
    return !old_lines.empty() || !new_lines.empty();
}

std::vector<std::string> copied_lines(std::string_view text) {
    const std::vector<std::string_view> lines = lines_of(text);
    return {lines.begin(), lines.end()};
}

void drop_endings(std::vector<std::string>& lines) {
    for (std::string& line : lines) {
        line.resize(line_end(line, 0));
    }
}

} // namespace

bool overlap(const TextEdit& a, const TextEdit& b) {
    return a.begin < b.end && b.begin < a.end;
}

std::string apply_edits(std::string_view text, std::span<const TextEdit> edits) {
    std::string result;
    std::size_t copied = 0;
    for (const TextEdit& edit : in_text_order(text, edits)) {
        result.append(slice(text, copied, edit.begin)).append(edit.replacement);
        copied = edit.end;
    }
    return result.append(text.substr(copied));
}

std::size_t line_at(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    return static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1;
}

std::string_view line_ending(std::string_view text) {
    return text.substr(0, next_line(text, 0)).ends_with("\r\n") ? "\r\n" : "\n";
}

std::vector<LineChange> changed_lines_with_endings(std::string_view text, std::span<const TextEdit> edits) {
    const std::vector<TextEdit> sorted = in_text_order(text, edits);
    const LineIndex index(text);
    std::vector<LineChange> changes;
    for (auto edit = sorted.begin(); edit != sorted.end();) {
        // Unlike line_start, this keeps a byte-order mark in the first line, as patch does.
        const std::size_t begin = text.substr(0, edit->begin).rfind('\n') + 1;
        const std::size_t first_line = index.line_at(begin);
        std::size_t copied = begin;
        std::string edited;
        for (; edit != sorted.end() && index.line_at(edit->begin) == index.line_at(copied); ++edit) {
            edited.append(slice(text, copied, edit->begin)).append(edit->replacement);
            copied = edit->end;
        }
        const std::size_t end = next_line(text, copied);
        edited.append(slice(text, copied, end));
        LineChange change{first_line, copied_lines(slice(text, begin, end)), copied_lines(edited)};
        if (trim_equal_lines(change)) {
            changes.push_back(std::move(change));
        }
    }
    return changes;
}

std::vector<LineChange> changed_lines(std::string_view text, std::span<const TextEdit> edits) {
    std::vector<LineChange> changes;
    for (LineChange& change : changed_lines_with_endings(text, edits)) {
        drop_endings(change.old_lines);
        drop_endings(change.new_lines);
        if (!trim_equal_lines(change)) {
            continue;
        }
        if (changes.empty() || changes.back().line + changes.back().old_lines.size() != change.line) {
            changes.push_back({change.line, {}, {}});
        }
        LineChange& last = changes.back();
        last.old_lines.insert(last.old_lines.end(), change.old_lines.begin(), change.old_lines.end());
        last.new_lines.insert(last.new_lines.end(), change.new_lines.begin(), change.new_lines.end());
    }
    return changes;
}

} // namespace iosage::jobfiles
