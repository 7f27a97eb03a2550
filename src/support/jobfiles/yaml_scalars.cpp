#include "support/jobfiles/yaml_scalars.h"

#include "support/jobfiles/values.h"

namespace iosage::jobfiles {

bool at_yaml_indicator(const Cursor& in, std::string_view sign) {
    return in.sees(sign) && (in.at() + sign.size() == in.text().size() || is_blank(in.peek(sign.size())));
}

std::optional<std::string> take_quoted_scalar(Cursor& in) {
    const std::size_t begin = in.at();
    const bool has_escapes = in.peek() == '"';
    do {
        if (!in.skip_quoted(has_escapes)) {
            return std::nullopt;
        }
    } while (!has_escapes && in.peek() == '\'');
    return has_escapes ? decode_escapes(without_quotes(in.since(begin))) : unquote_doubled(in.since(begin));
}

std::string_view take_plain_scalar(Cursor& in, bool is_in_brackets) {
    const std::size_t begin = in.at();
    std::size_t end = begin;
    for (; !in.at_line_end() && !at_yaml_indicator(in, ":"); in.advance()) {
        const bool starts_comment = in.peek() == '#' && (in.at() == begin || in.at() != end);
        const bool ends_member =
            is_in_brackets && (is_one_of(in.peek(), ",[]{}") || (in.peek() == ':' && is_one_of(in.peek(1), ",[]{}")));
        if (starts_comment || ends_member) {
            break;
        }
        end = is_blank(in.peek()) ? end : in.at() + 1;
    }
    in.move_to(end);
    return in.since(begin);
}

std::string take_block_scalar(Cursor& in, std::size_t least_indent) {
    const char separator = in.peek() == '|' ? '\n' : ' ';
    std::size_t end = line_end(in.text(), in.at());
    std::string value;
    for (in.skip_line(); !in.done(); in.skip_line()) {
        const std::size_t indent = in.take_while(is_space).size();
        if (in.at_line_end()) {
            continue;
        }
        if (indent < least_indent) {
            break;
        }
        end = line_end(in.text(), in.at());
        value.append(value.empty() ? 0 : 1, separator).append(slice(in.text(), in.at(), end));
    }
    in.move_to(end);
    return value;
}

} // namespace iosage::jobfiles
