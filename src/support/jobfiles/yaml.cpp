#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"
#include "support/jobfiles/yaml_scanner.h"

namespace iosage::jobfiles {
namespace {

/// Whether the text needs no quotes to be read as text. Python's YAML also reads "on" and "no" as truth values.
bool is_plain_text(std::string_view text) {
    const auto is_harmless = [](char c) { return is_name_character(c) || is_one_of(c, "./-+"); };
    return !text.empty() && !is_digit(text[0]) && !is_one_of(text[0], "-+") && !number_of(text) && !truth_of(text) &&
           lower_case(text) != "null" && (text[0] != '.' || contains(text, "/")) &&
           std::all_of(text.begin(), text.end(), is_harmless);
}

std::string yaml_literal(std::string_view value, std::string_view old) {
    const bool is_python_truth = value == "True" || value == "False";
    if (!is_quoted(old) && (is_plain_text(value) || is_python_truth)) {
        return std::string(value);
    }
    if (const std::optional<std::string> bare = bare_form(value, old)) {
        return *bare;
    }
    const bool fits_single_quotes = old.starts_with('\'') && !has_control_character(value);
    return fits_single_quotes ? quote_by_doubling(value, '\'') : quote_with_escapes(value);
}

std::string key(const std::string& name) {
    return (is_plain_text(name) ? name : quote_with_escapes(name)) + ":";
}

Edits assign_yaml(const JobFile& file, const Entry& entry, std::string_view value) {
    return replace_content(entry,
                           (entry.content.empty() ? " " : "") + yaml_literal(value, entry.content.in(file.text)));
}

std::string bracketed_member(Names names, std::string_view value) {
    return key(names[0]) + " " +
           (names.size() == 1 ? yaml_literal(value, "") : "{" + bracketed_member(names.subspan(1), value) + "}");
}

std::string nested_lines(Names names, std::string_view value, const std::string& indent, const std::string& step) {
    return indent + key(names[0]) +
           (names.size() == 1 ? " " + yaml_literal(value, "")
                              : "\n" + nested_lines(names.subspan(1), value, indent + step, step));
}

/// As wide as what precedes the entry, which may be the dash of a list.
std::string indent_of(std::string_view text, const Entry& entry) {
    std::string indent(entry.whole.begin - line_start(text, entry.whole.begin), ' ');
    return indent;
}

Edits insert_yaml(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    const bool is_null = group.members.empty() && group.content.empty() && group.form == Entry::Form::block;
    if (group.shape != Entry::Shape::table && !is_null) {
        return {};
    }
    if (group.form == Entry::Form::bracketed) {
        return insert_in_brackets(text, group, bracketed_member(names, value));
    }
    const std::string step = indentation_step(text, group, "  ");
    if (group.depth == 0 && group.members.empty()) {
        return {insert_lines(text, text.size(), nested_lines(names, value, "", step))};
    }
    const std::string indent = is_null ? indent_of(text, group) + step : indent_of(text, *group.members.back());
    return {insert_lines(text, next_line(text, group.whole.end), nested_lines(names, value, indent, step))};
}

Edits remove_yaml(const JobFile& file, const Entry& entry) {
    const Entry& group = *entry.parent;
    if (group.form == Entry::Form::bracketed) {
        return remove_from_brackets(file, entry);
    }
    if (group.members.size() == 1) {
        // A group without members would read as null.
        return {{entry.whole.begin, entry.whole.end, group.shape == Entry::Shape::list ? "  []" : "{}"}};
    }
    return remove_entry(file, entry);
}

} // namespace

const Format yaml_format{scan_yaml, assign_yaml, insert_yaml, remove_yaml};

} // namespace iosage::jobfiles
