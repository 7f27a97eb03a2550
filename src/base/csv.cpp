#include "base/csv.h"

#include <array>

#include "base/text.h"
#include "base/unicode.h"

namespace iosage::inline base {
namespace {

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

} // namespace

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
