#include "support/jobfiles/yaml_scanner.h"

#include <map>

#include "support/jobfiles/brackets.h"
#include "support/jobfiles/yaml_scalars.h"

namespace iosage::jobfiles {
namespace {

/// Each alias gets a copy of its value, so long ones would take quadratic memory.
constexpr std::size_t aliased_bytes = 256;

/// Throughout, `least` is the least indentation that a line needs to belong to the entry.
class YamlScanner {
public:
    explicit YamlScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        for (skip_gap(); in_.peek() == '%'; skip_gap()) {
            in_.skip_line();
        }
        in_.advance(at_yaml_indicator(in_, "---") ? 3 : 0);
        scan_value(outline_.root(), 0, false);
        outline_.root().value.reset();
        skip_gap();
        if (!at_document_end()) {
            outline_.give_up(in_.at(), "the line's indentation or form fits nothing above it");
        }
        return std::move(outline_);
    }

private:
    void skip_gap() { in_.skip_blanks_and_comments("#"); }
    [[nodiscard]] std::size_t column() const { return in_.at() - line_start(in_.text(), in_.at()); }
    [[nodiscard]] bool at_item() const { return at_yaml_indicator(in_, "-"); }
    [[nodiscard]] bool at_document_end() const {
        return in_.done() || ((at_yaml_indicator(in_, "---") || at_yaml_indicator(in_, "...")) && column() == 0);
    }

    [[nodiscard]] bool at_key() const {
        Cursor ahead = in_;
        if (is_quote(ahead.peek())) {
            take_quoted_scalar(ahead);
        } else if (is_one_of(ahead.peek(), "[{|>") || at_item() || take_plain_scalar(ahead, false).empty()) {
            return false;
        }
        ahead.skip_spaces();
        return at_yaml_indicator(ahead, ":");
    }

    std::string take_scalar(bool is_in_brackets) {
        const std::size_t begin = in_.at();
        if (!is_quote(in_.peek())) {
            return std::string(take_plain_scalar(in_, is_in_brackets));
        }
        const std::optional<std::string> text = take_quoted_scalar(in_);
        if (!text) {
            outline_.give_up(begin, "a quote is not closed");
        }
        return text.value_or("");
    }

    void skip_anchors_and_tags(Entry& entry) {
        for (in_.skip_spaces(); is_one_of(in_.peek(), "&!"); in_.skip_spaces()) {
            const std::string_view property = in_.take_until(" \t\r\n,]}");
            if (property.starts_with('&')) {
                anchors_[property.substr(1)] = &entry;
            }
            entry.content = {in_.at(), in_.at()};
        }
    }

    void scan_value(Entry& entry, std::size_t least, bool follows_key) {
        entry.content = {in_.at(), in_.at()};
        skip_anchors_and_tags(entry);
        const bool is_on_same_line = !in_.at_line_end() && in_.peek() != '#';
        skip_gap();
        if (outline_.gave_up()) {
            return;
        }
        // A list may stand at the indentation of its key.
        if (!is_on_same_line && (at_document_end() || column() + (follows_key && at_item() ? 1 : 0) < least)) {
            in_.move_to(entry.content.end);
            entry.value = "";
        } else if (at_yaml_indicator(in_, "?")) {
            outline_.give_up(in_.at(), "");
        } else if (!at_item() && !at_key()) {
            scan_inline_value(entry, least, false);
        } else if (is_on_same_line && follows_key) {
            outline_.give_up(in_.at(), "a nested key or list needs a line of its own, and text with \": \" quotes");
        } else {
            scan_block(entry);
        }
        entry.whole.end = in_.at();
    }

    void scan_block(Entry& group) {
        const bool is_list = at_item();
        const std::size_t indent = column();
        group.shape = is_list ? Entry::Shape::list : Entry::Shape::table;
        group.content.begin = in_.at();
        do {
            const std::size_t begin = in_.at();
            if (is_first_on_line(in_.text(), begin) && contains(in_.since(begin - indent), "\t")) {
                outline_.give_up(begin, "YAML is indented with spaces, not tabs");
            }
            const std::string name = is_list ? "" : take_scalar(false);
            Entry& member = outline_.add(group, name, {begin, in_.at()});
            in_.skip_spaces();
            in_.advance();
            scan_value(member, indent + 1, !is_list);
            group.content.end = in_.at();
            skip_gap();
            if (at_yaml_indicator(in_, "?")) {
                outline_.give_up(in_.at(), "");
            }
        } while (!outline_.gave_up() && !at_document_end() && is_first_on_line(in_.text(), in_.at()) &&
                 column() == indent && (is_list ? at_item() : at_key()));
        in_.move_to(group.content.end);
    }

    void scan_inline_value(Entry& entry, std::size_t least, bool is_in_brackets) {
        skip_anchors_and_tags(entry);
        const std::size_t begin = in_.at();
        const char first = in_.peek();
        if (is_one_of(first, "[{")) {
            scan_brackets(entry);
            return;
        }
        if (is_one_of(first, "|>") && !is_in_brackets) {
            entry.value = take_block_scalar(in_, least);
            entry.is_locked = true;
        } else {
            std::string value = take_scalar(is_in_brackets);
            if (!is_quote(first)) {
                append_folded_lines(value, least, is_in_brackets);
            }
            entry.value = first == '*' ? aliased_value(entry, value) : value;
        }
        entry.content = {begin, in_.at()};
    }

    void append_folded_lines(std::string& value, std::size_t least, bool is_in_brackets) {
        while (true) {
            const std::size_t end = in_.at();
            in_.skip_blanks();
            const bool continues = contains(in_.since(end), "\n") && !at_document_end() && column() >= least;
            const std::size_t begin = in_.at();
            const std::string_view more = continues ? take_plain_scalar(in_, is_in_brackets) : "";
            if (more.empty()) {
                in_.move_to(end);
                return;
            }
            if (!is_in_brackets && in_.peek() == ':') {
                outline_.give_up(begin, "the key is indented further than the one above it");
            }
            value.append(" ").append(more);
        }
    }

    std::string aliased_value(Entry& entry, const std::string& alias) {
        const auto anchor = anchors_.find(std::string_view(alias).substr(1));
        if (anchor == anchors_.end()) {
            outline_.note_fault(in_.at(), "no anchor has that name; text that starts with * needs quotes");
            return alias;
        }
        Entry& original = *anchor->second;
        original.is_locked = true;
        entry.is_locked = !original.value;
        return original.value && original.value->size() <= aliased_bytes ? *original.value : alias;
    }

    void scan_brackets(Entry& group) {
        const std::string close = enter_brackets(in_, group);
        const bool is_table = group.shape == Entry::Shape::table;
        for (skip_gap(); !in_.sees(close) && !outline_.gave_up(); skip_gap()) {
            scan_bracketed_member(group);
            skip_gap();
            if (!in_.take(",") && !in_.sees(close)) {
                // A list may hold "key: value" pairs, which is valid but rare.
                outline_.give_up(in_.at(), in_.peek() == ':' && !is_table ? "" : "expected a comma or " + close);
            }
        }
        group.content.end = in_.at();
        in_.advance();
    }

    void scan_bracketed_member(Entry& group) {
        const std::size_t begin = in_.at();
        const bool has_key = group.shape == Entry::Shape::table;
        const std::string name = has_key ? take_scalar(true) : "";
        if (has_key && in_.peek() == '{') {
            // A template's {{ name }}, or a table as a key.
            outline_.give_up(begin, "");
        }
        Entry& member = outline_.add(group, name, {begin, in_.at()});
        skip_gap();
        if (!outline_.gave_up() && (!has_key || in_.take(":"))) {
            skip_gap();
            scan_inline_value(member, 0, true);
            member.whole.end = in_.at();
        }
    }

    Cursor in_;
    Outline outline_;
    std::map<std::string_view, Entry*> anchors_;
};

} // namespace

Outline scan_yaml(const JobFile& file) {
    return YamlScanner(file.text).scan();
}

} // namespace iosage::jobfiles
