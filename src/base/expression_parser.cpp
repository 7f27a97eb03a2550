#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/expression.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::inline base {
namespace {

std::optional<double> scale_of_unit(const std::string& unit) {
    constexpr std::array<std::pair<std::string_view, double>, 6> others{
        {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}, {"%", 0.01}}};
    for (const auto& [name, scale] : others) {
        if (name == unit) {
            return scale;
        }
    }
    return !unit.empty() && std::ranges::all_of(unit, is_letter) ? parse_scaled('1' + unit) : std::nullopt;
}

} // namespace

/// Recursive descent, loosest binding first. Each method returns the index of the term that it read.
class ExpressionParser {
public:
    ExpressionParser(Expression& expression, Variables variables, std::string_view subject)
        : expression_(expression), rest_(expression.text_), variables_(variables), subject_(subject) {}

    void parse() {
        if (rest_.size() > limits::condition_bytes) {
            throw Error(ErrorKind::usage, subject_,
                        fmt::format("the condition is longer than {} characters", limits::condition_bytes),
                        "use ~ with a pattern");
        }
        // Most conditions compare a name with a number, and the remedies have hundreds, read at each diagnosis.
        expression_.terms_.reserve(3);
        advance(0);
        const std::size_t whole = disjunction();
        if (!rest_.empty()) {
            fail("an operator is missing", "join conditions with and, or");
        }
        need_number(whole);
    }

private:
    using Kind = Expression::Kind;
    using Type = Expression::Type;

    [[noreturn]] void fail(std::string_view cause, std::string_view help) const {
        const std::string place = rest_.empty() ? "at the end" : fmt::format("before \"{}\"", rest_.substr(0, 30));
        throw Error(ErrorKind::usage, subject_, fmt::format("{} {} in: {}", cause, place, expression_.text_), help);
    }

    void advance(std::size_t length) {
        rest_ = trim(rest_.substr(length));
        word_ = lower_case({rest_.begin(), std::ranges::find_if_not(rest_, is_name_character)});
    }

    bool take(std::string_view token) {
        const bool is_next =
            is_letter(token[0]) ? word_ == token : rest_.starts_with(token[0]) && rest_.starts_with(token);
        if (is_next) {
            advance(token.size());
        }
        return is_next;
    }

    [[nodiscard]] std::optional<std::size_t> find_variable(std::string_view name) const {
        const auto found = std::ranges::find(variables_, name, &Expression::Variable::name);
        return found == variables_.end() ? std::nullopt : std::optional<std::size_t>(found - variables_.begin());
    }

    void expect(std::string_view token) {
        if (!take(token)) {
            fail(fmt::format("\"{}\" is missing", token),
                 is_letter(token[0]) ? "add it" : "check the parentheses and commas");
        }
    }

    [[nodiscard]] bool is_text(std::size_t term) const { return expression_.terms_[term].is_text; }

    void need_number(std::size_t term) const {
        if (is_text(term)) {
            fail("text stands where a number or a truth must", "compare text with ==, != or ~ to text in quotes");
        }
    }

    std::size_t add(Expression::Term term) {
        expression_.terms_.push_back(std::move(term));
        return expression_.terms_.size() - 1;
    }

    /// Refuses a constant that cannot mean for a variable what its author thinks.
    void need_fit(const Expression::Term& name, const Expression::Term& value) const {
        if (name.kind != Kind::variable) {
            return;
        }
        const auto& [variable, type, choices] = variables_[name.left];
        if (value.kind == Kind::text && !choices.empty() && std::ranges::count(choices, value.text) == 0) {
            fail(fmt::format("{} is never '{}'", variable, value.text),
                 fmt::format("use one of {}", fmt::join(choices, ", ")));
        }
        if ((type == Type::seconds && value.text == "m") || (type == Type::fixed_unit && !value.text.empty())) {
            fail(fmt::format("the unit {} does not fit {}", value.text, variable),
                 type == Type::seconds ? "write minutes as min" : "write a plain number, in the unit of the name");
        }
    }

    std::size_t combine(Kind kind, std::size_t left, std::size_t right) {
        const bool takes_text =
            kind == Kind::matches || ((kind == Kind::equal || kind == Kind::unequal) && is_text(left));
        if (!takes_text) {
            need_number(left);
            need_number(right);
        } else if (!is_text(left) || !is_text(right)) {
            fail("text is compared with a number", "put text in quotes, as in call == 'open'");
        }
        if (kind != Kind::matches) {
            need_fit(expression_.terms_[left], expression_.terms_[right]);
            need_fit(expression_.terms_[right], expression_.terms_[left]);
        }
        return add({.kind = kind, .left = left, .right = right});
    }

    std::size_t disjunction() {
        std::size_t term = conjunction();
        while (take("or") || take("||")) {
            term = combine(Kind::either, term, conjunction());
        }
        return term;
    }

    std::size_t conjunction() {
        std::size_t term = negation();
        while (take("and") || take("&&")) {
            term = combine(Kind::both, term, negation());
        }
        return term;
    }

    std::size_t negation() {
        if (!take("not")) {
            return comparison();
        }
        const std::size_t term = negation();
        return combine(Kind::negation, term, term);
    }

    std::size_t comparison() {
        struct Relation {
            std::string_view token;
            Kind kind;
            bool is_mirrored;
        };
        static constexpr std::array<Relation, 9> relations{{{"<=", Kind::at_most, false},
                                                            {">=", Kind::at_most, true},
                                                            {"<", Kind::less, false},
                                                            {">", Kind::less, true},
                                                            {"==", Kind::equal, false},
                                                            {"=", Kind::equal, false},
                                                            {"!=", Kind::unequal, false},
                                                            {"~", Kind::matches, false},
                                                            {"divides", Kind::multiple, true}}};
        const std::size_t first = sum();
        for (const auto& [token, kind, is_mirrored] : relations) {
            if (take(token)) {
                const std::size_t second = is_text(first) ? text_beside(expression_.terms_[first]) : sum();
                return is_mirrored ? combine(kind, second, first) : combine(kind, first, second);
            }
        }
        if (take("multiple")) {
            expect("of");
            return combine(Kind::multiple, first, sum());
        }
        // Only a name, as it is evaluated twice: nested ranges would take exponential time.
        if (expression_.terms_[first].kind == Kind::variable && take("in")) {
            const std::size_t from_lowest = combine(Kind::at_most, sum(), first);
            expect("to");
            return combine(Kind::both, from_lowest, combine(Kind::at_most, first, sum()));
        }
        return first;
    }

    /// A word or a path needs no quotes when it is compared with a name, unless it is a name too.
    std::size_t text_beside(const Expression::Term& name) {
        const std::size_t end = std::min({rest_.find_first_of(" \t\r\n'\""), rest_.find("&&"), rest_.find("||")});
        const std::size_t close = rest_.find(')');
        const std::string_view word = rest_.substr(0, close < rest_.find('(') ? std::min(end, close) : end);
        const bool is_word = !word_.empty() || word.find_first_of("/.$") == 0;
        const auto other = find_variable(lower_case(word.substr(0, word.find(','))));
        // Case does not matter in names, but "folder = FOLDER" asks for the word that stands in for an unknown folder.
        const bool is_name = other && (other != name.left || word.starts_with(word_));
        if (name.kind != Kind::variable || !is_word || is_name) {
            return sum();
        }
        advance(word.size());
        return add({.kind = Kind::text, .is_text = true, .text = std::string(word)});
    }

    std::size_t sum() {
        std::size_t term = product();
        for (bool plus = take("+"); plus || take("-"); plus = take("+")) {
            term = combine(plus ? Kind::add : Kind::subtract, term, product());
        }
        return term;
    }

    std::size_t product() {
        std::size_t term = operand();
        for (bool times = take("*"); times || take("/"); times = take("*")) {
            term = combine(times ? Kind::multiply : Kind::divide, term, operand());
        }
        return term;
    }

    std::size_t operand() {
        if (take("-")) {
            const std::size_t zero = add({});
            return combine(Kind::subtract, zero, operand());
        }
        if (take("+")) {
            return operand();
        }
        if (take("(")) {
            const std::size_t term = disjunction();
            expect(")");
            return term;
        }
        if (rest_.starts_with('\'') || rest_.starts_with('"')) {
            const std::size_t end = rest_.find(rest_[0], 1);
            if (end == std::string_view::npos) {
                fail("a quote is not closed", "end the text with the same quote");
            }
            const std::size_t term =
                add({.kind = Kind::text, .is_text = true, .text = std::string(rest_.substr(1, end - 1))});
            advance(end + 1);
            return term;
        }
        return !rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.') ? number() : name();
    }

    std::size_t number() {
        double value = 0;
        const auto [end, failure] = std::from_chars(rest_.begin(), rest_.end(), value);
        if (failure != std::errc()) {
            fail("this is not a number", "write numbers as 12, 0.5 or 1e6");
        }
        advance(static_cast<std::size_t>(end - rest_.begin()));
        const std::string unit = rest_.starts_with('%') ? "%" : word_;
        const std::optional<double> scale = scale_of_unit(unit);
        if (!scale && !unit.empty() && unit.size() <= 2 && unit != "or" && unit != "in" && unit != "to") {
            fail("this is not a unit", "use B, KiB, MiB, GiB, TiB, us, ms, s, min, h or %");
        }
        advance(scale ? unit.size() : 0);
        return add({.number = value * scale.value_or(1), .text = scale ? unit : ""});
    }

    std::size_t name() {
        for (const auto& [function, kind] :
             {std::pair("abs", Kind::absolute), std::pair("min", Kind::least), std::pair("max", Kind::greatest)}) {
            if (take(function)) {
                expect("(");
                const std::size_t first = disjunction();
                std::size_t second = first;
                if (kind != Kind::absolute) {
                    expect(",");
                    second = disjunction();
                }
                expect(")");
                return combine(kind, first, second);
            }
        }
        const std::optional<std::size_t> variable = find_variable(word_);
        if (!variable) {
            fail(word_.empty() ? "a value is missing" : "an unknown name stands",
                 "put text in quotes; the names are " + list_names(variables_));
        }
        advance(word_.size());
        expression_.used_.push_back(*variable);
        return add({.kind = Kind::variable, .is_text = variables_[*variable].type == Type::text, .left = *variable});
    }

    Expression& expression_;
    std::string_view rest_;
    /// The name with which `rest_` starts, if any, in lower case.
    std::string word_;
    Variables variables_;
    std::string_view subject_;
};

Expression::Expression(std::string_view text, std::span<const Variable> variables, std::string_view subject)
    : text_(text) {
    ExpressionParser(*this, variables, subject).parse();
}

std::string list_names(Variables variables) {
    std::string list;
    for (const Expression::Variable& variable : variables) {
        list.append(list.empty() ? "" : ", ").append(variable.name);
    }
    return list;
}

} // namespace iosage::inline base
