#include "advise/llm/shown_parts.h"

#include <algorithm>

#include "base/secrets/names.h"
#include "base/text.h"
#include "support/jobfiles/settings.h"

namespace iosage::advise {
namespace {

/// The string of Python or C with which `text` starts, with its quotes.
std::string_view first_string(std::string_view text) {
    const bool is_long = text.starts_with(R"(""")") || text.starts_with("'''");
    const std::string_view quote = text.substr(0, is_long ? 3 : 1);
    std::size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote) && (is_long || text[end] != '\n')) {
        end += text[end] == '\\' ? 2U : 1U;
    }
    return text.substr(0, end + quote.size());
}

using jobfiles::Syntax;
constexpr std::size_t none = std::string_view::npos;

/// What opens and closes a comment.
using Comments = std::vector<std::pair<std::string_view, std::string_view>>;

Comments c_comments() {
    return {{"//", "\n"}, {"/*", "*/"}};
}

Comments comments_of(Syntax syntax) {
    switch (syntax) {
    case Syntax::namelist:
        return {{"!", "\n"}};
    case Syntax::openfoam:
    case Syntax::json:
        return c_comments();
    case Syntax::xml:
        return {{"<!--", "-->"}};
    case Syntax::key_value:
        return {{"#", "\n"}, {";", "\n"}};
    default:
        return {{"#", "\n"}};
    }
}

/// Empty for what is no source code, such as csh and make, whose bare words may be anything.
Comments comments_of_source(std::string_view path) {
    const std::string extension = lower_case(path.substr(path.rfind('.') + 1));
    if (is_among(extension, "c cc cpp cxx cu h hpp")) {
        return c_comments();
    }
    if (is_among(extension, "py jl")) {
        return extension == "jl" ? Comments{{"#=", "=#"}, {"#", "\n"}} : Comments{{"#", "\n"}};
    }
    if (is_among(extension, "f f77 for usr")) {
        return {{"!", "\n"}, {"\nc", "\n"}, {"\nC", "\n"}, {"\n*", "\n"}};
    }
    return is_among(extension, "f90 f95 f03 f08") ? Comments{{"!", "\n"}} : Comments();
}

/// The length of the comment with which `text` starts, or 0.
std::size_t comment_length(std::string_view text, const Comments& comments) {
    for (const auto& [start, end] : comments) {
        if (text.starts_with(start)) {
            const std::size_t found = text.find(end, start.size());
            return found == none ? text.size() : found + (end == "\n" ? 0 : end.size());
        }
    }
    return 0;
}

/// A name or a number, or else one sign.
std::string_view first_token(std::string_view text) {
    const auto* const end = std::ranges::find_if_not(text, [](char c) { return is_word_byte(c) || c == '_'; });
    return {text.begin(), std::max(end, text.begin() + 1)};
}

/// The code, without its comments and without the strings that do not bear on I/O.
ShownParts shown_parts_of_source(std::string_view text, const Comments& comments, IoWords words) {
    ShownParts parts(text);
    for (std::string_view rest = text; !rest.empty();) {
        std::size_t length = comment_length(rest, comments);
        if (length == 0 && is_quote(rest[0])) {
            const std::string_view string = first_string(rest);
            parts.show(words.cover(string) ? string : "");
            length = string.size();
        } else if (length == 0) {
            const std::string_view token = first_token(rest);
            if (is_digit(token[0]) ? is_plain_number(token) : !secrets::looks_random(token)) {
                parts.show(token);
                // Format strings name variables.
                words.add(is_digit(token[0]) ? "" : token);
            }
            length = token.size();
        }
        rest.remove_prefix(length);
    }
    return parts;
}

bool is_plain_name(std::string_view name) {
    constexpr std::size_t longest = 40;
    return name.size() <= longest && std::ranges::count_if(name, is_digit) <= 2;
}

/// A line that has nothing left but signs between hidden parts says nothing.
void hide_empty_lines(ShownParts& parts) {
    const std::string_view text = parts.text();
    for (const std::string_view line : split(text, '\n')) {
        bool shows_word = false;
        bool hides_word = false;
        for (const char& c : line) {
            bool& flag = parts.is_shown(static_cast<std::size_t>(&c - text.data())) ? shows_word : hides_word;
            flag = flag || is_word_byte(c);
        }
        const auto count = [&](char sign) { return std::ranges::count(line, sign); };
        if (hides_word && !shows_word && count('{') == count('}') && count('[') == count(']')) {
            parts.hide(line);
        }
    }
}

/// The settings whose key has a word of I/O, with their groups. Their values must be known too.
ShownParts shown_parts_of_settings(const jobfiles::JobFile& file, const IoWords& words) {
    const std::string_view text = file.text;
    ShownParts parts(text);
    IoWords names = words;
    std::vector<bool> is_value(text.size());
    for (const jobfiles::Setting& setting : jobfiles::read_settings(file)) {
        const auto key = std::find_if(setting.key.rbegin(), setting.key.rend(),
                                      [](const std::string& name) { return !parse_unsigned(name); });
        const std::string_view value = text.substr(setting.begin, setting.end - setting.begin);
        std::fill_n(is_value.begin() + static_cast<std::ptrdiff_t>(setting.begin), value.size(), true);
        if (key != setting.key.rend() && words.occur_in(*key)) {
            for (const std::string& name : setting.key) {
                names.add(is_plain_name(name) ? name : "");
            }
            parts.show(words.cover(value) ? value : "");
        }
    }
    const Comments comments = comments_of(file.syntax);
    for (std::size_t at = 0; at < text.size();) {
        std::size_t length = is_value[at] ? 1 : comment_length(text.substr(at), comments);
        if (length == 0) {
            const std::string_view token = first_token(text.substr(at));
            const bool is_sign = !is_word_byte(token[0]) && token.size() == 1;
            parts.show(is_sign || (names.cover(token) && names.occur_in(token)) ? token : "");
            length = token.size();
        }
        at += length;
    }
    hide_empty_lines(parts);
    return parts;
}

} // namespace

ShownParts shown_parts(const jobfiles::JobFile& file, const IoWords& words) {
    if (file.syntax == Syntax::plain) {
        const Comments comments = comments_of_source(file.path);
        return comments.empty() ? shown_parts_of_script(file, words)
                                : shown_parts_of_source(file.text, comments, words);
    }
    const bool is_script = file.syntax == Syntax::shell || file.syntax == Syntax::lammps;
    return is_script ? shown_parts_of_script(file, words) : shown_parts_of_settings(file, words);
}

} // namespace iosage::advise
