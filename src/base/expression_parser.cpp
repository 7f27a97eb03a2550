#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/expression.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::inline base {

/// Recursive descent, loosest binding first. Each method returns the index of the term that it read.
class ExpressionParser {
public:
    ExpressionParser(Expression& expression, std::span<const Expression::Variable> variables, std::string_view subject)
        : expression_(expression), rest_(expression.text_), variables_(variables), subject_(subject) {}

    void parse() {
        if (rest_.size() > limits::condition_bytes) {
            throw Error(ErrorKind::usage, subject_,
                        fmt::format("the condition is longer than {} characters", limits::condition_bytes),
                        "use ~ with a pattern");
        }
        const std::size_t whole = disjunction();
        if (!trim(rest_).empty()) {
            fail("an operator is missing", "join conditions with and, or");
        }
        need_number(whole);
    }

private:
    using Kind = Expression::Kind;

    [[noreturn]] void fail(std::string_view cause, std::string_view help) const {
        const std::string place =
            trim(rest_).empty() ? "at the end" : fmt::format("before \"{}\"", trim(rest_).substr(0, 30));
        throw Error(ErrorKind::usage, subject_, fmt::format("{} {} in: {}", cause, place, expression_.text_), help);
    }

    [[nodiscard]] std::string_view next_word() const {
        const std::string_view text = trim(rest_);
        const auto* const end =
            std::find_if(text.begin(), text.end(), [](char c) { return !is_letter(c) && !is_digit(c) && c != '_'; });
        return {text.begin(), end};
    }

    bool take(std::string_view token) {
        rest_ = trim(rest_);
        const bool is_next = is_letter(token[0]) ? lower_case(next_word()) == token : rest_.starts_with(token);
        rest_.remove_prefix(is_next ? token.size() : 0);
        return is_next;
    }

    void expect(std::string_view token) {
        if (!take(token)) {
            fail(fmt::format("\"{}\" is missing", token), "check the parentheses and commas");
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

    void need_choice(const Expression::Term& name, const Expression::Term& value) const {
        if (name.kind != Kind::variable || value.kind != Kind::text) {
            return;
        }
        const Expression::Variable& variable = variables_[name.left];
        if (!variable.choices.empty() && std::ranges::count(variable.choices, value.text) == 0) {
            fail(fmt::format("{} is never '{}'", variable.name, value.text),
                 fmt::format("use one of {}", fmt::join(variable.choices, ", ")));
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
        } else if (kind != Kind::matches) {
            need_choice(expression_.terms_[left], expression_.terms_[right]);
            need_choice(expression_.terms_[right], expression_.terms_[left]);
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
        constexpr std::array<Relation, 8> relations{{{"<=", Kind::at_most, false},
                                                     {">=", Kind::at_most, true},
                                                     {"<", Kind::less, false},
                                                     {">", Kind::less, true},
                                                     {"==", Kind::equal, false},
                                                     {"=", Kind::equal, false},
                                                     {"!=", Kind::unequal, false},
                                                     {"~", Kind::matches, false}}};
        const std::size_t first = sum();
        for (const Relation& relation : relations) {
            if (take(relation.token)) {
                const std::size_t second = sum();
                return relation.is_mirrored ? combine(relation.kind, second, first)
                                            : combine(relation.kind, first, second);
            }
        }
        return first;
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
            rest_.remove_prefix(end + 1);
            return term;
        }
        return !rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.') ? number() : name();
    }

    std::size_t number() {
        std::size_t length = std::min(rest_.size(), rest_.find_first_not_of("0123456789."));
        if (length + 1 < rest_.size() && rest_[length] == 'e' &&
            (is_digit(rest_[length + 1]) || rest_[length + 1] == '-')) {
            length = std::min(rest_.size(), rest_.find_first_not_of("0123456789", length + 2));
        }
        const auto value = parse_real(rest_.substr(0, length));
        if (!value) {
            fail("this is not a number", "write numbers as 12, 0.5 or 1e6");
        }
        rest_.remove_prefix(length);
        constexpr std::array<std::pair<std::string_view, double>, 11> units{{{"b", 1},
                                                                             {"kib", KiB},
                                                                             {"mib", MiB},
                                                                             {"gib", GiB},
                                                                             {"tib", 1024.0 * GiB},
                                                                             {"us", 1e-6},
                                                                             {"ms", 1e-3},
                                                                             {"s", 1},
                                                                             {"min", 60},
                                                                             {"h", 3600},
                                                                             {"%", 0.01}}};
        const auto* const unit =
            std::find_if(units.begin(), units.end(), [&](const auto& entry) { return take(entry.first); });
        if (unit == units.end() && next_word().size() <= 2 && lower_case(next_word()) != "or" && !next_word().empty()) {
            fail("this is not a unit", "use B, KiB, MiB, GiB, TiB, us, ms, s, min, h or %");
        }
        return add({.number = *value * (unit == units.end() ? 1 : unit->second)});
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
        std::vector<std::string> names;
        for (const Expression::Variable& variable : variables_) {
            if (take(variable.name)) {
                expression_.used_ |= std::uint64_t{1} << names.size();
                return add({.kind = Kind::variable, .is_text = variable.is_text, .left = names.size()});
            }
            names.emplace_back(variable.name);
        }
        fail(next_word().empty() ? "a value is missing" : "an unknown name stands",
             "put text in quotes; the names are " + join(names, ", "));
    }

    Expression& expression_;
    std::string_view rest_;
    std::span<const Expression::Variable> variables_;
    std::string_view subject_;
};

Expression::Expression(std::string_view text, std::span<const Variable> variables, std::string_view subject)
    : text_(text) {
    ExpressionParser(*this, variables, subject).parse();
}

} // namespace iosage::inline base
