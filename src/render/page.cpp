#include "render/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace iosage::render {
namespace {

constexpr std::size_t item_indent = 3;
constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";
constexpr std::string_view green = "1;32";
constexpr std::string_view removed = "31";
constexpr std::string_view added = "32";

bool is_word_character(char c) {
    return is_letter(c) || is_digit(c);
}

std::string escape_markdown(std::string_view raw) {
    const std::string text = printable(raw);
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const bool inside_word =
            at > 0 && at + 1 < text.size() && is_word_character(text[at - 1]) && is_word_character(text[at + 1]);
        if (c == '<' || c == '>' || c == '&') {
            result += c == '&' ? "&amp;" : (c == '<' ? "&lt;" : "&gt;");
            continue;
        }
        if (contains("\\`*[]|~#$", {&c, 1}) || (c == '_' && !inside_word)) {
            result += '\\';
        }
        result += c;
    }
    return result;
}

} // namespace

std::string Page::styled(std::string_view text, std::string_view code) const {
    return style_.colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

void Page::gap() {
    if (!out_.empty() && !out_.ends_with("\n\n")) {
        out_ += '\n';
    }
}

void Page::title(std::string_view text) {
    gap();
    out_ += markdown_ ? fmt::format("## {}\n\n", escape_markdown(text)) : styled(printable(text), bold) + '\n';
}

void Page::heading(std::string_view text, std::string_view aside) {
    gap();
    if (markdown_) {
        out_ += fmt::format("### {}{}\n\n", escape_markdown(text),
                            aside.empty() ? "" : " (" + escape_markdown(aside) + ")");
        return;
    }
    constexpr std::size_t aside_column = 56;
    const std::string shown = printable(text);
    out_ += styled(shown, bold);
    if (!aside.empty()) {
        out_.append(std::max(aside_column, character_count(shown) + 2) - character_count(shown), ' ');
        out_ += styled(printable(aside), faint);
    }
    out_ += '\n';
}

void Page::wrapped(std::string_view label, std::string_view text, std::size_t indent) {
    const std::string whole = label.empty() ? printable(text) : fmt::format("{} {}", label, printable(text));
    const bool fits = style_.width < 40 || indent + character_count(whole) <= style_.width;
    std::size_t hanging = 0;
    for (const std::string& line : fits ? std::vector{whole} : wrap(whole, style_.width - indent - 2)) {
        out_.append(indent + hanging, ' ');
        out_ += hanging == 0 && line.starts_with(label) ? styled(label, green) + line.substr(label.size()) : line;
        out_ += '\n';
        hanging = 2;
    }
}

void Page::paragraph(std::string_view text) {
    if (markdown_) {
        gap();
        out_ += escape_markdown(text) + '\n';
    } else {
        wrapped({}, text, 0);
    }
}

void Page::labelled_item(std::string_view label, std::string_view text) {
    if (markdown_) {
        out_ += fmt::format("- {}{}\n", label.empty() ? "" : fmt::format("**{}** ", label), escape_markdown(text));
    } else {
        wrapped(label, text, item_indent);
    }
}

void Page::detail(std::string_view text) {
    if (markdown_) {
        out_ += fmt::format("  - {}\n", escape_markdown(text));
    } else {
        wrapped({}, text, 2 * item_indent);
    }
}

void Page::code(std::string_view text) {
    // A fence must be longer than any run of backticks inside it.
    const std::string fence(3 + static_cast<std::size_t>(std::count(text.begin(), text.end(), '`')), '`');
    if (markdown_) {
        gap();
        out_ += fence + '\n';
    }
    for (const std::string_view line : split(text, '\n')) {
        out_.append(markdown_ || line.empty() ? 0 : 2 * item_indent, ' ');
        out_ += printable(line) + '\n';
    }
    if (markdown_) {
        out_ += fence + "\n\n";
    }
}

void Page::difference(std::string_view place, const std::vector<std::string>& old_lines,
                      const std::vector<std::string>& new_lines) {
    std::vector<std::string> lines{std::string(place)};
    for (const auto& [sign, side] : {std::pair("- ", &old_lines), std::pair("+ ", &new_lines)}) {
        for (std::string line : *side) {
            std::replace(line.begin(), line.end(), '\t', ' ');
            lines.push_back(sign + line);
        }
    }
    std::transform(lines.begin(), lines.end(), lines.begin(), printable);
    if (markdown_) {
        code(join(lines, "\n"));
        return;
    }
    for (std::size_t index = 0; index < lines.size(); ++index) {
        out_.append(2 * item_indent, ' ');
        out_ += styled(lines[index], index == 0 ? bold : (index <= old_lines.size() ? removed : added)) + '\n';
    }
}

void Page::table(const Table& table) {
    std::vector<std::vector<std::string>> rows{table.header};
    rows.insert(rows.end(), table.rows.begin(), table.rows.end());
    std::vector<std::size_t> widths(table.header.size());
    for (std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = markdown_ ? escape_markdown(row[column]) : printable(row[column]);
            widths[column] = std::max(widths[column], character_count(row[column]));
        }
    }
    gap();
    for (const std::vector<std::string>& row : rows) {
        std::vector<std::string> cells;
        std::string rule = "|";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - character_count(row[column]), ' ');
            const bool is_number = column >= table.first_number_column;
            cells.push_back(is_number ? padding + row[column] : row[column] + padding);
            rule += is_number ? "--:|" : "---|";
        }
        const bool is_header = &row == rows.data();
        if (markdown_) {
            out_ += fmt::format("| {} |\n{}", join(cells, " | "), is_header ? rule + '\n' : "");
        } else {
            std::string line = join(cells, "  ");
            line.erase(line.find_last_not_of(' ') + 1);
            out_ += (is_header ? styled(line, faint) : line) + '\n';
        }
    }
    gap();
}

} // namespace iosage::render
