#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

class DictionaryScanner {
public:
    explicit DictionaryScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        scan_members(outline_.root());
        if (!in_.done()) {
            outline_.give_up(in_.at(), "} closes no dictionary");
        }
        return std::move(outline_);
    }

private:
    [[nodiscard]] bool goes_on() const { return !in_.done() && !outline_.gave_up(); }
    [[nodiscard]] bool at_comment() const { return in_.sees("//") || in_.sees("/*"); }

    void skip_gap() {
        for (in_.skip_blanks_and_comments("//"); in_.take("/*"); in_.skip_blanks_and_comments("//")) {
            const std::size_t begin = in_.at();
            if (!in_.skip_past("*/")) {
                outline_.give_up(begin, "a comment is not closed");
            }
        }
    }

    /// One character, or a whole string or block of code.
    void skip_atom() {
        const std::size_t begin = in_.at();
        if (in_.take("#{")) {
            if (!in_.skip_past("#}")) {
                outline_.give_up(begin, "#{ is not closed");
            }
        } else if (in_.peek() != '"') {
            in_.advance();
        } else if (!in_.skip_quoted(true)) {
            outline_.give_up(begin, "a quote is not closed");
        }
    }

    void skip_brackets() {
        const std::size_t begin = in_.at();
        std::string closers;
        do {
            if (const std::size_t kind = std::string_view("([{").find(in_.peek()); kind != std::string_view::npos) {
                closers += ")]}"[kind];
            } else if (in_.peek() == closers.back()) {
                closers.pop_back();
            } else if (is_one_of(in_.peek(), ")]}")) {
                break;
            }
            skip_atom();
            if (!closers.empty()) {
                skip_gap();
            }
        } while (!closers.empty() && goes_on());
        if (!closers.empty()) {
            outline_.give_up(begin, "a bracket is not closed");
        }
    }

    /// Brackets are part of words such as div(phi,U) and ${name}.
    void skip_token() {
        const std::size_t begin = in_.at();
        while (goes_on() && !is_one_of(in_.peek(), " \t\r\n;}") && !at_comment()) {
            if (in_.peek() == '{' && in_.at() != begin && in_.text()[in_.at() - 1] != '$') {
                return;
            }
            if (is_one_of(in_.peek(), "([{")) {
                skip_brackets();
            } else if (is_one_of(in_.peek(), ")]")) {
                outline_.give_up(in_.at(), "a bracket closes nothing");
            } else {
                skip_atom();
            }
        }
    }

    void scan_members(Entry& group) {
        for (skip_gap(); goes_on() && in_.peek() != '}'; skip_gap()) {
            if (in_.peek() == '#') {
                skip_directive();
            } else if (is_digit(in_.peek()) || in_.peek() == '(') {
                scan_list_or_entry(group);
            } else if (!in_.take(";")) {
                scan_entry(group);
            }
        }
    }

    /// Files such as polyMesh/boundary hold a list, with its length and without a key.
    void scan_list_or_entry(Entry& group) {
        const std::size_t begin = in_.at();
        in_.take_while(is_digit);
        skip_gap();
        if (in_.peek() == '(') {
            skip_brackets();
        } else {
            in_.move_to(begin);
            scan_entry(group);
        }
    }

    /// #include and its like end with their line.
    void skip_directive() {
        while (goes_on() && !is_one_of(in_.peek(), "\r\n;}") && !at_comment()) {
            skip_token();
            in_.skip_spaces();
        }
        skip_gap();
        if (is_one_of(in_.peek(), "({")) {
            skip_brackets();
        }
    }

    void scan_entry(Entry& group) {
        const std::size_t begin = in_.at();
        skip_token();
        const Range key{begin, in_.at()};
        skip_gap();
        if (in_.text()[begin] == '$' && is_one_of(in_.peek(), ";}")) {
            return;
        }
        Entry& entry = outline_.add(group, without_quotes(key.in(in_.text())), key);
        if (!in_.take("{")) {
            scan_value(entry);
            return;
        }
        entry.shape = Entry::Shape::table;
        entry.content.begin = in_.at();
        scan_members(entry);
        entry.content.end = in_.at();
        if (!in_.take("}")) {
            outline_.give_up(begin, "the dictionary " + entry.name + " does not end with }");
        }
        entry.whole.end = in_.at();
    }

    /// To OpenFOAM, an entry without its semicolon swallows the next one.
    [[nodiscard]] bool at_next_entry(const Entry& entry, std::size_t key_column) const {
        return !entry.content.empty() && is_letter(in_.peek()) && is_first_on_line(in_.text(), in_.at()) &&
               in_.at() - line_start(in_.text(), in_.at()) <= key_column;
    }

    void scan_value(Entry& entry) {
        const std::string_view text = in_.text();
        const std::size_t column =
            is_first_on_line(text, entry.whole.begin) ? entry.whole.begin - line_start(text, entry.whole.begin) : 0;
        entry.content = {in_.at(), in_.at()};
        std::size_t tokens = 0;
        for (; goes_on() && !is_one_of(in_.peek(), ";}") && !at_next_entry(entry, column); skip_gap()) {
            skip_token();
            entry.content.end = in_.at();
            ++tokens;
        }
        const std::string_view written = entry.content.in(text);
        entry.value = tokens == 1 ? without_quotes(written) : written;
        if (in_.take(";")) {
            entry.whole.end = in_.at();
        } else {
            outline_.note_fault(entry.whole.begin, "the entry " + entry.name + " does not end with ;");
            entry.whole.end = entry.content.end;
            entry.is_locked = true;
        }
    }

    Cursor in_;
    Outline outline_;
};

Outline read_openfoam(const JobFile& file) {
    return DictionaryScanner(file.text).scan();
}

Edits assign_openfoam(const JobFile& file, const Entry& entry, std::string_view value) {
    const bool keeps_quotes = entry.value != entry.content.in(file.text) && !is_quoted(value);
    const std::string gap = entry.content.begin == entry.key_end ? " " : "";
    return replace_content(entry, gap + (keeps_quotes ? quote_with_escapes(value) : std::string(value)));
}

std::string nested_lines(std::string_view text, const Entry& group, Names names, std::string_view value,
                         const std::string& indent) {
    if (names.size() == 1) {
        return indent + key_like(text, layout_model(group), names[0], " ").append(value) + ";";
    }
    const std::string inner = indent + indentation_step(text, group, "    ");
    return indent + names[0] + "\n" + indent + "{\n" + nested_lines(text, group, names.subspan(1), value, inner) +
           "\n" + indent + "}";
}

std::string nested_on_one_line(Names names, std::string_view value) {
    return names[0] + " " +
           (names.size() == 1 ? std::string(value) + ";" : "{ " + nested_on_one_line(names.subspan(1), value) + " }");
}

Edits insert_openfoam(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    if (group.value) {
        return {};
    }
    const Entry* previous = names.size() == 1 ? last_setting(group) : nullptr;
    if (previous == nullptr && !group.members.empty()) {
        previous = group.members.back();
    }
    if (previous == nullptr && group.depth == 0) {
        return {insert_lines(text, text.size(), nested_lines(text, group, names, value, ""))};
    }
    const std::size_t end = previous == nullptr ? group.content.begin : previous->whole.end;
    const std::string_view rest = trim(slice(text, end, line_end(text, end)));
    const bool ends_line = rest.empty() || rest.starts_with("//") || (rest.starts_with("/*") && rest.ends_with("*/"));
    if (!ends_line) {
        return {{end, end, " " + nested_on_one_line(names, value)}};
    }
    const std::string indent = previous == nullptr
                                   ? indentation(text, group.whole.begin) + indentation_step(text, group, "    ")
                                   : indentation(text, previous->whole.begin);
    const std::string gap = previous != nullptr && names.size() > 1 ? "\n" : "";
    return {insert_lines(text, next_line(text, end), gap + nested_lines(text, group, names, value, indent))};
}

} // namespace

const Format openfoam_format{read_openfoam, assign_openfoam, insert_openfoam, remove_entry};

} // namespace iosage::jobfiles
