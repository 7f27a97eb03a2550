#include "support/llm/quantities.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/units.h"

namespace iosage::llm {
namespace {

using Kind = Quantity::Kind;

struct Unit {
    std::string_view names;
    Kind kind;
    double size;
};

// Models write MB for MiB.
constexpr auto units = std::to_array<Unit>({
    {"b byte bytes", Kind::bytes, 1},
    {"k kb kib", Kind::bytes, KiB},
    {"m mb mib", Kind::bytes, MiB},
    {"g gb gib", Kind::bytes, GiB},
    {"tb tib", Kind::bytes, 1024.0 * GiB},
    {"ms millisecond milliseconds", Kind::seconds, 0.001},
    {"s sec secs second seconds", Kind::seconds, 1},
    {"min mins minute minutes", Kind::seconds, 60},
    {"h hour hours", Kind::seconds, 3600},
    {"% percent", Kind::percent, 1},
    {"x × times fold", Kind::factor, 1},
    {"thousand", Kind::count, 1e3},
    {"million", Kind::count, 1e6},
    {"billion", Kind::count, 1e9},
});

bool is_name_byte(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/// Reads the unit at the start of `rest`, and returns the bytes that it takes.
std::size_t read_unit(std::string_view rest, Quantity& quantity) {
    const std::size_t start = rest.starts_with(' ') || rest.starts_with('-') ? 1 : 0;
    std::size_t end = start;
    if (rest.substr(start).starts_with('%') || rest.substr(start).starts_with("×")) {
        end += rest[start] == '%' ? 1 : std::string_view("×").size();
    } else {
        end = static_cast<std::size_t>(std::find_if_not(rest.begin() + start, rest.end(), is_name_byte) - rest.begin());
    }
    const std::string name = lower_case(rest.substr(start, end - start));
    for (const Unit& unit : units) {
        const std::vector<std::string_view> names = split_words(unit.names);
        if (std::find(names.begin(), names.end(), name) != names.end()) {
            quantity.kind = rest.substr(end).starts_with("/s") ? Kind::rate : unit.kind;
            quantity.unit_size = unit.size;
            return quantity.kind == Kind::rate ? end + 2 : end;
        }
    }
    return 0;
}

} // namespace

std::vector<Quantity> quantities_in(std::string_view text) {
    std::vector<Quantity> quantities;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Digits in a name (HDF5, d01, netCDF-4) are no quantity.
        const bool follows_name = at > 0 && (is_name_byte(text[at - 1]) || text[at - 1] == '.' ||
                                             (at > 1 && text[at - 1] == '-' && is_letter(text[at - 2])));
        if (!is_digit(text[at]) || follows_name) {
            continue;
        }
        std::string digits;
        std::size_t end = at;
        for (; end < text.size(); ++end) {
            const bool joins =
                (text[end] == ',' || text[end] == '.') && end + 1 < text.size() && is_digit(text[end + 1]);
            if (!is_digit(text[end]) && !joins) {
                break;
            }
            digits += text[end] == ',' ? "" : text.substr(end, 1);
        }
        if (const auto number = parse_real(digits)) {
            Quantity quantity{{}, Kind::count, *number};
            const std::size_t point = digits.find('.');
            quantity.rounding = 0.5 * std::pow(0.1, point == std::string::npos ? 0 : digits.size() - point - 1);
            end += read_unit(text.substr(end), quantity);
            quantity.text = text.substr(at, end - at);
            quantities.push_back(quantity);
        }
        at = end;
    }
    return quantities;
}

} // namespace iosage::llm
