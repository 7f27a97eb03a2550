#include "support/jobfiles/bindings.h"

#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

/// A few lines of A=$A$A would otherwise fill the memory.
constexpr std::size_t literal_bytes = 4096;

/// The quote that is open after a character, given the one that was open before it.
char quote_after(char c, char open) {
    if (open == '\0') {
        return is_quote(c) ? c : '\0';
    }
    return c == open ? '\0' : open;
}

/// Whether an assignment can follow the start of a word. In "A=B=1", only the first can.
bool starts_item(std::string_view before) {
    if (is_quote(before.back())) {
        before.remove_suffix(1);
    }
    const bool is_option = before.starts_with('-') || before.starts_with("\"-") || before.starts_with("'-");
    return before.empty() || before.ends_with(',') || (is_option && before.find('=') == before.size() - 1);
}

} // namespace

Binding binding_in(std::string_view text, const Word& word, std::string_view name, Binding::Origin origin) {
    Binding binding{.origin = origin, .exported = true, .is_certain = true, .is_export_certain = true, .word = word};
    const bool is_list = origin == Binding::Origin::list || origin == Binding::Origin::directive;
    const std::string start = std::string(name) + "=";
    std::size_t at = word.begin;
    for (; at < word.end; ++at) {
        if (slice(text, at, word.end).starts_with(start) &&
            (at == word.begin || starts_item(slice(text, word.begin, at)))) {
            break;
        }
        binding.open_quote = quote_after(text[at], binding.open_quote);
    }
    if (at == word.end) {
        // NAME+=value, or NAME[1]=value: only a part of the value is spelt out.
        binding.value = word.text.substr(word.text.find('=') + 1);
        binding.value_begin = binding.value_end = word.end;
        binding.is_certain = false;
        return binding;
    }
    binding.value_begin = at += start.size();
    for (char quote = binding.open_quote; at < word.end; ++at) {
        const bool closes_word = binding.open_quote != '\0' && text[at] == quote && at + 1 == word.end;
        if (closes_word || (is_list && text[at] == ',' && quote == binding.open_quote)) {
            break;
        }
        quote = quote_after(text[at], quote);
    }
    binding.value_end = at;
    binding.value = is_list ? std::string(without_quotes(slice(text, binding.value_begin, at)))
                            : word.text.substr(std::min(word.text.find(start) + start.size(), word.text.size()));
    return binding;
}

std::optional<std::string> literal_of(std::string_view text, const Binding& binding, const Bindings& others) {
    // No shell reads a directive, so nothing in it expands.
    if (binding.origin == Binding::Origin::directive && binding.is_certain) {
        return binding.value;
    }
    const std::string_view written = slice(text, binding.value_begin, binding.value_end);
    if (!binding.is_certain || (binding.open_quote == '\0' && (written.starts_with('~') || written.starts_with('(')))) {
        return std::nullopt;
    }
    bool expands = false;
    bool has_quoted_sign = false;
    char quote = binding.open_quote;
    for (std::size_t at = 0; at < written.size(); ++at) {
        const bool is_escaped = written[at] == '\\' && quote != '\'' && at + 1 < written.size();
        at += is_escaped ? 1 : 0;
        if (is_one_of(written[at], "$`")) {
            (is_escaped || quote == '\'' ? has_quoted_sign : expands) = true;
        }
        quote = is_escaped ? quote : quote_after(written[at], quote);
    }
    if (!expands) {
        return binding.value;
    }
    // Without its quotes, the value no longer tells which of its dollar signs expand.
    return has_quoted_sign ? std::nullopt : substitute(others, binding.value, false);
}

std::optional<std::string> substitute(const Bindings& bindings, std::string_view text, bool keeps_unknown) {
    Cursor in(text);
    in.move_to(0);
    std::string result(in.take_until("$`"));
    while (!in.done()) {
        const std::size_t begin = in.at();
        const bool has_braces = in.sees("${");
        const bool is_variable = in.peek() == '$' && in.peek(1) != '$';
        in.advance(has_braces || in.sees("$$") ? 2 : 1);
        const auto found = is_variable ? bindings.find(in.take_while(is_name_character)) : bindings.end();
        const std::optional<std::string> none;
        const std::optional<std::string>& literal = found == bindings.end() ? none : found->second.literal;
        if (literal && result.size() + literal->size() <= literal_bytes && (!has_braces || in.take("}"))) {
            result += *literal;
        } else if (keeps_unknown) {
            result += in.since(begin);
        } else {
            return std::nullopt;
        }
        result += in.take_until("$`");
    }
    return result;
}

} // namespace iosage::jobfiles
