#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "workflow/grounding.h"

namespace iosage::workflow {
namespace {

using llm::Quantity;
using Kind = Quantity::Kind;

struct Known {
    double value;
    Unit unit;
};

/// How many of a figure's unit make one of the quantity's; nothing if they measure different things.
std::optional<double> scale_of(const Quantity& quantity, Unit unit) {
    const auto only_for = [&](Unit fitting, double scale) {
        return unit == fitting ? std::optional(scale) : std::nullopt;
    };
    switch (quantity.kind) {
    case Kind::count:
        return quantity.unit_size;
    case Kind::percent:
        return unit == Unit::share ? 0.01 : only_for(Unit::percent, 1);
    case Kind::factor:
        return unit == Unit::count ? 1 : only_for(Unit::factor, 1);
    case Kind::seconds:
        return unit == Unit::seconds ? quantity.unit_size : only_for(Unit::milliseconds, 1000 * quantity.unit_size);
    case Kind::rate:
        return only_for(Unit::mib_per_second, quantity.unit_size / MiB);
    case Kind::bytes:
        // A lone k or M, as in "42k IOPS", is a multiple.
        if (unit == Unit::count && contains("kKM", quantity.text.substr(quantity.text.size() - 1))) {
            return quantity.unit_size;
        }
        return unit == Unit::kib ? quantity.unit_size / KiB : only_for(Unit::mib, quantity.unit_size / MiB);
    }
    return std::nullopt;
}

std::vector<Known> known_values(const Snapshot& snapshot) {
    std::vector<Known> known;
    for (const Figure& figure : figures) {
        if (snapshot.has(figure) && figure.unit != Unit::text && figure.unit != Unit::flag) {
            known.push_back({snapshot[figure].number, figure.unit});
        }
    }
    // Only the quotients that mean something: among those of any two figures, every number would be found.
    const auto add_quotient = [&](FigureName part, FigureName whole, Unit unit) {
        if (snapshot.has(part) && snapshot[whole].number > 0) {
            known.push_back({snapshot[part].number / snapshot[whole].number, unit});
        }
    };
    add_quotient("read_bw_mb_s", "peak_storage_bw_mb_s", Unit::share);
    add_quotient("write_bw_mb_s", "peak_storage_bw_mb_s", Unit::share);
    add_quotient("compute_time_s", "total_time_s", Unit::share);
    add_quotient("hot_node_count", "num_nodes", Unit::share);
    if (snapshot.has("read_bw_mb_s") && snapshot.has("write_bw_mb_s")) {
        known.push_back({snapshot["read_bw_mb_s"].number + snapshot["write_bw_mb_s"].number, Unit::mib_per_second});
    }
    return known;
}

/// "6 min 10 s" is one time.
std::vector<Quantity> with_times_joined(const std::vector<Quantity>& quantities) {
    std::vector<Quantity> joined;
    for (Quantity quantity : quantities) {
        if (!joined.empty() && joined.back().kind == Kind::seconds && quantity.kind == Kind::seconds &&
            joined.back().unit_size > quantity.unit_size && joined.back().text.end() + 1 == quantity.text.begin()) {
            quantity.number += joined.back().value() / quantity.unit_size;
            quantity.text = {joined.back().text.begin(), quantity.text.end()};
            joined.pop_back();
        }
        joined.push_back(quantity);
    }
    return joined;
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

bool states(const Quantity& quantity, double value, Unit unit, double slack) {
    const std::optional<double> scale = scale_of(quantity, unit);
    if (!scale) {
        return false;
    }
    // One digit is too coarse to go by: "1" is not a share of 0.6, nor "1 GB" 600 MB.
    const double coarsest = unit == Unit::share ? 0.05 : unit == Unit::percent ? 5 : value / 4;
    const auto fits = [&](double factor) {
        const double tolerance = std::max(std::min(quantity.rounding * factor, coarsest), slack * value);
        return std::abs(quantity.number * factor - value) <= tolerance + 1e-9 * value;
    };
    const bool has_prefix = quantity.kind == Kind::bytes || quantity.kind == Kind::rate;
    return fits(*scale) || (has_prefix && fits(std::pow(1000, std::round(std::log2(*scale) / 10))));
}

CheckedNumbers check_numbers(std::string_view text, const Snapshot& snapshot) {
    constexpr double hedged_slack = 0.1;
    const std::vector<Known> known = known_values(snapshot);
    const std::string names = snapshot.workflow + ' ' + snapshot.stage + ' ' + join(snapshot.predecessors, " ");
    const std::vector<Quantity> in_names = llm::quantities_in(names);
    CheckedNumbers checked;
    for (Quantity quantity : with_times_joined(llm::quantities_in(text))) {
        // "Near 1" and "1000 Genomes" quote no figure.
        if (quantity.text == "0" || quantity.text == "1" ||
            std::ranges::find(in_names, quantity.text, &Quantity::text) != in_names.end()) {
            continue;
        }
        ++checked.quoted;
        allow_for_zeros(quantity);
        const double slack = is_hedged({text.begin(), quantity.text.begin()}) ? hedged_slack : 0;
        if (std::ranges::none_of(known,
                                 [&](const Known& one) { return states(quantity, one.value, one.unit, slack); })) {
            checked.unfounded.emplace_back(quantity.text);
        }
    }
    return checked;
}

} // namespace iosage::workflow
