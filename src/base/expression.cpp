#include "base/expression.h"

#include <algorithm>
#include <cmath>

#include "base/glob.h"

namespace iosage::inline base {
namespace {

bool is_true(double number) {
    return number != 0 && !std::isnan(number);
}

Expression::Value truth(bool holds) {
    return {holds ? 1.0 : 0.0, {}};
}

} // namespace

bool Expression::holds(std::span<const Value> values) const {
    return is_true(evaluate(terms_.size() - 1, values).number);
}

bool Expression::is_near_limit(std::size_t variable, double value, double share) const {
    const auto is_near = [&](const Term& name, const Term& limit) {
        return name.kind == Kind::variable && name.left == variable && limit.kind == Kind::number &&
               std::abs(value - limit.number) < share * limit.number;
    };
    return std::ranges::any_of(terms_, [&](const Term& term) {
        return term.kind == Kind::less &&
               (is_near(terms_[term.left], terms_[term.right]) || is_near(terms_[term.right], terms_[term.left]));
    });
}

Expression::Value Expression::evaluate(std::size_t index, std::span<const Value> values) const {
    const Term& term = terms_[index];
    if (term.kind == Kind::number || term.kind == Kind::text) {
        return {term.number, term.text};
    }
    if (term.kind == Kind::variable) {
        return values[term.left];
    }
    const Value left = evaluate(term.left, values);
    const Value right =
        term.kind == Kind::negation || term.kind == Kind::absolute ? Value() : evaluate(term.right, values);
    const double a = left.number;
    const double b = right.number;
    const bool on_text = terms_[term.left].is_text;
    switch (term.kind) {
    case Kind::add:
        return {a + b};
    case Kind::subtract:
        return {a - b};
    case Kind::multiply:
        return {a * b};
    case Kind::divide:
        return {b == 0 ? NAN : a / b};
    case Kind::less:
        return truth(a < b);
    case Kind::at_most:
        return truth(a <= b);
    case Kind::equal:
        return truth(on_text ? left.text == right.text : a == b);
    case Kind::unequal:
        return truth(on_text ? left.text != right.text : std::islessgreater(a, b));
    case Kind::matches:
        return truth(matches_glob(right.text, left.text));
    case Kind::multiple:
        return truth(b > 0 && std::fmod(a, b) == 0);
    case Kind::both:
        return truth(is_true(a) && is_true(b));
    case Kind::either:
        return truth(is_true(a) || is_true(b));
    case Kind::negation:
        return truth(!is_true(a));
    case Kind::absolute:
        return {std::abs(a)};
    case Kind::least:
        return {std::min(a, b)};
    default:
        return {std::max(a, b)};
    }
}

} // namespace iosage::inline base
