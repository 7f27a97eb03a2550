#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

/// A condition such as "operation == 'read' and size <= 100 KiB". docs/settings.md describes the language.
class Expression {
public:
    enum class Type {
        number,
        /// "5m" is refused, as it reads as minutes and means MiB.
        seconds,
        /// Its name gives its unit, as in avg_io_size_kb, so a number with another is refused.
        fixed_unit,
        text,
    };
    struct Variable {
        std::string_view name;
        Type type = Type::number;
        /// If it has a closed set of values. A comparison with another text is then a mistake.
        std::span<const std::string_view> choices;
    };
    /// A truth is 0 or 1. An unknown number is NaN, and fails every comparison.
    struct Value {
        double number = 0;
        std::string_view text;
    };

    /// Throws a usage Error under `subject` that points at the fault.
    Expression(std::string_view text, std::span<const Variable> variables, std::string_view subject = "");

    /// `values` are in the order of the variables. Only those that it uses need be set.
    [[nodiscard]] bool holds(std::span<const Value> values) const;
    /// The places of the variables that it uses, as they come in its text.
    [[nodiscard]] const std::vector<std::size_t>& variables() const { return used_; }
    /// Whether < or > compares the variable with a number that `value` is within `share` of.
    [[nodiscard]] bool is_near_limit(std::size_t variable, double value, double share) const;
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    friend class ExpressionParser;

    enum class Kind {
        number,
        text,
        variable,
        add,
        subtract,
        multiply,
        divide,
        less,
        at_most,
        equal,
        unequal,
        matches,
        multiple,
        both,
        either,
        negation,
        absolute,
        least,
        greatest,
    };
    struct Term {
        Kind kind = Kind::number;
        bool is_text = false;
        double number = 0;
        /// For a number, its unit.
        std::string text;
        /// Indices of terms; for a variable, `left` is its number.
        std::size_t left = 0;
        std::size_t right = 0;
    };

    [[nodiscard]] Value evaluate(std::size_t index, std::span<const Value> values) const;

    std::string text_;
    /// The whole is the last.
    std::vector<Term> terms_;
    std::vector<std::size_t> used_;
};

using Variables = std::span<const Expression::Variable>;

/// Their names, for a message.
std::string list_names(Variables variables);

} // namespace iosage::inline base
