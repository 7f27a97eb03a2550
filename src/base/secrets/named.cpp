#include <algorithm>

#include "base/secrets/values.h"
#include "base/text.h"

namespace iosage::secrets {
namespace {

/// How far the surroundings of a name are read, which keeps the search linear on one long line.
constexpr std::size_t context_bytes = 120;

/// A telling name in its surroundings.
struct Mention {
    std::string_view before; ///< On the same line.
    std::string_view name;
    std::string_view after; ///< To the end of the text.
    Secrecy secrecy;

    [[nodiscard]] bool is_quoted() const { return after_any(after.substr(0, 2), "\\").find_first_of("\"'") == 0; }
    [[nodiscard]] bool starts_line() const { return after_any(before, " \t-#!").empty(); }
    [[nodiscard]] bool follows_any(std::string_view characters) const {
        return !before.empty() && characters.find(before.back()) != nowhere;
    }
    [[nodiscard]] bool follows_word(std::string_view words) const {
        const std::string_view rest = trim(before);
        return is_among(rest.substr(rest.find_last_of(" \t#;") + 1), words);
    }
};

/// Where a value starts, and what ends it.
struct Value {
    std::string_view text;
    std::string_view ends = word_ends;
};

bool is_name_part(char c) {
    return is_name_character(c) || c == '-' || c == '.';
}

std::string_view first_name(std::string_view text) {
    return {text.begin(), std::ranges::find_if_not(text, is_name_part)};
}

/// Removes `prefix` and the blanks after it, if `text` starts so.
bool skip(std::string_view& text, std::string_view prefix) {
    const bool is_there = text.starts_with(prefix);
    text = is_there ? after_blanks(text.substr(prefix.size())) : text;
    return is_there;
}

/// `key="NAME" value="X"`, `<name>NAME</name><value>X</value>`, and their like in YAML and JSON.
std::optional<Value> paired_value(const Mention& mention) {
    constexpr std::string_view between = " \t\r\n\"',</>";
    std::string_view rest = after_any(mention.after, between);
    if (skip(rest, "name>") || skip(rest, "key>")) {
        rest = after_any(rest, between);
    }
    if (first_name(rest) != "value") {
        return std::nullopt;
    }
    rest = after_any(rest.substr(first_name(rest).size()), "\"' ");
    if (skip(rest, ">")) {
        return Value{rest, "<"};
    }
    return skip(rest, "=") || skip(rest, ":") ? std::optional(Value{rest, line_ends}) : std::nullopt;
}

/// A value that no sign announces.
std::optional<Value> adjacent_value(const Mention& mention) {
    const bool is_flag = mention.name.starts_with('-');
    std::string_view rest = mention.after;
    if (mention.follows_any("<") && (rest.starts_with('>') || rest.starts_with(' '))) {
        const std::size_t end = rest.substr(0, context_bytes).find('>');
        const bool has_content = end != nowhere && contains(rest.substr(end, 8 * context_bytes), "</");
        return has_content ? std::optional(Value{after_any(rest.substr(end + 1), " \t\r\n"), "<"}) : std::nullopt;
    }
    if (mention.is_quoted()) {
        // As in ["--token", "X"] and setenv("TOKEN", "X", 1).
        const std::string_view call = mention.before.substr(0, mention.before.size() - 1);
        const bool takes_value =
            is_flag || call.ends_with("env(") || call.ends_with("get(") || call.ends_with("default(");
        rest = after_blanks(rest.substr(1));
        const bool has_string =
            skip(rest, ",") && !rest.empty() && is_quote(rest[0]) && !rest.substr(1).starts_with('-');
        return takes_value && has_string ? std::optional(Value{rest}) : std::nullopt;
    }
    rest = after_blanks(rest);
    const bool is_netrc = mention.name == "password" && !mention.starts_line() && contains(mention.before, "machine ");
    const bool is_argument =
        rest.size() < mention.after.size() && rest.substr(0, 1).find_first_of("-=|&<>#") == nowhere;
    return is_argument && (is_flag || is_netrc || mention.follows_word("setenv define")) ? std::optional(Value{rest})
                                                                                         : std::nullopt;
}

std::string_view ends_after_equals(const Mention& mention) {
    if (mention.follows_any("?&")) {
        return query_ends;
    }
    if (mention.follows_any(",=(") || trim(mention.before).ends_with(',')) {
        return item_ends;
    }
    // A shell's assignment may have a command after it, but in INI a value has the line to itself.
    const bool is_ini = mention.after.starts_with(' ') || mention.name == lower_case(mention.name);
    return is_ini && mention.starts_line() && !mention.name.starts_with('-') ? line_ends : word_ends;
}

std::optional<Value> value_after_colon(const Mention& mention, std::string_view rest) {
    if (mention.before.ends_with("${")) {
        return skip(rest, "-") ? std::optional(Value{rest, "}"}) : std::nullopt;
    }
    if (std::string_view typed = after_blanks(rest.substr(first_name(rest.substr(0, 16)).size()));
        typed.starts_with("= ") && skip(typed, "=")) {
        return Value{typed, item_ends};
    }
    if (mention.starts_line()) {
        return Value{rest, line_ends};
    }
    // The quote after a prompt such as "Password: " closes a string.
    if (!mention.is_quoted() && rest.size() > 1 && is_quote(rest[0]) && (is_blank(rest[1]) || rest[1] == ')')) {
        return std::nullopt;
    }
    // Elsewhere a plain word before a colon is prose, as in "the second pass: write".
    const bool is_data = mention.follows_any("\"'{") || trim(mention.before).ends_with(',') ||
                         mention.secrecy == Secrecy::password || mention.name.find_first_of("_-") != nowhere;
    return is_data ? std::optional(Value{rest, " \t\"',}"}) : std::nullopt;
}

std::optional<Value> assigned_value(const Mention& mention) {
    // Past the ends of `["NAME"]`, `NAME[32]` and `NAME(1)`.
    std::string_view rest = after_blanks(after_any(mention.after, "\\\"'[]()0123456789"));
    if (skip(rest, "==")) {
        return !rest.empty() && is_quote(rest[0]) ? std::optional(Value{rest}) : std::nullopt;
    }
    for (const std::string_view sign : {"=>", ":=", "?=", "+=", "="}) {
        // In a shell, `NAME= command` sets nothing.
        if (rest.starts_with(sign) && !(mention.after.starts_with("= ") && ends_after_equals(mention) == word_ends)) {
            return Value{after_blanks(rest.substr(sign.size())),
                         mention.before.ends_with("${") ? "}" : ends_after_equals(mention)};
        }
    }
    return !rest.starts_with("::") && skip(rest, ":") ? value_after_colon(mention, rest) : std::nullopt;
}

/// The lines of a YAML block, which are indented further than its name.
std::size_t take_block(std::string_view text, std::size_t name_column, Secrets& found) {
    std::size_t end = std::min(text.find('\n'), text.size());
    const std::size_t start = end;
    while (end < text.size()) {
        const std::string_view line = text.substr(end + 1, text.find('\n', end + 1) - end - 1);
        if (!trim(line).empty() && line.find_first_not_of(' ') <= name_column) {
            break;
        }
        end += line.size() + 1;
    }
    if (const std::string_view block = trim(text.substr(start, end - start)); is_secret_value(block, Secrecy::likely)) {
        found.push_back(block);
    }
    return end;
}

/// Returns the text in which the search goes on.
std::string_view take_mention(const Mention& mention, Secrets& found) {
    std::optional<Value> value = paired_value(mention);
    value = value ? value : adjacent_value(mention);
    value = value ? value : assigned_value(mention);
    if (!value) {
        return mention.after;
    }
    std::string_view text = value->text;
    const std::string_view head = text.substr(0, 4);
    if (is_among(trim(head.substr(0, head.find('\n'))), "| |- |+ > >- >+")) {
        return mention.secrecy == Secrecy::doubtful ? text
                                                    : text.substr(take_block(text, mention.before.size(), found));
    }
    // The scheme of an Authorization header is no secret.
    const std::string_view unquoted = after_any(text.substr(0, 16), "f\"'");
    if (const std::string_view scheme = first_name(unquoted);
        is_among(lower_case(scheme), "bearer basic token") && unquoted.substr(scheme.size()).starts_with(' ')) {
        text = after_blanks(text.substr(static_cast<std::size_t>(scheme.end() - text.begin())));
        value->ends = word_ends;
    }
    const std::size_t taken = take_value(text, mention.secrecy, value->ends, found);
    return taken > 0 ? text.substr(taken) : mention.after;
}

} // namespace

void find_named_secrets(std::string_view text, Secrets& found) {
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view name = first_name(rest);
        const std::size_t at = text.size() - rest.size();
        rest.remove_prefix(std::max<std::size_t>(name.size(), 1));
        const Secrecy secrecy = name.size() < 3 || name.size() > context_bytes ? Secrecy::none : secrecy_of(name);
        if (secrecy == Secrecy::none) {
            continue;
        }
        std::string_view before = text.substr(0, at).substr(at - std::min(at, context_bytes));
        before.remove_prefix(before.find_last_of("\r\n") + 1);
        // `$PWD:/work` uses a variable.
        if (!before.ends_with('$') || rest.starts_with(" =")) {
            // In a URL, a signature is as good as a password.
            const bool is_signed = (before.ends_with('?') || before.ends_with('&')) && rest.starts_with('=') &&
                                   contains(lower_case(name), "sig");
            rest = take_mention({before, name, rest, is_signed ? Secrecy::likely : secrecy}, found);
        }
    }
}

} // namespace iosage::secrets
