#include <map>

#include "base/text.h"
#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

constexpr bool is_key_character(char c) {
    return is_name_character(c) || c == '-';
}

/// Finds the places of things; check_syntax leaves the finer rules to toml++. That gives nothing at all for a file
/// with one fault, such as a template's `threads = $N`, whose other settings can be edited.
class TomlScanner {
public:
    explicit TomlScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        Entry* section = &outline_.root();
        for (in_.skip_blanks_and_comments("#"); !in_.done() && !outline_.gave_up(); in_.skip_blanks_and_comments("#")) {
            if (in_.peek() == '[') {
                section = &scan_header();
            } else {
                scan_assignment(*section);
                section->content.end = in_.at();
            }
            in_.skip_spaces();
            if (!in_.at_line_end() && in_.peek() != '#') {
                outline_.give_up(in_.at(), "expected the end of the line");
            }
        }
        return std::move(outline_);
    }

private:
    std::string take_string() {
        const std::size_t begin = in_.at();
        const char quote = in_.peek();
        const std::string fence(in_.peek(1) == quote && in_.peek(2) == quote ? 3 : 1, quote);
        in_.advance(fence.size());
        if (fence.size() > 1 && !in_.take("\n")) {
            in_.take("\r\n");
        }
        const std::size_t content = in_.at();
        // Quotes just before a closing fence belong to the text.
        while (!in_.done() && (!in_.sees(fence) || (fence.size() > 1 && in_.peek(3) == quote))) {
            in_.advance(quote == '"' && in_.peek() == '\\' ? 2 : 1);
        }
        const std::string_view written = in_.since(content);
        if (!in_.take(fence)) {
            outline_.give_up(begin, "a quote is not closed");
        }
        return quote == '"' ? decode_escapes(written) : std::string(written);
    }

    std::string take_name() {
        in_.skip_spaces();
        if (!is_quote(in_.peek()) && !is_key_character(in_.peek())) {
            outline_.give_up(in_.at(), "expected a key");
        }
        std::string name = is_quote(in_.peek()) ? take_string() : std::string(in_.take_while(is_key_character));
        name_end_ = in_.at();
        in_.skip_spaces();
        return name;
    }

    Entry& group_named(Entry& parent, const std::string& name, Entry::Form form, Entry::Shape shape) {
        Entry*& group = groups_[{parent.number, name}];
        if (group == nullptr) {
            group = &outline_.add(parent, name, {name_end_, name_end_}, shape);
            group->form = form;
        }
        return *group;
    }

    /// Follows a dotted key to the table that holds its last name.
    Entry& descend(Entry& start, Entry::Form form, std::string& name) {
        Entry* group = &start;
        for (name = take_name(); !outline_.gave_up() && in_.take("."); name = take_name()) {
            group = &group_named(*group, name, form, Entry::Shape::table);
            group = group->shape == Entry::Shape::list && !group->members.empty() ? group->members.back() : group;
        }
        return *group;
    }

    Entry& scan_header() {
        const std::size_t begin = in_.at();
        const bool is_item = in_.sees("[[");
        in_.advance(is_item ? 2 : 1);
        std::string name;
        Entry& parent = descend(outline_.root(), Entry::Form::implied, name);
        Entry* table =
            &group_named(parent, name, Entry::Form::block, is_item ? Entry::Shape::list : Entry::Shape::table);
        if (!in_.take(is_item ? "]]" : "]")) {
            outline_.give_up(begin, "the table's name does not end with ]");
        }
        if (is_item) {
            table = &outline_.add(*table, "", {begin, in_.at()}, Entry::Shape::table);
        }
        table->form = Entry::Form::block;
        table->whole = {begin, in_.at()};
        table->content = {in_.at(), in_.at()};
        return *table;
    }

    void scan_assignment(Entry& table) {
        const std::size_t begin = in_.at();
        std::string name;
        Entry& parent = descend(table, Entry::Form::dotted, name);
        Entry& entry = outline_.add(parent, name, {begin, name_end_});
        if (!in_.take("=")) {
            outline_.give_up(begin, "a key is not followed by =");
        }
        in_.skip_spaces();
        scan_value(entry);
        for (Entry* group = &parent; group != &table; group = group->parent) {
            group->whole = entry.whole;
        }
    }

    void scan_value(Entry& entry) {
        const std::size_t begin = in_.at();
        if (outline_.gave_up()) {
            return;
        }
        if (is_one_of(in_.peek(), "{[")) {
            scan_brackets(entry);
            entry.whole.end = in_.at();
            return;
        }
        if (is_quote(in_.peek())) {
            entry.value = take_string();
        } else if (const std::string_view written = trim(in_.take_until(",]}#\r\n")); written.empty()) {
            outline_.give_up(begin, "expected a value");
        } else {
            entry.value = written;
            in_.move_to(begin + written.size());
        }
        entry.content = {begin, in_.at()};
        entry.whole.end = in_.at();
    }

    void scan_brackets(Entry& group) {
        const std::string close = enter_brackets(in_, group);
        const bool is_table = group.shape == Entry::Shape::table;
        for (in_.skip_blanks_and_comments("#"); !in_.sees(close) && !outline_.gave_up();
             in_.skip_blanks_and_comments("#")) {
            if (is_table) {
                scan_assignment(group);
            } else {
                scan_value(outline_.add(group, "", {in_.at(), in_.at()}));
            }
            in_.skip_blanks_and_comments("#");
            if (!in_.take(",") && !in_.sees(close)) {
                outline_.give_up(in_.at(), "expected a comma or " + close);
            }
        }
        group.content.end = in_.at();
        in_.advance();
    }

    Cursor in_;
    Outline outline_;
    std::map<std::pair<std::size_t, std::string>, Entry*> groups_;
    std::size_t name_end_ = 0;
};

Outline read_toml(const JobFile& file) {
    return TomlScanner(file.text).scan();
}

std::string toml_literal(std::string_view value, std::string_view old) {
    if (const std::optional<std::string> bare = bare_form(value, old)) {
        return *bare;
    }
    const bool fits_single_quotes = old.starts_with('\'') && !contains(value, "'") && !has_control_character(value);
    return fits_single_quotes ? quote_by_doubling(value, '\'') : quote_with_escapes(value);
}

Edits assign_toml(const JobFile& file, const Entry& entry, std::string_view value) {
    return replace_content(entry, toml_literal(value, entry.content.in(file.text)));
}

/// The dotted key of `names` below `group`, as seen from the table `from`.
std::string dotted_key(const Entry& from, const Entry& group, Names names) {
    std::vector<std::string> parts(names.begin(), names.end());
    for (const Entry* step = &group; step != &from && step->parent != nullptr; step = step->parent) {
        parts.insert(parts.begin(), step->name);
    }
    for (std::string& part : parts) {
        if (part.empty() || !std::ranges::all_of(part, is_key_character)) {
            part = quote_with_escapes(part);
        }
    }
    return join(parts, ".");
}

/// The table in whose lines or brackets the group's members stand.
const Entry& home_of(const Entry& group) {
    const Entry* home = &group;
    while (home->form == Entry::Form::dotted) {
        home = home->parent;
    }
    return *home;
}

Edits insert_toml(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    if (group.shape != Entry::Shape::table) {
        return {};
    }
    const Entry& home = home_of(group);
    const std::string key = dotted_key(home, group, names);
    if (home.form == Entry::Form::bracketed) {
        return insert_in_brackets(text, home, key + " = " + toml_literal(value, ""));
    }
    const Entry* model = layout_model(group);
    const auto line = [&](const std::string& written_key) {
        return (model == nullptr ? "" : indentation(text, model->whole.begin)) +
               key_like(text, model, written_key, " = ") + toml_literal(value, "");
    };
    const Entry* top = &group;
    while (top->parent != nullptr && top->shape != Entry::Shape::list) {
        top = top->parent;
    }
    // A header cannot name an item of a list, so dotted keys stand in for it there.
    if (top->parent == nullptr && &home == &group && (names.size() > 1 || group.form == Entry::Form::implied)) {
        const std::string header = "[" + dotted_key(*top, group, names.first(names.size() - 1)) + "]\n";
        return {
            insert_lines(text, text.size(), gap_at_end(text) + header + line(dotted_key(group, group, names.last(1))))};
    }
    const std::size_t end = &home == &group ? group.content.end : group.whole.end;
    if (end == 0) {
        const std::size_t first = group.members.empty() ? text.size() : line_start(text, group.members[0]->whole.begin);
        return {insert_lines(text, first, line(key))};
    }
    return {insert_lines(text, next_line(text, end), line(key))};
}

Edits remove_toml(const JobFile& file, const Entry& entry) {
    const bool is_in_brackets = home_of(*entry.parent).form == Entry::Form::bracketed;
    return is_in_brackets ? remove_from_brackets(file, entry) : remove_entry(file, entry);
}

} // namespace

const Format toml_format{read_toml, assign_toml, insert_toml, remove_toml};

} // namespace iosage::jobfiles
