#include "explore/rule_book.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/input_file.h"
#include "base/rule_text.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::explore {
namespace {

constexpr std::int64_t format_version = 1;

double quotient(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

struct Metric {
    std::string_view name;
    std::string (*format)(double);
    double (*measure)(const RuleFacts&);
};

constexpr auto metrics = std::to_array<Metric>({
    {"calls", format_count, [](const RuleFacts& facts) { return facts.picked.calls(); }},
    {"bytes", format_bytes, [](const RuleFacts& facts) { return facts.picked.bytes(); }},
    {"seconds", format_seconds, [](const RuleFacts& facts) { return facts.picked.seconds(); }},
    {"slowest_seconds", format_seconds, [](const RuleFacts& facts) { return facts.picked.slowest_seconds; }},
    {"mean_size", format_bytes,
     [](const RuleFacts& facts) { return quotient(facts.picked.bytes(), facts.picked.calls()); }},
    {"mean_seconds", format_seconds,
     [](const RuleFacts& facts) { return quotient(facts.picked.seconds(), facts.picked.calls()); }},
    {"bandwidth", format_bytes,
     [](const RuleFacts& facts) { return quotient(facts.picked.bytes(), facts.picked.seconds()); }},
    {"files", format_count, [](const RuleFacts& facts) { return static_cast<double>(facts.picked.files); }},
    {"processes", format_count, [](const RuleFacts& facts) { return static_cast<double>(facts.picked.processes); }},
    {"busiest_share", format_share, [](const RuleFacts& facts) { return facts.busiest_share; }},
    {"even_share", format_share, [](const RuleFacts& facts) { return 1 / facts.job_processes; }},
    {"time_share", format_share,
     [](const RuleFacts& facts) { return quotient(facts.picked.seconds(), facts.all.seconds()); }},
    {"metadata_share", format_share,
     [](const RuleFacts& facts) { return quotient(facts.all.metadata.seconds, facts.all.seconds()); }},
    {"all_reads", format_count, [](const RuleFacts& facts) { return facts.all.reads.calls; }},
    {"all_writes", format_count, [](const RuleFacts& facts) { return facts.all.writes.calls; }},
    {"all_bytes", format_bytes, [](const RuleFacts& facts) { return facts.all.bytes(); }},
    {"job_processes", format_count, [](const RuleFacts& facts) { return facts.job_processes; }},
    {"run_seconds", format_seconds, [](const RuleFacts& facts) { return facts.run_seconds.value_or(NAN); }},
});

/// The metrics, and then the function's name.
constexpr auto rule_variables = [] {
    std::array<Expression::Variable, metrics.size() + 1> variables;
    std::ranges::transform(metrics, variables.begin(), [](const Metric& metric) {
        return Expression::Variable{metric.name, metric.name.ends_with("seconds") ? Expression::Type::seconds
                                                                                  : Expression::Type::number};
    });
    variables.back() = {"call", Expression::Type::text};
    return variables;
}();
constexpr std::array<Expression::Variable, 2> gate_variables{{{"lost", Expression::Type::seconds}, {"share"}}};

CallFilter read_calls(const Node& table) {
    const Node& calls = table.at("calls");
    return calls.locate_errors([&] { return CallFilter(calls.text(), ""); });
}

std::string checked_text(const Node& value) {
    check_template(value, Braces::all_placeholders, rule_variables);
    return value.text();
}

Rule read_rule(const Node& table, const std::vector<detect::Card>& cards) {
    table.allow_keys({"id", "title", "text", "pattern", "calls", "when", "per_call", "loses_excess"});
    const std::string pattern = table.text_or("pattern", "");
    if (!pattern.empty() && detect::find_card(cards, pattern) == nullptr) {
        throw table.at("pattern").error("there is no such card",
                                        "use one of " + join(detect::pattern_names(cards), ", "));
    }
    return {table.at("id").text(),
            checked_text(table.at("title")),
            table.find("text") == nullptr ? "{calls} calls take {seconds} in all" : checked_text(table.at("text")),
            pattern,
            read_calls(table),
            read_conditions(table, "when", rule_variables),
            table.flag_or("per_call", false),
            table.flag_or("loses_excess", false)};
}

Grouping read_grouping(const Node& table) {
    table.allow_keys({"name", "group"});
    Grouping grouping{table.at("name").text(), {}};
    if (std::count(dimension_names.begin(), dimension_names.end(), grouping.name) > 0) {
        throw table.at("name").error("a built-in view has this name", "choose another");
    }
    for (const Node& group : table.at("group").items()) {
        group.allow_keys({"name", "calls"});
        grouping.groups.emplace_back(group.at("name").text(), read_calls(group));
    }
    return grouping;
}

void read_into(RuleBook& book, const Node& root, const std::vector<detect::Card>& cards) {
    if (const Node* version = root.find("format_version");
        version != nullptr && version->integer(1, INT32_MAX) > format_version) {
        throw version->error("these rules are for a newer IOSage", "upgrade IOSage");
    }
    root.allow_keys({"format_version", "reference_bandwidth", "report_if", "without", "rule", "grouping"});
    if (const Node* bandwidth = root.find("reference_bandwidth")) {
        book.reference_bandwidth = bandwidth->number(1, 1e15);
    }
    if (root.find("report_if") != nullptr) {
        book.report_if = read_conditions(root, "report_if", gate_variables);
    }
    for (const std::string& id : root.texts_or_none("without")) {
        const auto rule = std::ranges::find(book.rules, id, &Rule::id);
        if (rule == book.rules.end()) {
            throw root.at("without").error(fmt::format("there is no rule {}", id),
                                           "see knowledge/explore-rules.toml for the ids");
        }
        if (rule->is_built_in) {
            rule->is_left_out = true;
        } else {
            book.rules.erase(rule);
        }
    }
    for (const Node& table : root.items_or_none("rule")) {
        std::erase_if(book.rules, [&](const Rule& rule) { return rule.id == table.at("id").text(); });
        book.rules.push_back(read_rule(table, cards));
    }
    std::ranges::transform(root.items_or_none("grouping"), std::back_inserter(book.groupings), read_grouping);
}

bool all_hold(const std::vector<Expression>& conditions, std::span<const Expression::Value> values) {
    return std::ranges::all_of(conditions, [&](const Expression& condition) { return condition.holds(values); });
}

} // namespace

bool Rule::holds(const RuleFacts& facts) const {
    std::array<Expression::Value, rule_variables.size()> values;
    std::ranges::transform(metrics, values.begin(),
                           [&](const Metric& metric) { return Expression::Value{metric.measure(facts)}; });
    values.back().text = facts.call;
    return all_hold(when, values);
}

bool RuleBook::is_worth_reporting(double lost_seconds, std::optional<double> run_seconds) const {
    // Without a run time, the seconds alone decide.
    const std::array<Expression::Value, 2> values{
        {{lost_seconds}, {run_seconds > 0 ? lost_seconds / run_seconds.value_or(1) : 1}}};
    return lost_seconds > 0 && all_hold(report_if, values);
}

RuleBook load_rule_book(const KnowledgeFiles& knowledge, const std::vector<std::string>& paths,
                        const std::vector<detect::Card>& cards) {
    RuleBook book;
    const KnowledgeFile own = knowledge.find("explore-rules.toml").value_or(KnowledgeFile());
    read_into(book, parse_toml(own.content, own.source), cards);
    for (Rule& rule : book.rules) {
        rule.is_built_in = true;
    }
    for (const std::string& path : paths) {
        read_into(book, parse_toml(read_file(path), path), cards);
    }
    return book;
}

std::string fill_in(std::string_view text, const RuleFacts& facts) {
    return expand_template(text, Braces::all_placeholders, [&](std::string_view name, double factor) {
        if (name == "call") {
            return facts.call;
        }
        const Metric& metric = *std::ranges::find(metrics, name, &Metric::name);
        const double value = factor * metric.measure(facts);
        return std::isnan(value) ? "unknown" : metric.format(value);
    });
}

} // namespace iosage::explore
