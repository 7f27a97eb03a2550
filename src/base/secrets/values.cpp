#include "base/secrets/values.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::secrets {
namespace {

/// A value is judged by its start. Ordinary ones are searched again for names, and measuring each in full
/// would take quadratic time.
constexpr std::size_t judged_bytes = 200;

bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/// The content of the string with which `text` starts. Only triple quotes reach beyond the line.
std::string_view quoted_value(std::string_view text) {
    if (text.starts_with(R"(""")") || text.starts_with("'''")) {
        return trim(text.substr(3, text.find(text.substr(0, 3), 3) - 3));
    }
    std::size_t end = 1;
    while (end < text.size() && !is_line_end(text[end])) {
        const char next = end + 1 < text.size() ? text[end + 1] : '\n';
        // Fortran and YAML double a quote to escape it.
        const bool is_escape = (text[end] == '\\' && !is_line_end(next)) || (text[end] == text[0] && next == text[0]);
        if (!is_escape && text[end] == text[0]) {
            break;
        }
        end += is_escape ? 2 : 1;
    }
    return text.substr(1, end - 1);
}

std::string_view bare_value(std::string_view text, std::string_view ends) {
    std::size_t end = 0;
    while (end < text.size() && !is_line_end(text[end]) && ends.find(text[end]) == nowhere) {
        const bool starts_comment = end > 0 && is_blank(text[end - 1]) && contains("#;!", text.substr(end, 1));
        if (starts_comment) {
            break;
        }
        ++end;
    }
    text = text.substr(0, end);
    return text.substr(0, text.find_last_not_of(" \t,;\\") + 1);
}

bool is_substitution(std::string_view text) {
    return text.starts_with('`') || text.starts_with("{{") || text.starts_with("%(") ||
           (text.size() > 1 && text[0] == '$' &&
            (is_letter(text[1]) || contains("({_", text.substr(1, 1)) ||
             (is_digit(text[1]) && (text.size() == 2 || is_blank(text[2]) || is_quote(text[2])))));
}

/// Whether unquoted text is code that fetches a value, such as `getenv("KEY")` or `args.token`.
bool is_expression(std::string_view text) {
    const auto is_part = [](char c) { return is_name_character(c) || c == '.' || c == ':'; };
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_part));
    const std::string_view rest = bare_value(text.substr(name.size()), line_ends);
    if (rest.starts_with('(') || rest.starts_with('[')) {
        return rest.size() == 1 || rest.find_first_of(")]") != nowhere;
    }
    return text.starts_with('{') ||
           (contains(name, ".") && is_among(name.substr(0, name.find('.')), "args self config cfg opts settings"));
}

std::size_t take_string(std::string_view text, Secrecy secrecy, Secrets& found) {
    const std::string_view start = quoted_value(text.substr(0, judged_bytes));
    // In single quotes, a shell takes a dollar sign as it stands.
    const bool may_substitute = text[0] == '"' || start.starts_with("${") || start.starts_with("$(");
    if ((may_substitute && is_substitution(start)) || !is_secret_value(start, secrecy)) {
        return 0;
    }
    const std::string_view value = found.emplace_back(quoted_value(text));
    return std::min(static_cast<std::size_t>(value.end() - text.begin()) + 1, text.size());
}

std::size_t take_list(std::string_view text, Secrecy secrecy, Secrets& found) {
    std::size_t taken = 0;
    for (std::string_view rest = after_any(text.substr(1), " \t\r\n"); !rest.empty() && is_quote(rest[0]);) {
        const std::size_t length = take_string(rest, secrecy, found);
        if (length == 0) {
            break;
        }
        taken = text.size() - rest.size() + length;
        rest = after_any(text.substr(taken), ", \t\r\n");
    }
    return taken;
}

} // namespace

std::string_view after_any(std::string_view text, std::string_view characters) {
    return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view after_blanks(std::string_view text) {
    text = after_any(text, " \t");
    while (text.starts_with("\\\n") || text.starts_with("\\\r\n")) {
        text = after_any(text.substr(text.find('\n') + 1), " \t");
    }
    return text;
}

std::size_t take_value(std::string_view text, Secrecy secrecy, std::string_view ends, Secrets& found) {
    if (text.empty()) {
        return 0;
    }
    // The quotes of JSON within a string.
    if (text.starts_with("\\\"") && !text.substr(2).starts_with('\\')) {
        const std::size_t taken = take_value(text.substr(2), secrecy, "\\\"", found);
        return taken == 0 ? 0 : taken + 2;
    }
    // Python's string prefixes, and the shell's $'...'.
    const std::size_t prefix = text.size() > 1 && is_quote(text[1]) && contains("rbfu$", text.substr(0, 1)) ? 1 : 0;
    if (is_quote(text[prefix])) {
        const std::size_t taken = take_string(text.substr(prefix), secrecy, found);
        return taken == 0 ? 0 : taken + prefix;
    }
    if (text[0] == '[' || text[0] == '(') {
        return take_list(text, secrecy, found);
    }
    const std::string_view start = text.substr(0, judged_bytes);
    if (is_substitution(start) || is_expression(start) || !is_secret_value(bare_value(start, ends), secrecy)) {
        return 0;
    }
    return found.emplace_back(bare_value(text, ends)).size();
}

} // namespace iosage::secrets
