#include "advise/condition.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "advise/facts.h"
#include "base/text.h"
#include "base/units.h"
#include "support/jobfiles/settings.h"

namespace iosage::advise {
namespace {

constexpr std::string_view multiple_of = "multiple of";

bool is_relation(std::string_view word) {
    constexpr std::array<std::string_view, 6> relations{"<", "<=", "=", "!=", ">=", ">"};
    return std::find(relations.begin(), relations.end(), word) != relations.end();
}

bool compare(std::optional<double> a, std::string_view relation, std::optional<double> b) {
    if (!a || !b) {
        return false;
    }
    if (relation == multiple_of) {
        return *b > 0 && std::fmod(*a, *b) == 0;
    }
    if (relation == "!=") {
        return *a != *b;
    }
    return (*a < *b && contains(relation, "<")) || (*a > *b && contains(relation, ">")) ||
           (*a == *b && contains(relation, "="));
}

} // namespace

std::optional<Condition> parse_condition(std::string_view text) {
    const std::vector<std::string_view> words = split_words(text);
    if (words.size() == 4 && words[1] == "multiple" && words[2] == "of" && is_number_fact(words[0]) &&
        parse_scaled(words[3])) {
        return Condition{std::string(words[0]), std::string(multiple_of), std::string(words[3])};
    }
    if (words.size() != 3 || !is_relation(words[1])) {
        return std::nullopt;
    }
    const bool is_valid = is_number_fact(words[0]) ? is_number_fact(words[2]) || parse_scaled(words[2])
                                                   : is_text_fact(words[0]) && (words[1] == "=" || words[1] == "!=");
    return is_valid ? std::optional(Condition{std::string(words[0]), std::string(words[1]), std::string(words[2])})
                    : std::nullopt;
}

bool holds(const Condition& condition, const Facts& facts) {
    if (is_text_fact(condition.fact)) {
        return (facts.text(condition.fact) == condition.value) == (condition.relation == "=");
    }
    const auto literal = parse_scaled(condition.value);
    return compare(facts.number(condition.fact), condition.relation, literal ? literal : facts.number(condition.value));
}

bool meets(std::string_view value, std::string_view demand) {
    const std::vector<std::string_view> words = split_words(demand);
    const auto number = parse_scaled(value);
    if (words.size() == 2 && is_relation(words[0])) {
        return compare(number, words[0], parse_scaled(words[1]));
    }
    if (words.size() == 3 && words[1] == "to") {
        return compare(number, ">=", parse_scaled(words[0])) && compare(number, "<=", parse_scaled(words[2]));
    }
    if (words.size() == 3 && words[0] == "multiple" && words[1] == "of") {
        return compare(number, multiple_of, parse_scaled(words[2]));
    }
    if (words.size() == 2 && words[0] == "divides") {
        return compare(parse_scaled(words[1]), multiple_of, number);
    }
    return jobfiles::same_value(value, demand) || compare(number, "=", parse_scaled(demand));
}

} // namespace iosage::advise
