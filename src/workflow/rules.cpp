#include "workflow/rules.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace iosage::workflow {
namespace {

using Bound = Rules::Bound;
using Rule = Rules::Rule;

/// Empty if the figure is absent.
std::optional<bool> holds(const Bound& bound, const Snapshot& snapshot) {
    const std::optional<double> value = snapshot.number(bound.figure);
    if (!value) {
        return std::nullopt;
    }
    return *value == bound.limit ? bound.is_inclusive : (*value < bound.limit) == bound.is_upper;
}

bool is_ruled_out(const Rule& rule, const Snapshot& snapshot) {
    return std::ranges::any_of(rule.when, [&](const Bound& bound) { return holds(bound, snapshot) == false; }) ||
           std::ranges::any_of(rule.unless, [&](const Bound& bound) { return holds(bound, snapshot) == true; });
}

std::vector<FigureName> unknowns(const std::vector<Bound>& bounds, const Snapshot& snapshot) {
    std::vector<FigureName> names;
    for (const Bound& bound : bounds) {
        if (!snapshot.has(bound.figure)) {
            names.push_back(bound.figure);
        }
    }
    return names;
}

template <class T> void add_once(std::vector<T>& list, const T& item) {
    if (std::ranges::find(list, item) == list.end()) {
        list.push_back(item);
    }
}

/// A figure that was worked out is cited by those it came from, which the reader can look up.
void cite(const Snapshot& snapshot, FigureName name, std::vector<std::string>& signals) {
    if (snapshot[name].basis.empty()) {
        add_once(signals, fmt::format("{}: {}", name.figure().name, plain_value(snapshot, name)));
    }
    for (const FigureName part : snapshot[name].basis) {
        cite(snapshot, part, signals);
    }
}

void explain(const Snapshot& snapshot, const std::vector<FigureName>& names, Judgement& judgement) {
    std::vector<std::string> clauses;
    for (const FigureName name : names) {
        if (snapshot.has(name)) {
            add_once(clauses, phrase_of(snapshot, name));
            cite(snapshot, name, judgement.key_signals);
        }
    }
    judgement.explanation = clauses.empty() ? "no figure shows where the time goes" : join(clauses, "; ");
    char& first = judgement.explanation.front();
    first = is_letter(first) ? static_cast<char>(first & ~0x20) : first;
    judgement.explanation += '.';
}

std::vector<std::string> doubts_of(const Rule& rule, const Snapshot& snapshot) {
    constexpr double near = 0.03;
    std::vector<std::string> estimated;
    std::vector<std::string> close;
    std::vector<std::string> absent;
    for (const Bound& bound : rule.when) {
        const Reading& reading = snapshot[bound.figure];
        const Figure& figure = bound.figure.figure();
        if (reading.origin == Origin::estimated) {
            add_once(estimated, std::string(figure.name));
        }
        if (!bound.is_inclusive && std::abs(reading.number - bound.limit) < near * bound.limit) {
            add_once(close, std::string(figure.name));
        }
    }
    for (const FigureName name : unknowns(rule.unless, snapshot)) {
        add_once(absent, std::string(name.figure().name));
    }
    std::vector<std::string> doubts;
    for (const auto& [kind, names] :
         {std::pair("estimated", &estimated), {"near the threshold", &close}, {"absent", &absent}}) {
        if (!names->empty()) {
            doubts.push_back(fmt::format("{}: {}", kind, join(*names, ", ")));
        }
    }
    if (!rule.doubt.empty()) {
        doubts.push_back(rule.doubt);
    }
    return doubts;
}

Judgement by_rule(const Rule& rule, const Snapshot& snapshot) {
    Judgement judgement{.bottleneck = rule.bottleneck, .doubts = doubts_of(rule, snapshot)};
    judgement.confidence = static_cast<Confidence>(2 - std::min<std::size_t>(judgement.doubts.size(), 2));
    std::vector<FigureName> names;
    for (const std::vector<Bound>* bounds : {&rule.when, &rule.unless}) {
        std::ranges::transform(*bounds, std::back_inserter(names), &Bound::figure);
    }
    explain(snapshot, names, judgement);
    return judgement;
}

/// A ratio is asked for by the part of it that a user can give.
FigureName obtainable(FigureName name, const Snapshot& snapshot) {
    if (name == "bw_utilization_ratio" && !snapshot.has("peak_storage_bw_mb_s")) {
        return "peak_storage_bw_mb_s";
    }
    return name == "network_util_ratio" && !snapshot.has("network_peak_bw_mb_s") ? "network_peak_bw_mb_s" : name;
}

/// A figure counts for more the more open rules need it, and the less else they lack.
Judgement without_rule(const std::vector<Rule>& rules, const Snapshot& snapshot) {
    constexpr std::size_t most_missing = 3;
    Judgement judgement;
    std::array<double, figures.size()> weights{};
    for (const Rule& rule : rules) {
        const std::vector<FigureName> needed = unknowns(rule.when, snapshot);
        const bool is_open = !is_ruled_out(rule, snapshot) &&
                             std::ranges::none_of(needed, [](FigureName name) { return name.figure().source.empty(); });
        for (const FigureName name : is_open ? needed : std::vector<FigureName>()) {
            add_once(judgement.missing, obtainable(name, snapshot));
            weights[obtainable(name, snapshot).place] += 1 / static_cast<double>(needed.size() * needed.size());
        }
    }
    // Whatever else is known, no limit of the storage can be blamed without it.
    weights[FigureName("io_time_ratio").place] += static_cast<double>(rules.size());
    std::ranges::stable_sort(judgement.missing, std::greater(), [&](FigureName name) { return weights[name.place]; });
    judgement.missing.erase(judgement.missing.begin() +
                                static_cast<std::ptrdiff_t>(std::min(judgement.missing.size(), most_missing)),
                            judgement.missing.end());
    explain(snapshot, {"io_time_ratio", "cpu_util_pct", "bw_utilization_ratio", "aggregate_size_mb"}, judgement);
    const std::optional<double> io = snapshot.number("io_time_ratio");
    const std::optional<double> cpu = snapshot.number("cpu_util_pct");
    if (io && cpu && *io + *cpu / 100 < 0.5) {
        judgement.explanation +=
            " It mostly waits for something else, such as another process, a timer or the network.";
        judgement.missing.clear();
    } else if (judgement.missing.empty()) {
        judgement.explanation += " The figures fit none of the classes.";
    }
    return judgement;
}

} // namespace

Judgement Rules::judge(const Snapshot& snapshot) const {
    std::optional<Judgement> judgement;
    for (const Rule& rule : rules_) {
        if (is_ruled_out(rule, snapshot) || !unknowns(rule.when, snapshot).empty()) {
            continue;
        }
        if (!judgement) {
            judgement = by_rule(rule, snapshot);
        } else if (rule.bottleneck != judgement->bottleneck) {
            add_once(judgement->also, rule.bottleneck);
        }
    }
    return judgement ? *judgement : without_rule(rules_, snapshot);
}

} // namespace iosage::workflow
