#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

class NamelistScanner {
public:
    explicit NamelistScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        // Fortran skips any text between groups.
        for (in_.skip_blanks(); !in_.done() && !outline_.gave_up(); in_.skip_blanks()) {
            if (is_one_of(in_.peek(), "&$") && is_letter(in_.peek(1))) {
                scan_group();
            } else {
                in_.skip_line();
            }
        }
        return std::move(outline_);
    }

private:
    void scan_group() {
        const std::size_t begin = in_.at();
        in_.advance();
        const std::string_view name = in_.take_while(is_name_character);
        if (lower_case(name) == "end") {
            return;
        }
        Entry& group = outline_.add(outline_.root(), name, {begin, in_.at()}, Entry::Shape::table);
        for (skip_gap(); !in_.done() && !is_one_of(in_.peek(), "/&$") && !outline_.gave_up(); skip_gap()) {
            scan_token(group);
        }
        group.content.end = in_.at();
        for (Entry* entry : group.members) {
            const std::string_view written = entry->content.in(in_.text());
            entry->value = entry->items.size() == 1 ? unquote_doubled(written) : std::string(written);
        }
        if (!take_terminator()) {
            outline_.note_fault(begin, "the group &" + group.name + " does not end with /");
            group.is_locked = true;
        }
        group.whole.end = in_.at();
    }

    bool take_terminator() {
        const std::size_t begin = in_.at();
        if (in_.take("/")) {
            // An unquoted path ends the group at its first slash.
            if (is_name_character(in_.peek())) {
                outline_.note_fault(begin, "a slash ends the group here; text with slashes needs quotes");
            }
            return true;
        }
        if (in_.take("&") || in_.take("$")) {
            const std::string name = lower_case(in_.take_while(is_name_character));
            if (name.empty() || name == "end") {
                return true;
            }
        }
        in_.move_to(begin);
        return false;
    }

    void skip_gap() {
        // Fortran has no # comments, but preprocessed namelists do.
        for (in_.skip_blanks_and_comments("!"); in_.peek() == '#'; in_.skip_blanks_and_comments("!")) {
            in_.skip_line();
        }
    }

    void scan_token(Entry& group) {
        const std::size_t begin = in_.at();
        Entry* entry = group.members.empty() ? nullptr : group.members.back();
        if (in_.take(",")) {
            if (entry != nullptr && trim(slice(in_.text(), last_token_end_, begin)).empty()) {
                entry->whole.end = in_.at();
            }
            last_token_end_ = in_.at();
            ++commas_;
            return;
        }
        const Range item = take_item();
        in_.skip_blanks();
        if (in_.take("=")) {
            start_entry(group, {begin, item.end});
        } else if (entry == nullptr) {
            outline_.note_fault(begin, "a value has no key");
        } else {
            entry->content = {entry->items.empty() ? begin : entry->content.begin, item.end};
            entry->whole.end = last_token_end_ = item.end;
            entry->has_plain_items =
                entry->has_plain_items && item.begin == begin && commas_ <= (entry->items.empty() ? 0U : 1U);
            commas_ = 0;
            entry->items.push_back(item);
            check_item(item);
        }
    }

    /// A word at the start of a line is a key that has lost its "=".
    void check_item(Range item) {
        const std::string_view written = item.in(in_.text());
        if (!written.empty() && is_letter(written[0]) && !truth_of(written) &&
            is_first_on_line(in_.text(), item.begin)) {
            outline_.note_fault(item.begin, "a key is not followed by =");
        }
    }

    void start_entry(Entry& group, Range key) {
        if (key.empty() || !is_letter(in_.text()[key.begin])) {
            outline_.note_fault(key.begin, "= does not follow a key");
        }
        std::string name(key.in(in_.text()));
        std::erase_if(name, is_blank);
        Entry& entry = outline_.add(group, name, key);
        entry.whole.end = last_token_end_ = in_.at();
        commas_ = 0;
        in_.skip_spaces();
        entry.content = {in_.at(), in_.at()};
    }

    /// A key or a value. The result leaves out a repeat count such as "3*".
    Range take_item() {
        std::size_t begin = in_.at();
        if (!in_.take_while(is_digit).empty() && in_.take("*")) {
            begin = in_.at();
        }
        while (!in_.done() && !is_one_of(in_.peek(), " \t\r\n,/!=") &&
               (in_.at() == begin || !is_one_of(in_.peek(), "&$"))) {
            const std::size_t open = in_.at();
            if (is_quote(in_.peek())) {
                if (!in_.skip_quoted(false)) {
                    outline_.give_up(open, "a quote is not closed");
                }
            } else if (in_.take("(")) {
                in_.take_until(")=\n");
            } else {
                in_.advance();
            }
            skip_spaces_before_subscript(begin);
        }
        return {begin, in_.at()};
    }

    void skip_spaces_before_subscript(std::size_t item_begin) {
        const std::size_t end = in_.at();
        in_.skip_spaces();
        if (in_.peek() != '(' || !is_letter(in_.text()[item_begin])) {
            in_.move_to(end);
        }
    }

    Cursor in_;
    Outline outline_{NameRule::fortran};
    std::size_t last_token_end_ = 0;
    /// Since the last key or value.
    std::size_t commas_ = 0;
};

Outline read_namelist(const JobFile& file) {
    return NamelistScanner(file.text).scan();
}

bool is_constant(std::string_view text) {
    return is_quoted(text) || number_of(text) || (truth_of(text) && (text.size() == 1 || text.starts_with('.')));
}

bool is_list(std::string_view value) {
    const std::vector<std::string_view> items = split(value, ',');
    return items.size() > 1 &&
           std::ranges::all_of(items, [](std::string_view item) { return is_constant(trim(item)); });
}

std::string constant(std::string_view value, std::string_view old) {
    if (is_quoted(old) && !is_quoted(value)) {
        return quote_by_doubling(value, old.front());
    }
    if (is_constant(value) || is_list(value)) {
        return std::string(value);
    }
    // "on" and "no" may well be text, unless they replace a logical.
    if (const auto truth = truth_of(value); truth && (truth_of(old) || value.size() > 3)) {
        return *truth ? ".true." : ".false.";
    }
    return quote_by_doubling(value, '\'');
}

/// Fortran drops the line breaks within a text.
bool has_line_break(std::string_view value) {
    return value.find_first_of("\r\n") != std::string_view::npos;
}

Edits assign_list(const JobFile& file, const Entry& entry, std::string_view list) {
    // After "interval(2)", the list would start at the second place.
    if (entry.name.ends_with(')') && !contains(entry.name, ":")) {
        return {};
    }
    const std::vector<std::string_view> values = split(list, ',');
    if (values.size() != entry.items.size() || !entry.has_plain_items) {
        // A comma before the first value leaves out a place, and would shift the list.
        const bool skips_first =
            !entry.has_plain_items && contains(slice(file.text, entry.key_end, entry.content.begin), ",");
        return skips_first ? Edits() : replace_content(entry, std::string(list));
    }
    // One by one, the values keep their columns and the comments between them.
    Edits edits;
    for (std::size_t at = 0; at < values.size(); ++at) {
        edits.push_back({entry.items[at].begin, entry.items[at].end, std::string(trim(values[at]))});
    }
    return edits;
}

Edits assign_namelist(const JobFile& file, const Entry& entry, std::string_view value) {
    if (has_line_break(value)) {
        return {};
    }
    if (is_list(value)) {
        return assign_list(file, entry, value);
    }
    if (entry.items.empty()) {
        return replace_content(entry, constant(value, ""));
    }
    Edits edits;
    for (const Range& item : entry.items) {
        edits.push_back({item.begin, item.end, constant(value, item.in(file.text))});
    }
    return edits;
}

Edits insert_namelist(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    if (group.depth + names.size() != 2 || has_line_break(value)) {
        return {};
    }
    const Entry* model = layout_model(group);
    const bool has_comma = model == nullptr || text[model->whole.end - 1] == ',';
    const std::string assignment =
        key_like(text, model, names.back(), " = ") + constant(value, "") + (has_comma ? "," : "");
    const std::string line = (model == nullptr ? " " : indentation(text, model->whole.begin)) + assignment;
    if (group.depth == 0) {
        const std::string indent = group.members.empty() ? "" : indentation(text, group.members.back()->whole.begin);
        return {insert_lines(text, text.size(),
                             gap_at_end(text) + indent + "&" + names[0] + "\n" + line + "\n" + indent + "/")};
    }
    const std::size_t following =
        next_line(text, group.members.empty() ? group.key_end : group.members.back()->whole.end);
    const std::size_t terminator = group.content.end;
    if (following > terminator) {
        return {{terminator, terminator, (is_space(text[terminator - 1]) ? "" : " ") + assignment + " "}};
    }
    return {insert_lines(text, following, line)};
}

} // namespace

const Format namelist_format{read_namelist, assign_namelist, insert_namelist, remove_entry};

} // namespace iosage::jobfiles
