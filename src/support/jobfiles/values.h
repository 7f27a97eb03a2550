#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace iosage::jobfiles {

bool is_quoted(std::string_view text);
/// Drops a pair of quotes, and leaves what is between them alone.
std::string_view without_quotes(std::string_view text);

std::optional<bool> truth_of(std::string_view text);
/// Fortran's exponents, as in 1.d0, count too.
std::optional<double> number_of(std::string_view text);

/// Quotes in the manner of Fortran and of YAML's single quotes, where a quote is written twice.
std::string quote_by_doubling(std::string_view text, char quote);
std::string unquote_doubled(std::string_view quoted);

/// Single quotes have no way to write these.
bool has_control_character(std::string_view text);

/// Double quotes with the backslash escapes that JSON, TOML and YAML share.
std::string quote_with_escapes(std::string_view text);

/// Whether JSON, TOML and YAML all read the text as a number or a truth value.
bool is_bare_literal(std::string_view text);

/// How a value is written if it goes without quotes in place of `old`, which is given as written. A truth value
/// stays one. A file that quotes its numbers, as h5bench's do, is read by a program that wants them so.
std::optional<std::string> bare_form(std::string_view value, std::string_view old);

} // namespace iosage::jobfiles
