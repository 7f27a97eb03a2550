#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

enum class Dialect { gromacs, amrex, ini };

Dialect dialect_of(const JobFile& file) {
    const std::string name = lower_case(base_name(file.path));
    if (contains(name, ".mdp")) {
        return Dialect::gromacs;
    }
    bool looks_like_gromacs = false;
    for (const std::string_view whole : lines_of(std::string_view(file.text).substr(content_start(file.text)))) {
        const std::string_view line = trim(whole);
        if (line.starts_with('[') && line.size() > 1 && !is_digit(line[1])) {
            return Dialect::ini;
        }
        looks_like_gromacs = looks_like_gromacs || line.starts_with(';') || line.starts_with("integrator") ||
                             line.starts_with("nstxout");
    }
    if (name.ends_with(".par") || name.ends_with(".fio") || name.ends_with(".ini")) {
        return Dialect::ini;
    }
    return looks_like_gromacs ? Dialect::gromacs : Dialect::amrex;
}

class KeyValueScanner {
public:
    KeyValueScanner(std::string_view text, Dialect dialect)
        : in_(text), dialect_(dialect), outline_(name_rule(dialect)) {}

    Outline scan() {
        for (in_.skip_blanks(); !in_.done() && !outline_.gave_up(); in_.skip_blanks()) {
            if (dialect_ == Dialect::ini && in_.peek() == '[') {
                scan_header();
            } else if (dialect_ == Dialect::amrex && in_.peek() == '&') {
                skip_namelist();
            } else if (!at_comment() && in_.peek() != '#') {
                scan_assignment();
            }
            in_.skip_line();
        }
        return std::move(outline_);
    }

private:
    static NameRule name_rule(Dialect dialect) {
        if (dialect == Dialect::amrex) {
            return NameRule::exact;
        }
        return dialect == Dialect::gromacs ? NameRule::gromacs : NameRule::any_case;
    }

    [[nodiscard]] bool at_comment() const {
        return (in_.peek() == ';' && dialect_ != Dialect::amrex) || (in_.peek() == '#' && dialect_ != Dialect::gromacs);
    }

    void scan_header() {
        const std::size_t begin = in_.at();
        in_.advance();
        const std::string_view name = trim(in_.take_until("]\n"));
        if (!in_.take("]")) {
            outline_.note_fault(begin, "the section's name does not end with ]");
        }
        section_ = &outline_.add(outline_.root(), name, {begin, in_.at()}, Entry::Shape::table);
    }

    /// AMReX hands these lines to Fortran, so their keys are not its own, and a new key must not join them.
    void skip_namelist() {
        const std::size_t begin = in_.at();
        while (!in_.done() && !trim(in_.take_until("#!\n")).ends_with('/')) {
            in_.skip_line();
        }
        if (in_.done() && !trim(in_.text()).ends_with('/')) {
            outline_.give_up(begin, "the namelist does not end with /");
        }
    }

    void scan_assignment() {
        Range key{in_.at(), in_.at()};
        for (; !in_.at_line_end() && !at_comment() && in_.peek() != '='; in_.advance()) {
            key.end = is_blank(in_.peek()) ? key.end : in_.at() + 1;
        }
        if (!in_.take("=")) {
            scan_line_without_equals(key);
        } else if (key.empty()) {
            outline_.note_fault(key.begin, "= does not follow a key");
        } else {
            Entry& entry = outline_.add(*section_, key.in(in_.text()), key);
            entry.whole.end = in_.at();
            scan_value(entry);
        }
    }

    void scan_line_without_equals(Range line) {
        const std::string_view written = line.in(in_.text());
        const bool is_one_word = written.find_first_of(" \t") == std::string_view::npos;
        const char first = in_.text()[line.begin];
        if (dialect_ == Dialect::ini && is_one_word) {
            outline_.add(*section_, written, line).value = "";
            return;
        }
        // Older AMReX lets a list run on over lines. A word there is more often a key that has lost its "=".
        const bool may_run_on = dialect_ == Dialect::amrex && !section_->members.empty();
        if (may_run_on) {
            section_->members.back()->is_locked = true;
        }
        if (constexpr std::string_view include = "include";
            dialect_ == Dialect::ini && written.starts_with("include ")) {
            Entry& entry = outline_.add(*section_, include, {line.begin, line.begin + include.size()});
            entry.value = trim(written.substr(include.size()));
            entry.content = {line.end, line.end};
            entry.whole.end = line.end;
            entry.is_locked = true;
        } else if (!may_run_on || is_letter(first)) {
            outline_.note_fault(line.begin, "the line is neither key = value nor a comment");
        }
    }

    void scan_value(Entry& entry) {
        const std::size_t after_equals = in_.at();
        in_.skip_spaces();
        Range value{in_.at(), in_.at()};
        while (!in_.at_line_end() && !at_comment()) {
            const bool is_gap = is_blank(in_.peek());
            // AMReX allows several assignments on a line.
            entry.is_locked = entry.is_locked || (dialect_ == Dialect::amrex && in_.peek() == '=');
            skip_value_part(value.begin);
            value.end = is_gap ? value.end : in_.at();
        }
        if (value.empty()) {
            value.begin = value.end = std::min(value.begin, after_equals + 1);
        }
        const std::string_view written = value.in(in_.text());
        const bool is_one_string = is_quoted(written) && written.find(written.front(), 1) == written.size() - 1;
        entry.value = is_one_string ? without_quotes(written) : written;
        entry.content = value;
        entry.whole.end = value.end;
    }

    void skip_value_part(std::size_t value_begin) {
        const std::size_t begin = in_.at();
        if (dialect_ == Dialect::amrex && in_.peek() == '"') {
            if (!in_.skip_quoted(false)) {
                outline_.give_up(begin, "a quote is not closed");
            }
        } else if (dialect_ == Dialect::ini && begin == value_begin && in_.take("\"")) {
            in_.take_until("\"\r\n");
        } else if (dialect_ == Dialect::gromacs || !(in_.take("\\\n") || in_.take("\\\r\n"))) {
            in_.advance();
        }
    }

    Cursor in_;
    Dialect dialect_;
    Outline outline_;
    Entry* section_ = &outline_.root();
};

Outline read_key_value(const JobFile& file) {
    return KeyValueScanner(file.text, dialect_of(file)).scan();
}

Edits assign_key_value(const JobFile& file, const Entry& entry, std::string_view value) {
    const std::string_view old = entry.content.in(file.text);
    std::string written(value);
    if (entry.value != old && !is_quoted(value)) {
        written = old.front() + written + old.front();
    } else if (entry.whole.end == entry.key_end) {
        written.insert(0, "=");
    } else if (old.empty() && slice(file.text, entry.key_end, entry.content.begin).ends_with(" =")) {
        written.insert(0, " ");
    }
    return replace_content(entry, written);
}

/// AMReX's keys stand in runs with one prefix, and a new one joins its run.
const Entry* last_with_prefix(const Entry& group, std::string_view key) {
    const std::string_view prefix = key.substr(0, key.find('.') + 1);
    return last_member(group, [&](const Entry* member) {
        return member->value && !member->is_locked && member->name.starts_with(prefix);
    });
}

Edits insert_section(const JobFile& file, const Entry& root, const std::string& name, const std::string& line) {
    const std::string_view text = file.text;
    if (dialect_of(file) != Dialect::ini && !root.members.empty()) {
        return {};
    }
    const std::string lines = "[" + name + "]\n" + line;
    const auto first = std::ranges::find(root.members, Entry::Shape::table, &Entry::shape);
    // fio's [global] only applies to the jobs below it.
    if (name == "global" && first != root.members.end()) {
        return {insert_lines(text, line_start(text, (*first)->whole.begin), lines + "\n")};
    }
    return {insert_lines(text, text.size(), gap_at_end(text) + lines)};
}

std::string assignment_like(const JobFile& file, const Entry* model, const std::string& key, std::string_view value) {
    const bool is_fio = lower_case(file.path).ends_with(".fio");
    const std::string indent = model == nullptr ? "" : indentation(file.text, model->whole.begin);
    if (is_fio && value.empty()) {
        return indent + key;
    }
    return indent + key_like(file.text, model, key, is_fio ? "=" : " = ").append(value);
}

Edits insert_key_value(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    if (group.value || group.depth + names.size() > 2) {
        return {};
    }
    const Entry* previous = last_with_prefix(group, names.back());
    const Entry* model = previous != nullptr && !previous->content.empty() ? previous : layout_model(group);
    const std::string line = assignment_like(file, model, names.back(), value);
    if (names.size() == 2) {
        return insert_section(file, group, names[0], line);
    }
    if (previous == nullptr && dialect_of(file) == Dialect::ini) {
        previous = last_setting(group);
        if (previous == nullptr && group.depth == 0 && !group.members.empty()) {
            // Neither fio nor Nek5000 reads keys before the first section.
            return {};
        }
        previous = previous == nullptr && group.depth > 0 ? &group : previous;
    }
    return {insert_lines(text, previous == nullptr ? text.size() : next_line(text, previous->whole.end), line)};
}

} // namespace

const Format key_value_format{read_key_value, assign_key_value, insert_key_value, remove_entry};

} // namespace iosage::jobfiles
