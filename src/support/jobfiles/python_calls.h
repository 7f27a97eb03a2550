#pragma once

#include <string>
#include <string_view>
#include <vector>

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

/// The string of Python or C with which `text` starts, with its quotes.
std::string_view first_string(std::string_view text);

} // namespace iosage::jobfiles
