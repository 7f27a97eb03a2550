#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

struct PythonArgument {
    /// Empty for a positional argument, "**" for a dictionary of them.
    std::string keyword;
    /// The value's bytes.
    std::size_t begin = 0;
    std::size_t end = 0;
};

struct PythonCall {
    std::size_t line = 0;
    std::vector<PythonArgument> arguments;
};

/// The calls of a function or class with that last name, outside comments and strings.
std::vector<PythonCall> find_python_calls(std::string_view source, std::string_view name);

} // namespace iosage::jobfiles
