#include "base/rule_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace iosage::inline base {
namespace {

std::span<const Node> one_or_list(const Node& value) {
    return value.type() == Node::Type::text ? std::span(&value, 1) : std::span(value.items());
}

} // namespace

std::vector<Expression> read_conditions(const Node& table, std::string_view key, Variables variables) {
    std::vector<Expression> conditions;
    if (const Node* value = table.find(key)) {
        for (const Node& item : one_or_list(*value)) {
            conditions.push_back(item.locate_errors([&] { return Expression(item.text(), variables); }));
        }
    }
    return conditions;
}

std::string expand_template(std::string_view text, Braces braces,
                            const std::function<std::string(std::string_view name, double factor)>& value_of) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
        const std::size_t close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_*", open + 1);
        const bool holds_name = close != std::string_view::npos && close > open + 1 && text[close] == '}';
        if (braces == Braces::shared_with_scripts && (!holds_name || text.substr(0, open).ends_with('$'))) {
            continue;
        }
        if (!holds_name) {
            throw usage_error(
                fmt::format("{} is not a placeholder", text.substr(open, text.find('}', open) - open + 1)),
                "write a name in lower case between braces");
        }
        const std::string_view inside = text.substr(open + 1, close - open - 1);
        const std::size_t star = inside.find('*');
        const auto factor = star == std::string_view::npos ? std::nullopt : parse_real(inside.substr(0, star));
        result += text.substr(done, open - done);
        result += value_of(factor ? inside.substr(star + 1) : inside, factor.value_or(1));
        done = close + 1;
    }
    return result.append(text.substr(done));
}

void check_template(const Node& value, Braces braces, Variables variables) {
    const auto need_variable = [&](std::string_view name, double /*factor*/) {
        if (std::ranges::find(variables, name, &Expression::Variable::name) == variables.end()) {
            throw usage_error(fmt::format("{{{}}} is not known", name), "use one of " + list_names(variables));
        }
        return std::string();
    };
    for (const Node& item : one_or_list(value)) {
        if (contains(item.text(), "{")) {
            item.locate_errors([&] { expand_template(item.text(), braces, need_variable); });
        }
    }
}

} // namespace iosage::inline base
