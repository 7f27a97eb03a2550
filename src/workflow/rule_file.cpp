#include <fmt/format.h>

#include "base/document.h"
#include "base/text.h"
#include "workflow/rules.h"

namespace iosage::workflow {
namespace {

Rules::Bound read_bound(const Node& item) {
    const std::string_view text = item.text();
    const std::size_t sign = text.find_first_of("<>");
    const bool is_inclusive = sign != std::string::npos && text.substr(sign + 1).starts_with('=');
    const auto limit =
        sign == std::string::npos ? std::nullopt : parse_real(text.substr(sign + (is_inclusive ? 2 : 1)));
    if (!limit) {
        throw item.error(fmt::format("\"{}\" is not a bound", text), "write it as in: io_time_ratio > 0.5");
    }
    const std::string_view name = trim(text.substr(0, sign));
    const Figure* figure = find_figure(name);
    if (figure == nullptr || figure->unit == Unit::text) {
        throw item.error(fmt::format("there is no number \"{}\"", name),
                         "docs/workflow-snapshots.md lists the figures");
    }
    return {*figure, text[sign] == '<', is_inclusive, *limit};
}

std::vector<Rules::Bound> read_bounds(const Node* list) {
    std::vector<Rules::Bound> bounds;
    if (list != nullptr) {
        std::ranges::transform(list->items(), std::back_inserter(bounds), read_bound);
    }
    return bounds;
}

BottleneckClass read_class(const Node& table) {
    table.allow_keys({"title", "meaning", "remedy", "cures"});
    constexpr std::array<std::string_view, 3> cures{"all_time", "io_time", "imbalance"};
    const auto* cure = std::ranges::find(cures, table.at("cures").text());
    if (cure == cures.end()) {
        throw table.at("cures").error("this is not a known cure", "use all_time, io_time or imbalance");
    }
    return {table.key(), table.at("title").text(), table.at("meaning").text(), table.at("remedy").text(),
            static_cast<Cure>(cure - cures.begin())};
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
    for (const Node& table : root.at("rule").items()) {
        table.allow_keys({"class", "when", "unless", "doubt"});
        rules_.push_back({table.at("class").text(), read_bounds(&table.at("when")), read_bounds(table.find("unless")),
                          table.text_or("doubt", "")});
        if (find(rules_.back().bottleneck) == nullptr) {
            throw table.at("class").error("there is no such class", "add its [class.NAME] table");
        }
        if (rules_.back().when.empty()) {
            throw table.at("when").error("the rule has no evidence to go by", "give it at least one bound");
        }
    }
}

const BottleneckClass* Rules::find(std::string_view name) const {
    const auto found = std::ranges::find(classes_, name, &BottleneckClass::name);
    return found == classes_.end() ? nullptr : &*found;
}

} // namespace iosage::workflow
