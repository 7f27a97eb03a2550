#pragma once

#include <span>
#include <string>
#include <string_view>

namespace iosage::html {

/// Printable text of at most `most_bytes` and an ellipsis. A longer one loses its middle, as paths differ at their end.
std::string shortened(std::string_view text, std::size_t most_bytes);

/// Any bytes as text for an element or an attribute, shortened if they are more than a path can have.
std::string escaped(std::string_view text);

/// The same JSON without blanks, and without a "<" that could end the script element around it.
std::string for_script_element(std::string_view json);

/// Appends the number as so many digits in base 64, the highest first.
void append_base64(std::string& out, std::size_t number, int digits);

/// Three characters for each amount, on a logarithmic scale that is true to 0.02%. data.js unpacks them.
std::string packed(std::span<const double> amounts);

} // namespace iosage::html
