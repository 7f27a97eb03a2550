#include "support/jobfiles/python_calls.h"

#include <algorithm>

#include "base/text.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {
namespace {

/// The source with comments blanked and strings filled with quotes, so that offsets stay as they are.
std::string code_only(std::string_view source) {
    std::string code(source);
    for (std::size_t at = 0; at < source.size();) {
        std::size_t end = at + 1;
        if (source[at] == '#') {
            end = std::min(source.find('\n', at), source.size());
            code.replace(at, end - at, end - at, ' ');
        } else if (is_quote(source[at])) {
            end = at + first_string(source.substr(at)).size();
            code.replace(at, end - at, end - at, '"');
        }
        at = end;
    }
    return code;
}

void add_argument(PythonCall& call, std::string_view code, std::size_t begin, std::size_t end) {
    std::string_view value = trim(code.substr(begin, end - begin));
    if (value.empty()) {
        return;
    }
    const auto name_length =
        static_cast<std::size_t>(std::find_if_not(value.begin(), value.end(), is_name_character) - value.begin());
    const std::string_view rest = trim(value.substr(name_length));
    std::string keyword = value.starts_with("**") ? "**" : "";
    if (name_length > 0 && rest.size() > 1 && rest[0] == '=' && rest[1] != '=') {
        keyword = value.substr(0, name_length);
        value = trim(rest.substr(1));
    }
    const auto offset = static_cast<std::size_t>(value.data() - code.data());
    call.arguments.push_back({keyword, offset, offset + value.size()});
}

/// False if the parenthesis is never closed.
bool read_arguments(PythonCall& call, std::string_view code, std::size_t open) {
    std::size_t depth = 0;
    std::size_t begin = open + 1;
    for (std::size_t at = begin; at < code.size(); ++at) {
        const char c = code[at];
        const bool closes = c == ')' || c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',')) {
            add_argument(call, code, begin, at);
            begin = at + 1;
            if (closes) {
                return true;
            }
        } else if (closes) {
            --depth;
        } else if (c == '(' || c == '[' || c == '{') {
            ++depth;
        }
    }
    return false;
}

} // namespace

std::string_view first_string(std::string_view text) {
    const bool is_long = text.starts_with(R"(""")") || text.starts_with("'''");
    const std::string_view quote = text.substr(0, is_long ? 3 : 1);
    std::size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote) && (is_long || text[end] != '\n')) {
        end += text[end] == '\\' ? 2U : 1U;
    }
    return text.substr(0, end + quote.size());
}

std::vector<PythonCall> find_python_calls(std::string_view source, std::string_view name) {
    const std::string code = code_only(source);
    std::vector<PythonCall> calls;
    for (std::size_t at = code.find(name); at != std::string::npos && !name.empty(); at = code.find(name, at + 1)) {
        const std::size_t open = code.find_first_not_of(" \t", at + name.size());
        const std::string_view before = trim(std::string_view(code).substr(0, at));
        if ((at > 0 && is_name_character(code[at - 1])) || open == std::string::npos || code[open] != '(' ||
            before.ends_with("class") || before.ends_with("def")) {
            continue;
        }
        PythonCall call{line_at(source, at), {}};
        if (read_arguments(call, code, open)) {
            calls.push_back(std::move(call));
        }
    }
    return calls;
}

} // namespace iosage::jobfiles
