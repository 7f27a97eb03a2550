#pragma once

#include <initializer_list>

#include "base/environment.h"
#include "base/text.h"

namespace iosage::inline base {

/// The whole number in the first of these variables that holds one.
inline std::optional<std::int64_t> first_number_in(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        // PBS adds its server: 4711.pbs01.
        const std::string text = environment_variable(variable).value_or("");
        if (const auto number = parse_integer(text.substr(0, text.find('.')))) {
            return number;
        }
    }
    return std::nullopt;
}

} // namespace iosage::inline base
