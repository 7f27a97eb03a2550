#include "workflow/rules.h"

#include <fmt/format.h>

#include "base/rule_text.h"
#include "base/text.h"

namespace iosage::workflow {
namespace {

using Rule = Rules::Rule;

std::vector<MetricName> metrics_of(std::span<const Expression> conditions) {
    std::vector<MetricName> names;
    for (const Expression& condition : conditions) {
        for (const std::size_t place : condition.variables()) {
            names.emplace_back(metrics[place]);
        }
    }
    return names;
}

std::vector<MetricName> unknowns(std::span<const Expression> conditions, const Snapshot& snapshot) {
    std::vector<MetricName> names = metrics_of(conditions);
    std::erase_if(names, [&](MetricName name) { return snapshot.has(name); });
    return names;
}

/// Empty if one of its metrics is absent.
std::optional<bool> holds(const Expression& condition, const Snapshot& snapshot) {
    std::array<Expression::Value, metrics.size()> values;
    for (const std::size_t place : condition.variables()) {
        if (!snapshot.has(metrics[place])) {
            return std::nullopt;
        }
        values[place] = {snapshot[metrics[place]].number, snapshot[metrics[place]].text};
    }
    return condition.holds(values);
}

bool is_ruled_out(const Rule& rule, const Snapshot& snapshot) {
    return std::ranges::any_of(rule.when, [&](const Expression& one) { return holds(one, snapshot) == false; }) ||
           std::ranges::any_of(rule.unless, [&](const Expression& one) { return holds(one, snapshot) == true; });
}

template <class T> void add_once(std::vector<T>& list, const T& item) {
    if (std::ranges::find(list, item) == list.end()) {
        list.push_back(item);
    }
}

/// A metric that was worked out is cited by those it came from, which the reader can look up.
void cite(const Snapshot& snapshot, MetricName name, std::vector<std::string>& signals) {
    if (snapshot[name].basis.empty()) {
        add_once(signals, fmt::format("{}: {}", name.metric().name, plain_value(snapshot, name)));
    }
    for (const MetricName part : snapshot[name].basis) {
        cite(snapshot, part, signals);
    }
}

void explain(const Snapshot& snapshot, const std::vector<MetricName>& names, Judgement& judgement) {
    std::vector<std::string> clauses;
    for (const MetricName name : names) {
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
    // Another run of the stage could fall on the other side of a threshold that is this close.
    constexpr double near = 0.03;
    std::vector<std::string> estimated;
    std::vector<std::string> close;
    std::vector<std::string> absent;
    for (const MetricName name : metrics_of(rule.when)) {
        const auto is_close = [&](const Expression& condition) {
            return condition.is_near_limit(name.place, snapshot[name].number, near);
        };
        if (snapshot[name].origin == Origin::estimated) {
            add_once(estimated, std::string(name.metric().name));
        }
        if (std::ranges::any_of(rule.when, is_close)) {
            add_once(close, std::string(name.metric().name));
        }
    }
    for (const MetricName name : unknowns(rule.unless, snapshot)) {
        add_once(absent, std::string(name.metric().name));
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
    std::vector<MetricName> names = metrics_of(rule.when);
    std::ranges::copy(metrics_of(rule.unless), std::back_inserter(names));
    explain(snapshot, names, judgement);
    return judgement;
}

/// A ratio is asked for by the part of it that a user can give.
MetricName obtainable(MetricName name, const Snapshot& snapshot) {
    if (name == "bw_utilization_ratio" && !snapshot.has("peak_storage_bw_mb_s")) {
        return "peak_storage_bw_mb_s";
    }
    return name == "network_util_ratio" && !snapshot.has("network_peak_bw_mb_s") ? "network_peak_bw_mb_s" : name;
}

/// A metric counts for more the more open rules need it, and the less else they lack.
Judgement without_rule(const std::vector<Rule>& rules, const Snapshot& snapshot) {
    constexpr std::size_t most_missing = 3;
    Judgement judgement;
    std::array<double, metrics.size()> weights{};
    for (const Rule& rule : rules) {
        const std::vector<MetricName> needed = unknowns(rule.when, snapshot);
        const bool is_open = !is_ruled_out(rule, snapshot) &&
                             std::ranges::none_of(needed, [](MetricName name) { return name.metric().source.empty(); });
        for (const MetricName name : is_open ? needed : std::vector<MetricName>()) {
            add_once(judgement.missing, obtainable(name, snapshot));
            weights[obtainable(name, snapshot).place] += 1 / static_cast<double>(needed.size() * needed.size());
        }
    }
    // Whatever else is known, no limit of the storage can be blamed without it.
    weights[MetricName("io_time_ratio").place] += static_cast<double>(rules.size());
    std::ranges::stable_sort(judgement.missing, std::greater(), [&](MetricName name) { return weights[name.place]; });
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

constexpr Expression::Variable variable_of(const Metric& metric) {
    switch (metric.unit) {
    case Unit::text:
        return {metric.name, Expression::Type::text};
    case Unit::seconds:
        return {metric.name, Expression::Type::seconds};
    case Unit::share:
    case Unit::count:
        return {metric.name, Expression::Type::number};
    default:
        return {metric.name, Expression::Type::fixed_unit};
    }
}

BottleneckClass read_class(const Node& table) {
    table.allow_keys({"title", "meaning", "remedy", "cures"});
    constexpr std::array<std::string_view, 4> cures{"all_time", "io_time", "imbalance", "stalls"};
    const auto* fix_effect = std::ranges::find(cures, table.at("cures").text());
    if (fix_effect == cures.end()) {
        throw table.at("cures").error("this is not a known cure", "use all_time, io_time, imbalance or stalls");
    }
    return {table.key(), table.at("title").text(), table.at("meaning").text(), table.at("remedy").text(),
            static_cast<FixEffect>(fix_effect - cures.begin())};
}

} // namespace

Rules::Rules(const KnowledgeFiles& knowledge) {
    const KnowledgeFile file = knowledge.named_or_path("workflow", "rules");
    const Node root = parse_toml(file.content, file.source);
    root.allow_keys({"format", "class", "rule"});
    if (root.at("format").number() != 1) {
        throw root.at("format").error("these rules are of another format than 1", "use a newer IOSage");
    }
    std::ranges::transform(root.at("class").members(), std::back_inserter(classes_), read_class);
    std::array<Expression::Variable, metrics.size()> variables;
    std::ranges::transform(metrics, variables.begin(), variable_of);
    for (const Node& table : root.at("rule").items()) {
        table.allow_keys({"class", "when", "unless", "doubt"});
        rules_.push_back({table.at("class").text(), read_conditions(table, "when", variables),
                          read_conditions(table, "unless", variables), table.text_or("doubt", "")});
        if (find(rules_.back().bottleneck) == nullptr) {
            throw table.at("class").error("there is no such class", "add its [class.NAME] table");
        }
        if (rules_.back().when.empty()) {
            throw table.at("when").error("the rule has no evidence to go by", "give it at least one condition");
        }
    }
}

const BottleneckClass* Rules::find(std::string_view name) const {
    const auto found = std::ranges::find(classes_, name, &BottleneckClass::name);
    return found == classes_.end() ? nullptr : &*found;
}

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

bool Rules::are_siblings(std::string_view one, std::string_view other) const {
    const auto has_twin = [&](const Rule& first) {
        return first.bottleneck == one && std::ranges::any_of(rules_, [&](const Rule& second) {
                   return second.bottleneck == other &&
                          std::ranges::is_permutation(metrics_of(first.when), metrics_of(second.when));
               });
    };
    return one != other && std::ranges::any_of(rules_, has_twin);
}

bool Rules::contradicts(const Snapshot& snapshot, std::string_view bottleneck) const {
    const Judgement judgement = judge(snapshot);
    std::vector<std::string> fitting = judgement.also;
    fitting.push_back(judgement.bottleneck);
    return std::ranges::count(fitting, bottleneck) == 0 &&
           std::ranges::any_of(fitting, [&](const std::string& name) { return are_siblings(name, bottleneck); });
}

} // namespace iosage::workflow
