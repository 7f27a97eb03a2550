#include "base/document_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"

namespace iosage::inline base {

Error too_deep_error(std::string_view source) {
    return {ErrorKind::limit, source, fmt::format("nested deeper than the limit of {} levels", limits::document_depth),
            "check that this is the file you meant"};
}

void check_value_count(std::string_view text, std::string_view source) {
    // One of these comes before each value. Those within texts count too, but are never that many.
    const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{' || c == '='; };
    if (text.size() > limits::document_values &&
        static_cast<std::size_t>(std::ranges::count_if(text, starts_value)) > limits::document_values) {
        throw Error(ErrorKind::limit, source,
                    fmt::format("more than the limit of {}", format_count(limits::document_values, "value")),
                    "check that this is the file you meant");
    }
}

} // namespace iosage::inline base
