#include "advise/model/figures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/units.h"

namespace iosage {
namespace {

enum class Kind { count, bytes, seconds, percent, factor, rate };

struct Unit {
    std::string_view names;
    Kind kind;
    double size;
};

// Models write MB for MiB, which the tolerance allows.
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

struct Figure {
    std::string_view text;
    Kind kind = Kind::count;
    double number = 0;
    double unit_size = 1;
    /// Half a step of the last digit.
    double rounding = 0;

    [[nodiscard]] double value() const { return number * unit_size; }
};

bool is_name_byte(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/// Reads the unit at the start of `rest`, and returns the bytes that it takes.
std::size_t read_unit(std::string_view rest, Figure& figure) {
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
            figure.kind = rest.substr(end).starts_with("/s") ? Kind::rate : unit.kind;
            figure.unit_size = unit.size;
            return figure.kind == Kind::rate ? end + 2 : end;
        }
    }
    return 0;
}

std::vector<Figure> figures_in(std::string_view text) {
    std::vector<Figure> figures;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Digits in a name (HDF5, d01, netCDF-4) are no figure.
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
            Figure figure{{}, Kind::count, *number};
            const std::size_t point = digits.find('.');
            figure.rounding = 0.5 * std::pow(0.1, point == std::string::npos ? 0 : digits.size() - point - 1);
            end += read_unit(text.substr(end), figure);
            figure.text = text.substr(at, end - at);
            figures.push_back(figure);
        }
        at = end;
    }
    return figures;
}

/// "6 min 10 s" also stands for 370 s.
void add_joined_times(std::vector<Figure>& figures) {
    const std::size_t count = figures.size();
    for (std::size_t index = 1; index < count; ++index) {
        const Figure first = figures[index - 1];
        const Figure second = figures[index];
        if (first.kind == Kind::seconds && second.kind == Kind::seconds &&
            first.text.end() + 1 == second.text.begin()) {
            figures.push_back({{}, Kind::seconds, first.value() + second.value()});
        }
    }
}

bool supports(const Figure& source, const Figure& claim) {
    // A setting's bare number may be quoted with its unit, but nothing in a file proves a share or a gain.
    const bool may_be_bare = claim.kind != Kind::percent && claim.kind != Kind::factor && claim.kind != Kind::rate;
    if (source.kind != claim.kind) {
        return may_be_bare && (source.kind == Kind::count || claim.kind == Kind::count) &&
               (source.number == claim.number || source.value() == claim.value());
    }
    constexpr double tolerance = 0.08;
    return std::abs(source.value() - claim.value()) <=
           std::max(tolerance * source.value(), claim.rounding * claim.unit_size);
}

} // namespace

std::vector<std::string> unfounded_figures(std::string_view claim, std::string_view sources) {
    std::vector<Figure> known = figures_in(sources);
    add_joined_times(known);
    std::vector<std::string> unfounded;
    for (const Figure& figure : figures_in(claim)) {
        // "Rank 0" and "one of 2 ways" need no source.
        const bool is_trivial = figure.kind == Kind::count && figure.value() <= 2;
        if (!is_trivial &&
            std::none_of(known.begin(), known.end(), [&](const Figure& source) { return supports(source, figure); })) {
            unfounded.emplace_back(figure.text);
        }
    }
    return unfounded;
}

} // namespace iosage
