#include "advise/llm/figures.h"

#include <algorithm>
#include <cmath>

#include "support/llm/quantities.h"

namespace iosage::advise {
namespace {

using llm::Quantity;
using Kind = Quantity::Kind;

/// "6 min 10 s" also stands for 370 s.
void add_joined_times(std::vector<Quantity>& figures) {
    const std::size_t count = figures.size();
    for (std::size_t index = 1; index < count; ++index) {
        const Quantity first = figures[index - 1];
        const Quantity second = figures[index];
        if (first.kind == Kind::seconds && second.kind == Kind::seconds &&
            first.text.end() + 1 == second.text.begin()) {
            figures.push_back({{}, Kind::seconds, first.value() + second.value()});
        }
    }
}

bool supports(const Quantity& source, const Quantity& claim) {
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
    std::vector<Quantity> known = llm::quantities_in(sources);
    add_joined_times(known);
    std::vector<std::string> unfounded;
    for (const Quantity& figure : llm::quantities_in(claim)) {
        // "Rank 0" and "one of 2 ways" need no source.
        const bool is_trivial = figure.kind == Kind::count && figure.value() <= 2;
        if (!is_trivial && std::none_of(known.begin(), known.end(),
                                        [&](const Quantity& source) { return supports(source, figure); })) {
            unfounded.emplace_back(figure.text);
        }
    }
    return unfounded;
}

} // namespace iosage::advise
