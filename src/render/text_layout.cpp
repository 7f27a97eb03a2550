#include "render/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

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

/// In eighths of a character, and never nothing.
std::string bar_of(double length) {
    constexpr double longest = 20 * 8;
    constexpr std::array<std::string_view, 8> ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const auto eighths = static_cast<std::size_t>(std::clamp(std::round(length * longest), 1.0, longest));
    std::string bar;
    for (std::size_t whole = 0; whole < eighths / 8; ++whole) {
        bar += "█";
    }
    return bar.append(ends[eighths % 8]);
}

class TextLayout {
public:
    TextLayout(Format format, TextStyle style) : markdown_(format == Format::markdown), style_(style) {}

    std::string of(const Document& document) && {
        for (const auto& block : document.blocks) {
            if (const auto* text = std::get_if<Text>(&block)) {
                markdown_ ? add_markdown(*text) : add_plain(*text);
            } else if (const auto* table = std::get_if<Table>(&block)) {
                add(*table);
            }
        }
        return std::move(out_.erase(out_.find_last_not_of('\n') + 1) += '\n');
    }

private:
    void add_markdown(const Text& block) {
        using enum Text::Kind;
        const std::string text = escape_markdown(block.text);
        if (block.kind != item && block.kind != detail) {
            add_gap();
        }
        if (block.kind == title) {
            out_ += fmt::format("## {}\n\n", text);
        } else if (block.kind == heading) {
            out_ +=
                fmt::format("### {}{}\n\n", text, block.label.empty() ? "" : " (" + escape_markdown(block.label) + ")");
        } else if (block.kind == paragraph) {
            out_ += text + '\n';
        } else if (block.kind == item) {
            out_ +=
                fmt::format("- {}{}\n", block.label.empty() ? "" : "**" + escape_markdown(block.label) + "** ", text);
        } else if (block.kind == detail) {
            out_ += fmt::format("  - {}\n", text);
        } else if (block.kind == code || block.kind == difference) {
            // A fence must be longer than any run of backticks inside it.
            const std::string fence(3 + static_cast<std::size_t>(std::ranges::count(block.text, '`')), '`');
            out_ += fence + '\n';
            add_code(block, 0);
            out_ += fence + "\n\n";
        }
    }

    void add_plain(const Text& block) {
        using enum Text::Kind;
        if (block.kind == title || block.kind == heading) {
            add_heading(printable(block.text), printable(block.label));
        } else if (block.kind == paragraph) {
            add_wrapped(block, 0);
        } else if (block.kind == item || block.kind == detail) {
            add_wrapped(block, block.kind == item ? item_indent : 2 * item_indent);
        } else if (block.kind == code || block.kind == difference) {
            add_code(block, 2 * item_indent);
        } else {
            add_gap();
        }
    }

    /// Separates blocks by one empty line.
    void add_gap() {
        if (!out_.empty() && !out_.ends_with("\n\n")) {
            out_ += '\n';
        }
    }

    void add_heading(const std::string& text, const std::string& aside) {
        constexpr std::size_t aside_column = 56;
        add_gap();
        out_ += styled(text, bold);
        if (!aside.empty()) {
            out_.append(std::max(aside_column, display_width(text) + 2) - display_width(text), ' ');
            out_ += styled(aside, faint);
        }
        out_ += '\n';
    }

    void add_wrapped(const Text& block, std::size_t indent) {
        const std::string label = printable(block.label);
        const std::string whole = (label.empty() ? "" : label + ' ') + printable(block.text);
        const bool fits = style_.width < 40 || indent + display_width(whole) <= style_.width;
        std::size_t hanging = 0;
        for (const std::string& line : fits ? std::vector{whole} : wrap(whole, style_.width - indent - 2)) {
            out_.append(indent + hanging, ' ');
            out_ += hanging == 0 && line.starts_with(label) ? styled(label, green) + line.substr(label.size()) : line;
            out_ += '\n';
            hanging = 2;
        }
    }

    void add_code(const Text& block, std::size_t indent) {
        const bool has_colours = block.kind == Text::Kind::difference && !markdown_;
        for (const std::string_view line : split(block.text, '\n')) {
            const bool is_place = line.data() == block.text.data();
            const std::string_view colour = is_place ? bold : (line.starts_with('-') ? removed : added);
            out_.append(line.empty() ? 0 : indent, ' ');
            out_ += (has_colours ? styled(line, colour) : printable(line)) + '\n';
        }
    }

    void add(const Table& table) {
        std::vector<std::vector<std::string>> rows{table.header};
        rows.insert(rows.end(), table.rows.begin(), table.rows.end());
        std::vector<std::size_t> widths(table.header.size());
        for (std::vector<std::string>& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                row[column] = markdown_ ? escape_markdown(row[column]) : printable(row[column]);
                widths[column] = std::max(widths[column], display_width(row[column]));
            }
        }
        add_gap();
        for (const std::vector<std::string>& row : rows) {
            std::vector<std::string> cells;
            std::string rule = "|";
            for (std::size_t column = 0; column < row.size(); ++column) {
                const std::string padding(widths[column] - display_width(row[column]), ' ');
                const bool is_number = column >= table.first_number_column;
                cells.push_back(is_number ? padding + row[column] : row[column] + padding);
                rule += is_number ? "--:|" : "---|";
            }
            const bool is_header = &row == rows.data();
            if (!table.bars.empty()) {
                cells.push_back(is_header ? ""
                                          : bar_of(table.bars.at(static_cast<std::size_t>(&row - rows.data()) - 1)));
                rule += "---|";
            }
            add_row(cells, is_header, rule);
        }
        add_gap();
    }

    void add_row(const std::vector<std::string>& cells, bool is_header, const std::string& rule) {
        if (markdown_) {
            out_ += fmt::format("| {} |\n{}", join(cells, " | "), is_header ? rule + '\n' : "");
        } else {
            std::string line = join(cells, "  ");
            line.erase(line.find_last_not_of(' ') + 1);
            out_ += (is_header ? styled(line, faint) : line) + '\n';
        }
    }

    [[nodiscard]] std::string styled(std::string_view text, std::string_view code) const {
        return style_.colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
    }

    std::string out_;
    bool markdown_;
    TextStyle style_;
};

} // namespace

std::string as_text(const Document& document, Format format, TextStyle style) {
    return TextLayout(format, style).of(document);
}

} // namespace iosage::render
