#include "base/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/limits.h"
#include "base/line_reader.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::inline base {
namespace {

constexpr std::size_t title_lines_allowed = 50;

std::string_view trim_padding(std::string_view cell) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    for (cell = trim(cell); cell.starts_with(no_break_space);) {
        cell = trim(cell.substr(no_break_space.size()));
    }
    while (cell.ends_with(no_break_space)) {
        cell = trim(cell.substr(0, cell.size() - no_break_space.size()));
    }
    return cell;
}

/// Takes one row off the front of `text`; empty if a quote is never closed.
std::optional<std::vector<std::string>> take_row(std::string_view& text, char separator) {
    std::vector<std::string> cells;
    std::string cell;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quoted && c == '"' && text.substr(i + 1).starts_with('"')) {
            cell += text[++i];
        } else if (c == '"' && (quoted || trim(cell).empty())) {
            quoted = !quoted;
        } else if (!quoted && (c == separator || c == '\n')) {
            cells.emplace_back(trim_padding(cell));
            cell.clear();
            if (c == '\n') {
                text.remove_prefix(i + 1);
                return cells;
            }
        } else {
            cell += c;
        }
    }
    return std::nullopt;
}

bool is_empty(const std::string& cell) {
    return cell.empty();
}

/// Most cells of a long table need nothing done to them.
bool is_plain(std::string_view cell) {
    static constexpr auto needs_care = [] {
        std::array<std::uint8_t, 256> table{};
        for (std::size_t c = 0; c < table.size(); ++c) {
            table[c] = c <= '"' || c > '~' || c == ',' || c == ';' || c == '\\' ? 1 : 0;
        }
        return table;
    }();
    unsigned found = 0;
    for (const char c : cell) {
        found |= needs_care[static_cast<unsigned char>(c)];
    }
    return found == 0 && (cell.empty() || is_letter(cell[0]) || is_digit(cell[0]) || cell[0] == '/');
}

std::string repeated_name(const std::vector<std::string>& names) {
    std::set<std::string_view> seen;
    const auto found = std::ranges::find_if(
        names, [&](const std::string& name) { return !name.empty() && !seen.insert(name).second; });
    return found == names.end() ? "" : *found;
}

} // namespace

CsvTable::CsvTable(std::string_view bytes, std::string source, const std::function<bool(const std::string&)>& is_known)
    : source_(std::move(source)) {
    const std::string text = normalise_text(bytes, source_);
    std::string_view rest = text;
    std::size_t line = 1;
    for (; header_.empty() && !rest.empty() && line <= title_lines_allowed; ++line) {
        const std::string_view first_line = rest.substr(0, rest.find('\n') + 1);
        rest.remove_prefix(first_line.size());
        for (const char separator : {',', ';', '\t', '|'}) {
            std::string_view candidate = first_line;
            std::vector<std::string> names = take_row(candidate, separator).value_or(std::vector<std::string>());
            std::transform(names.begin(), names.end(), names.begin(), column_name);
            if (names.size() > std::max<std::size_t>(header_.size(), 1) &&
                std::any_of(names.begin(), names.end(), is_known)) {
                header_ = std::move(names);
                separator_ = separator;
            }
        }
    }
    if (const std::string name = repeated_name(header_); !name.empty()) {
        throw error({line - 1, {}}, fmt::format("two columns are named \"{}\"", name), "remove or rename one");
    }
    while (!header_.empty() && !rest.empty()) {
        const std::string_view before = rest;
        Row row{line, {}};
        auto cells = take_row(rest, separator_);
        if (!cells) {
            throw error(row, "a quote is never closed", "close it, and double any quote inside a cell");
        }
        row.cells = std::move(*cells);
        line += static_cast<std::size_t>(std::count(before.begin(), rest.begin(), '\n'));
        if (std::all_of(row.cells.begin(), row.cells.end(), is_empty) ||
            (row.cells.size() < header_.size() && before.starts_with('#'))) {
            continue;
        }
        const auto surplus =
            row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(row.cells.size(), header_.size()));
        if (!std::all_of(surplus, row.cells.end(), is_empty)) {
            throw error(row, fmt::format("{} cells, but the header has {}", row.cells.size(), header_.size()),
                        "put quotes around a cell that contains the separator");
        }
        if (rows_.size() * header_.size() > text.size() + limits::missing_cells) {
            throw error(row, fmt::format("most rows have far fewer cells than the header's {}", header_.size()),
                        "check that this is the table you meant");
        }
        row.cells.resize(header_.size());
        rows_.push_back(std::move(row));
    }
}

std::string CsvTable::column_name(std::string_view header) {
    std::string name = lower_case(trim(header));
    std::replace_if(name.begin(), name.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
    return name;
}

std::optional<std::size_t> CsvTable::column(std::string_view name) const {
    const auto found = std::find(header_.begin(), header_.end(), column_name(name));
    if (found == header_.end()) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(found - header_.begin());
}

std::optional<double> CsvTable::number(const Row& row, std::size_t column) const {
    std::string cell = lower_case(row.cells[column]);
    for (const std::string_view unknown : {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}) {
        if (cell == unknown) {
            return std::nullopt;
        }
    }
    // Spreadsheets separate with semicolons where the decimal sign is a comma.
    if (separator_ == ';') {
        std::replace(cell.begin(), cell.end(), ',', '.');
    }
    const auto value = parse_real(cell);
    if (!value) {
        throw error(row, fmt::format("\"{}\" in column {} is not a number", row.cells[column], header_[column]),
                    "write it like 1234.5, without units or thousands separators");
    }
    return value;
}

Error CsvTable::error(const Row& row, std::string_view cause, std::string_view help) const {
    // A cell that has slipped into the wrong column may be a command line.
    return {ErrorKind::invalid, fmt::format("{}:{}", source_, row.line), remove_secrets(cause).text, help};
}

void append_csv_cell(std::string& out, std::string_view text) {
    if (is_plain(text)) {
        out += text;
        return;
    }
    std::string cell = printable(text);
    if (trim(cell).find_first_of("=+-@") == 0 && !parse_real(cell)) {
        cell.insert(0, 1, '\'');
    }
    if (cell.find_first_of(",;\"") == std::string::npos) {
        out += cell;
        return;
    }
    out += '"';
    for (const char c : cell) {
        out.append(c == '"' ? 2 : 1, c);
    }
    out += '"';
}

void append_csv_row(std::string& out, std::span<const std::string> cells) {
    for (const std::string& cell : cells) {
        if (&cell != cells.data()) {
            out += ',';
        }
        append_csv_cell(out, cell);
    }
    out += '\n';
}

} // namespace iosage::inline base
