#include "base/rule_text.h"
#include "workflow/rules.h"

namespace iosage::workflow {
namespace {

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
    constexpr std::array<std::string_view, 3> cures{"all_time", "io_time", "imbalance"};
    const auto* fix_effect = std::ranges::find(cures, table.at("cures").text());
    if (fix_effect == cures.end()) {
        throw table.at("cures").error("this is not a known cure", "use all_time, io_time or imbalance");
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

} // namespace iosage::workflow
