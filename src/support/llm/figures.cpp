#include "support/llm/figures.h"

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

/// Reads the unit at the start of `rest`, and returns the bytes that it takes.
std::size_t read_unit(std::string_view rest, Quantity& quantity) {
    const std::size_t start = rest.starts_with(' ') || rest.starts_with('-') ? 1 : 0;
    std::size_t end = start;
    if (rest.substr(start).starts_with('%') || rest.substr(start).starts_with("×")) {
        end += rest[start] == '%' ? 1 : std::string_view("×").size();
    } else {
        end = static_cast<std::size_t>(std::find_if_not(rest.begin() + start, rest.end(), is_name_character) -
                                       rest.begin());
    }
    const std::string name = lower_case(rest.substr(start, end - start));
    for (const Unit& unit : units) {
        if (is_among(name, unit.names)) {
            quantity.kind = rest.substr(end).starts_with("/s") ? Kind::rate : unit.kind;
            quantity.unit_size = unit.size;
            return quantity.kind == Kind::rate ? end + 2 : end;
        }
    }
    return 0;
}

/// A time that directly follows one in a larger unit becomes a part of it.
void append_joined(std::vector<Quantity>& quantities, Quantity next) {
    if (const Quantity last = quantities.empty() ? Quantity() : quantities.back();
        last.kind == Kind::seconds && next.kind == Kind::seconds && last.unit_size > next.unit_size &&
        last.text.end() + 1 == next.text.begin()) {
        next.number += last.value() / next.unit_size;
        next.text = {last.text.begin(), next.text.end()};
        quantities.pop_back();
    }
    quantities.push_back(next);
}

/// How many of a figure's unit make one of the claim's; nothing if they measure different things.
std::optional<double> scale_of(const Quantity& claim, const Quantity& figure) {
    // A lone k or M, as in "42k IOPS", is a multiple.
    const bool is_multiple =
        claim.kind == Kind::factor || (claim.kind == Kind::bytes && contains("kKM", {&claim.text.back(), 1}));
    if (claim.kind == figure.kind) {
        return claim.unit_size / figure.unit_size;
    }
    const bool is_in_its_unit = claim.kind == Kind::count || (is_multiple && figure.kind == Kind::count);
    return is_in_its_unit ? std::optional(claim.unit_size) : std::nullopt;
}

bool is_hedged(std::string_view before) {
    before = trim(before);
    const std::string end = lower_case(before.substr(before.size() - std::min<std::size_t>(before.size(), 16)));
    constexpr auto hedges =
        std::to_array<std::string_view>({"~", "≈", "<", ">", "about", "around", "roughly", "approximately", "nearly",
                                         "almost", "over", "under", "than"});
    return std::ranges::any_of(hedges, [&](std::string_view hedge) { return end.ends_with(hedge); });
}

/// The zeros of "42,000" may come from rounding, but the first two digits count.
void allow_for_zeros(Quantity& quantity) {
    double step = 10;
    while (quantity.rounding >= 0.5 && quantity.number >= 10 * step && std::fmod(quantity.number, step) == 0) {
        quantity.rounding = step / 2;
        step *= 10;
    }
}

} // namespace

std::vector<Quantity> quantities_in(std::string_view text) {
    std::vector<Quantity> quantities;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Digits in a name (HDF5, d01, netCDF-4) are no quantity.
        const bool follows_name = at > 0 && (is_name_character(text[at - 1]) || text[at - 1] == '.' ||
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
            Quantity quantity{Kind::count, *number};
            const std::size_t point = digits.find('.');
            quantity.rounding = 0.5 * std::pow(0.1, point == std::string::npos ? 0 : digits.size() - point - 1);
            end += read_unit(text.substr(end), quantity);
            quantity.text = text.substr(at, end - at);
            append_joined(quantities, quantity);
        }
        at = end;
    }
    return quantities;
}

bool states(const Quantity& claim, const Quantity& figure, double slack) {
    if (!figure.text.empty()) {
        // A setting's bare number may be quoted with its unit, but nothing in a file proves a share or a gain.
        if (claim.kind != figure.kind) {
            const bool may_be_bare = claim.kind == Kind::bytes || claim.kind == Kind::seconds;
            return (claim.kind == Kind::count || (may_be_bare && figure.kind == Kind::count)) &&
                   (claim.number == figure.number || claim.value() == figure.value());
        }
        // A figure in a prompt is rounded already, and a model may convert its GiB as GB, which are 7% apart.
        slack = std::max(slack, 0.08);
    }
    const std::optional<double> scale = scale_of(claim, figure);
    if (!scale) {
        return false;
    }
    // One digit is too coarse to go by: "1" is not a share of 0.6, nor "1 GB" 600 MB.
    const double coarsest = figure.kind == Kind::percent ? 5 / figure.unit_size : figure.number / 4;
    const auto fits = [&](double factor) {
        const double tolerance = std::max(std::min(claim.rounding * factor, coarsest), slack * figure.number);
        return std::abs(claim.number * factor - figure.number) <= tolerance + 1e-9 * figure.number;
    };
    const bool has_prefix = claim.kind == Kind::bytes || claim.kind == Kind::rate;
    return fits(*scale) || (has_prefix && fits(std::pow(1000, std::round(std::log2(*scale) / 10))));
}

CheckedFigures check_figures(std::string_view text, const std::vector<Quantity>& known,
                             const std::function<bool(const Quantity&)>& needs_no_source) {
    // After "about" or "over", a figure may be a tenth off.
    constexpr double hedged_slack = 0.1;
    CheckedFigures checked;
    for (Quantity claim : quantities_in(text)) {
        if (needs_no_source(claim)) {
            continue;
        }
        ++checked.quoted;
        allow_for_zeros(claim);
        const double slack = is_hedged({text.begin(), claim.text.begin()}) ? hedged_slack : 0;
        if (std::ranges::none_of(known, [&](const Quantity& figure) { return states(claim, figure, slack); })) {
            checked.unfounded.emplace_back(claim.text);
        }
    }
    return checked;
}

} // namespace iosage::llm
