#pragma once

#include <functional>

#include "base/expression.h"
#include "base/node.h"

// The conditions and templates of rule files. docs/settings.md describes both.
namespace iosage::inline base {

/// A key's condition, or its list of them; none without the key.
std::vector<Expression> read_conditions(const Node& table, std::string_view key, Variables variables);

/// In a text that may go into a script, ${name} and braces around anything but a name are the script's own.
enum class Braces { all_placeholders, shared_with_scripts };

/// Replaces each {name} and {2*name} with what `value_of` gives.
std::string expand_template(std::string_view text, Braces braces,
                            const std::function<std::string(std::string_view name, double factor)>& value_of);

/// Refuses a template, or a list of them, with a placeholder that is none of the variables.
void check_template(const Node& value, Braces braces, Variables variables);

} // namespace iosage::inline base
