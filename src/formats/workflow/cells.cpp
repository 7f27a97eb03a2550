#include "formats/workflow/cells.h"

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/text.h"

namespace iosage::workflow {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Without the blanks and apostrophes that some countries put between thousands and before units.
std::string without_spacing(std::string_view text) {
    std::string kept;
    for (const char c : text) {
        if (c != ' ' && c != '\'') {
            kept += c;
        }
    }
    for (const std::string_view space : {"\u00A0", "\u202F", "\u2019"}) {
        for (std::size_t at = kept.find(space); at != nowhere; at = kept.find(space, at)) {
            kept.erase(at, space.size());
        }
    }
    return kept;
}

bool is_grouped(std::string_view digits, char mark) {
    const std::vector<std::string_view> groups = split(digits, mark);
    return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
           std::all_of(groups.begin() + 1, groups.end(),
                       [](std::string_view group) { return group.size() == 3 && parse_unsigned(group); });
}

/// Nearly all cells are digits with at most one point. Up to 15 of them make an exact double, and so the quotient is
/// the nearest one.
std::optional<double> parse_plain(std::string_view text, bool whole) {
    constexpr std::size_t most_digits = 15;
    text = trim(text);
    double digits = 0;
    double scale = 0;
    for (const char c : text) {
        if (is_digit(c)) {
            digits = 10 * digits + (c - '0');
            scale *= 10;
        } else if (c == '.' && scale == 0 && !whole) {
            scale = 1;
        } else {
            return std::nullopt;
        }
    }
    const bool fits = !text.empty() && is_digit(text[0]) && text.size() <= most_digits;
    return fits ? std::optional(digits / std::max(scale, 1.0)) : std::nullopt;
}

std::optional<double> parse_marked(std::string_view text, bool whole) {
    if (const std::optional<double> plain = parse_plain(text, whole)) {
        return plain;
    }
    std::string number = without_spacing(text);
    if (const std::size_t last = number.find_last_of(".,"); last != nowhere) {
        const char mark = number[last];
        const char other = mark == '.' ? ',' : '.';
        if ((whole || number.find(mark) != last) && is_grouped(number, mark)) {
            std::erase(number, mark);
        } else if (number.find(other) == nowhere || is_grouped(std::string_view(number).substr(0, last), other)) {
            std::erase(number, other);
            std::ranges::replace(number, ',', '.');
        }
    }
    const std::optional<double> value = parse_real(number);
    return value && *value >= 0 && *value <= 1e19 ? value : std::nullopt;
}

std::optional<double> scaled(std::optional<double> value, double factor) {
    return value ? std::optional(*value * factor) : std::nullopt;
}

/// "0:00:03", "2 days, 1:00:03.5".
std::optional<double> parse_clock(std::string_view text) {
    std::optional<double> days = 0;
    if (const std::size_t word = text.find(" day"); word != nowhere) {
        days = parse_decimal(text.substr(0, word));
        text.remove_prefix(text.rfind(' ') + 1);
    }
    const std::size_t point = std::min(text.find_first_of(".,"), text.size());
    const std::optional<double> seconds = parse_duration(text.substr(0, point));
    const std::optional<double> fraction = parse_decimal(std::string("0").append(text.substr(point)));
    if (!days || !seconds || !fraction) {
        return std::nullopt;
    }
    return *days * seconds_per_day + *seconds + *fraction;
}

} // namespace

std::optional<double> parse_decimal(std::string_view text) {
    return parse_marked(text, false);
}

std::optional<double> parse_whole(std::string_view text) {
    return parse_marked(text, true);
}

std::optional<double> parse_percent(std::string_view text) {
    return parse_decimal(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
}

std::optional<double> parse_size(std::string_view text) {
    std::size_t end = text.size();
    while (end > 0 && is_letter(text[end - 1])) {
        --end;
    }
    const std::string unit = lower_case(text.substr(end));
    if (unit.empty() || unit == "b") {
        return parse_whole(text.substr(0, end));
    }
    const std::size_t power = std::string_view("kmgtpe").find(unit[0]);
    if (power == nowhere || (unit.substr(1) != "b" && unit.substr(1) != "ib")) {
        return std::nullopt;
    }
    const std::optional<double> bytes =
        scaled(parse_decimal(text.substr(0, end)), std::ldexp(1024, 10 * static_cast<int>(power)));
    return bytes ? std::optional(std::round(*bytes)) : std::nullopt;
}

std::optional<double> parse_elapsed(std::string_view text) {
    if (contains(text, ":")) {
        return parse_clock(text);
    }
    if (text.empty() || !is_letter(text.back())) {
        const std::optional<double> milliseconds = parse_whole(text);
        return milliseconds ? std::optional(*milliseconds / 1000) : std::nullopt;
    }
    double seconds = 0;
    for (const auto* part = text.begin(); part != text.end();) {
        const auto* unit = std::find_if(part, text.end(), is_letter);
        const auto* end = std::find_if_not(unit, text.end(), is_letter);
        const std::optional<double> count = parse_decimal({part, unit});
        const std::optional<double> each =
            std::string_view(unit, end) == "s" ? 1 : parse_duration(std::string("1").append(unit, end));
        if (!count || !each) {
            return std::nullopt;
        }
        seconds += *each < 1 ? *count / std::round(1 / *each) : *count * *each;
        part = end;
    }
    return seconds;
}

} // namespace iosage::workflow
