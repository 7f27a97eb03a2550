#include "base/text.h"
#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

/// Passes over comments, trailing commas and a template's $NAME, where a library would stop. check_syntax leaves the
/// verdict on those to a strict parser.
class JsonScanner {
public:
    explicit JsonScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        skip_gap();
        scan_value(outline_.root());
        outline_.root().value.reset();
        skip_gap();
        if (!in_.done()) {
            outline_.give_up(in_.at(), "text follows the end of the document");
        }
        return std::move(outline_);
    }

private:
    void skip_gap() {
        for (in_.skip_blanks_and_comments("//"); in_.take("/*"); in_.skip_blanks_and_comments("//")) {
            in_.skip_past("*/");
        }
    }

    std::optional<std::string> take_string() {
        const std::size_t begin = in_.at();
        if (in_.peek() != '"' || !in_.skip_quoted(true)) {
            outline_.give_up(begin, "expected text in double quotes");
            return std::nullopt;
        }
        return decode_escapes(without_quotes(in_.since(begin)));
    }

    void scan_value(Entry& entry) {
        const std::size_t begin = in_.at();
        if (is_one_of(in_.peek(), "{[")) {
            scan_group(entry);
        } else {
            if (in_.peek() == '"') {
                entry.value = take_string();
            } else if (in_.take_until(" \t\r\n,]}/").empty()) {
                outline_.give_up(begin, "expected a value");
            } else {
                entry.value = in_.since(begin);
                if (!is_bare_literal(in_.since(begin)) && in_.since(begin) != "null") {
                    outline_.note_fault(begin, "expected a number, true, false, null, or text in double quotes");
                }
            }
            entry.content = {begin, in_.at()};
        }
        entry.whole.end = in_.at();
    }

    void scan_group(Entry& group) {
        const std::string close = enter_brackets(in_, group);
        for (skip_gap(); !in_.sees(close) && !outline_.gave_up(); skip_gap()) {
            scan_member(group);
            skip_gap();
            if (!in_.take(",") && !in_.sees(close)) {
                outline_.give_up(in_.at(), "expected a comma or " + close);
            }
        }
        group.content.end = in_.at();
        in_.advance();
    }

    void scan_member(Entry& group) {
        const std::size_t begin = in_.at();
        const bool has_key = group.shape == Entry::Shape::table;
        const std::string name = has_key ? take_string().value_or("") : "";
        Entry& member = outline_.add(group, name, {begin, in_.at()});
        skip_gap();
        if (has_key && !in_.take(":")) {
            outline_.give_up(in_.at(), "expected a colon");
        }
        skip_gap();
        if (!outline_.gave_up()) {
            scan_value(member);
        }
    }

    Cursor in_;
    Outline outline_;
};

Outline read_json(const JobFile& file) {
    return JsonScanner(file.text).scan();
}

/// Whether the group has numbers or truth values, and all are in quotes, as in h5bench's files.
bool quotes_its_literals(std::string_view text, const Entry& group) {
    bool has_literal = false;
    for (const Entry* member : group.members) {
        if (member->value && is_bare_literal(*member->value)) {
            has_literal = true;
            if (!is_quoted(member->content.in(text))) {
                return false;
            }
        }
    }
    return has_literal;
}

std::string json_literal(std::string_view text, const Entry& group, std::string_view value, std::string_view old) {
    const std::optional<std::string> bare = bare_form(value, old);
    return bare && !quotes_its_literals(text, group) ? *bare : quote_with_escapes(value);
}

Edits assign_json(const JobFile& file, const Entry& entry, std::string_view value) {
    return replace_content(entry, json_literal(file.text, *entry.parent, value, entry.content.in(file.text)));
}

std::string member(Names names, const std::string& written) {
    return quote_with_escapes(names[0]) + ": " +
           (names.size() == 1 ? written : "{" + member(names.subspan(1), written) + "}");
}

Edits insert_json(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    if (group.shape != Entry::Shape::table || group.form != Entry::Form::bracketed) {
        return {};
    }
    return insert_in_brackets(file.text, group, member(names, json_literal(file.text, group, value, "")));
}

} // namespace

const Format json_format{read_json, assign_json, insert_json, remove_from_brackets};

} // namespace iosage::jobfiles
