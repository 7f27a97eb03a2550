#include "support/jobfiles/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/secrets.h"
#include "support/jobfiles/layout.h"

namespace iosage::jobfiles {
namespace {

constexpr std::size_t usual_context = 3;

/// Odd names are written as C strings, which both patch and git read.
std::string header_name(std::string_view side, std::string_view path) {
    // git refuses names with a "." or an empty part.
    while (path.starts_with("./") || path.starts_with('/')) {
        path.remove_prefix(1);
    }
    std::string name(side);
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || byte > '~') {
            name += fmt::format("\\{:03o}", byte);
        } else {
            name.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
        }
    }
    return name.find_first_of(" \\") == std::string::npos ? name : '"' + name + '"';
}

void append_line(std::string& out, char mark, std::string_view line) {
    out.append(1, mark).append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

/// An empty range is named by the line before it.
std::string range(std::size_t lines_before, std::size_t count) {
    return fmt::format("{},{}", lines_before + (count == 0 ? 0 : 1), count);
}

std::size_t lines_through(const LineChange& change) {
    return change.line - 1 + change.old_lines.size();
}

class HunkWriter {
public:
    explicit HunkWriter(std::string_view text) : lines_(lines_of(text)) {}

    std::string hunk(std::span<const LineChange> changes, std::size_t context_lines) {
        const std::size_t first = changes.front().line - 1 - std::min(changes.front().line - 1, context_lines);
        const std::size_t last = std::min(lines_through(changes.back()) + context_lines, lines_.size());
        const std::size_t new_first = first + added_ - removed_;
        std::string body;
        std::size_t at = first;
        for (const LineChange& change : changes) {
            append_old(body, ' ', at, change.line - 1);
            at = lines_through(change);
            append_old(body, '-', change.line - 1, at);
            for (const std::string& line : change.new_lines) {
                append_line(body, '+', line);
            }
            added_ += change.new_lines.size();
            removed_ += change.old_lines.size();
        }
        append_old(body, ' ', at, last);
        return fmt::format("@@ -{} +{} @@\n{}", range(first, last - first),
                           range(new_first, last + added_ - removed_ - new_first), body);
    }

private:
    void append_old(std::string& out, char mark, std::size_t first, std::size_t last) const {
        for (std::size_t at = first; at < last; ++at) {
            append_line(out, mark, lines_[at]);
        }
    }

    std::vector<std::string_view> lines_;
    std::size_t added_ = 0;
    std::size_t removed_ = 0;
};

/// As much as shows no secret. patch takes a hunk with less on one side for one at an end of the file.
std::size_t context_for(std::string_view text, std::span<const LineChange> changes) {
    const std::string cleaned = remove_secrets(text).text;
    const std::vector<std::string_view> lines = lines_of(text);
    const std::vector<std::string_view> clean_lines = lines_of(cleaned);
    const auto is_secret = [&](std::size_t at) {
        return at < std::min(lines.size(), clean_lines.size()) && lines[at] != clean_lines[at];
    };
    for (std::size_t distance = 0; distance < usual_context; ++distance) {
        if (std::ranges::any_of(changes, [&](const LineChange& change) {
                return is_secret(change.line - 2 - distance) || is_secret(lines_through(change) + distance);
            })) {
            return distance;
        }
    }
    return usual_context;
}

std::string hunks(std::string_view text, std::span<const TextEdit> edits) {
    const std::vector<LineChange> changes = changed_lines_with_endings(text, edits);
    const std::size_t context_lines = changes.empty() ? 0 : context_for(text, changes);
    HunkWriter writer(text);
    std::string out;
    for (std::span<const LineChange> rest = changes; !rest.empty();) {
        std::size_t count = 1;
        while (count < rest.size() && rest[count].line - 1 <= lines_through(rest[count - 1]) + 2 * context_lines) {
            ++count;
        }
        out += writer.hunk(rest.first(count), context_lines);
        rest = rest.subspan(count);
    }
    return out;
}

/// A way through both texts. There are few edits, so each carries its own.
struct Path {
    std::size_t old_line = 0;
    std::size_t new_line = 0;
    std::size_t offset = 0;
    std::vector<TextEdit> edits{};
};
/// The furthest on each diagonal.
using Paths = std::map<std::ptrdiff_t, Path>;

/// By one line that is removed or added.
void extend(Path path, std::size_t removed_bytes, std::string_view added, Paths& paths) {
    if (path.edits.empty() || path.edits.back().end != path.offset) {
        path.edits.push_back({path.offset, path.offset, ""});
    }
    path.edits.back().end = path.offset += removed_bytes;
    path.edits.back().replacement += added;
    ++(removed_bytes > 0 ? path.old_line : path.new_line);
    Path& best = paths[static_cast<std::ptrdiff_t>(path.old_line - path.new_line)];
    if (best.edits.empty() || path.old_line > best.old_line) {
        best = std::move(path);
    }
}

} // namespace

std::string unified_diff(std::string_view path, std::string_view text, std::span<const TextEdit> edits) {
    const std::string body = hunks(text, edits);
    return body.empty() ? ""
                        : fmt::format("--- {}\n+++ {}\n{}", header_name("a/", path), header_name("b/", path), body);
}

std::vector<TextEdit> edits_between(std::string_view before, std::string_view after) {
    // Myers's search, which extends the furthest path on each diagonal by one edit a round.
    const std::vector<std::string_view> old_lines = lines_of(before);
    const std::vector<std::string_view> new_lines = lines_of(after);
    for (Paths paths{{0, {}}};;) {
        for (auto& [diagonal, path] : std::exchange(paths, {})) {
            while (path.old_line < old_lines.size() && path.new_line < new_lines.size() &&
                   old_lines[path.old_line] == new_lines[path.new_line]) {
                path.offset += old_lines[path.old_line++].size();
                ++path.new_line;
            }
            if (path.old_line == old_lines.size() && path.new_line == new_lines.size()) {
                return path.edits;
            }
            if (path.old_line < old_lines.size()) {
                extend(path, old_lines[path.old_line].size(), "", paths);
            }
            if (path.new_line < new_lines.size()) {
                extend(path, 0, new_lines[path.new_line], paths);
            }
        }
    }
}

} // namespace iosage::jobfiles
