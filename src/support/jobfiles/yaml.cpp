#include <yaml.h>

#include <map>

#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

/// Each alias gets a copy of its value, so long ones would take quadratic memory.
constexpr std::size_t aliased_bytes = 256;

/// Fits into any name or text, and is no escape after a backslash.
constexpr char stand_in = 'Z';

/// Whether libyaml would stumble over a byte that people write: any encoding's letters, control characters, @NAME@
/// and %NAME% in templates, Hydra's ??? in a list, or a dot in an anchor.
bool needs_stand_in(std::string_view line, std::size_t at) {
    const char c = line[at];
    switch (c) {
    case '!':
        // A tag's handle, as in !h!name, would need its directive.
        return at > 0 && is_name_character(line[at - 1]);
    case '?':
        return at + 1 < line.size() && !is_blank(line[at + 1]);
    case ':':
        // A key without a value, as in {a:}.
        return at > 0 && is_name_character(line[at - 1]) && at + 1 < line.size() && is_one_of(line[at + 1], ",]}");
    case '.':
        return !line.starts_with("...");
    default:
        return static_cast<signed char>(c) < ' ' ? c != '\0' && !is_blank(c) : is_one_of(c, "@%`\x7F");
    }
}

/// What libyaml is given: ASCII as long as the file, so that its positions count bytes.
std::string masked_yaml(std::string_view text) {
    std::string masked(content_start(text), '\n');
    for (const std::string_view line : lines_of(text.substr(masked.size()))) {
        const std::size_t start = line.find_first_not_of(" \t\r\n");
        const std::size_t after_dashes = line.find_first_not_of(" \t-");
        const bool is_empty = start == std::string_view::npos || line[start] == '#';
        for (std::size_t at = 0; at < line.size(); ++at) {
            // libyaml takes these tabs for indentation, which they are not.
            const bool is_gap = line[at] == '\t' && (is_empty || (at > start && at < after_dashes));
            const bool is_lone_return = line[at] == '\r' && !line.substr(at).starts_with("\r\n");
            const char kept = is_lone_return ? '\n' : line[at];
            masked += is_gap ? ' ' : needs_stand_in(line, at) ? stand_in : kept;
        }
        // Directives change no setting, and libyaml compares each %TAG with all before it.
        if (line.starts_with("%TAG ") || line.starts_with("%YAML ")) {
            masked[masked.size() - line.size()] = '#';
        }
    }
    return masked;
}

/// libyaml tells where values start and end. The cursor follows it, to find the signs between them.
class YamlScanner {
public:
    explicit YamlScanner(std::string_view text) : text_(text), masked_(masked_yaml(text)), in_(masked_) {
        yaml_parser_initialize(&parser_);
        yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(masked_.data()), masked_.size());
    }
    YamlScanner(const YamlScanner&) = delete;
    ~YamlScanner() {
        yaml_event_delete(&event_);
        yaml_parser_delete(&parser_);
    }

    Outline scan() {
        if (next() == YAML_STREAM_START_EVENT && next() == YAML_DOCUMENT_START_EVENT) {
            in_.move_to(event_.end_mark.index);
            next();
            scan_value(outline_.root());
            outline_.root().value.reset();
            // Only the next event shows whether another document follows, or stray text.
            if (next() == YAML_DOCUMENT_END_EVENT && event_.data.document_end.implicit != 0) {
                next();
            }
        }
        return std::move(outline_);
    }

private:
    /// YAML_NO_EVENT once the scanner has given up.
    yaml_event_type_t next() {
        yaml_event_delete(&event_);
        if (!outline_.gave_up() && yaml_parser_parse(&parser_, &event_) == 0) {
            const std::size_t at =
                parser_.error == YAML_READER_ERROR ? parser_.problem_offset : parser_.problem_mark.index;
            std::string cause = parser_.problem == nullptr ? "out of memory" : parser_.problem;
            if (parser_.context != nullptr) {
                cause += std::string(" ") + parser_.context + " from line " +
                         std::to_string(line_at(text_, parser_.context_mark.index));
            }
            outline_.give_up(at, at < masked_.size() && masked_[at] == '\t' ? "YAML is indented with spaces, not tabs"
                                                                            : cause);
        }
        return event_.type;
    }

    [[nodiscard]] std::string_view rest_of_event() const {
        return slice(masked_, in_.at(), std::max(in_.at(), event_.end_mark.index));
    }
    void skip_gap() { in_.skip_blanks_and_comments("#"); }

    /// Takes the scalar at the cursor, with the file's bytes in place of their stand-ins.
    std::string take_scalar() {
        const std::string_view masked = rest_of_event();
        std::string text(reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length);
        const bool is_block = is_one_of(in_.peek(), "|>");
        std::size_t source = masked.find(stand_in, is_block ? line_end(masked, 0) : 0);
        for (char& c : text) {
            if (c == stand_in && source != std::string_view::npos) {
                c = text_[in_.at() + source];
                source = masked.find(stand_in, source + 1);
            }
        }
        in_.advance(trim(masked).size());
        return is_block ? std::string(trim(text)) : text;
    }

    /// Passes the event's anchor and tag.
    template <class Node> void skip_properties(const Node& node, Entry& entry) {
        for (const yaml_char_t* property : {node.anchor, node.tag}) {
            if (property != nullptr) {
                skip_gap();
                in_.advance(std::min(rest_of_event().find_first_of(" \t\r\n"), rest_of_event().size()));
            }
        }
        if (node.anchor != nullptr) {
            anchors_[reinterpret_cast<const char*>(node.anchor)] = &entry;
        }
    }

    void scan_value(Entry& entry) {
        if (event_.type == YAML_SCALAR_EVENT) {
            skip_properties(event_.data.scalar, entry);
            const bool is_absent =
                event_.data.scalar.length == 0 && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
            if (!is_absent) {
                skip_gap();
            }
            entry.content.begin = in_.at();
            entry.is_locked = is_one_of(in_.peek(), "|>");
            entry.value = is_absent ? "" : take_scalar();
            entry.content.end = in_.at();
        } else if (event_.type == YAML_ALIAS_EVENT) {
            scan_alias(entry);
        } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
            skip_properties(event_.data.sequence_start, entry);
            scan_group(entry, Entry::Shape::list, event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
        } else if (event_.type == YAML_MAPPING_START_EVENT) {
            skip_properties(event_.data.mapping_start, entry);
            scan_group(entry, Entry::Shape::table, event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
        }
        entry.whole.end = in_.at();
    }

    void scan_alias(Entry& entry) {
        entry.content = {event_.start_mark.index, event_.end_mark.index};
        entry.value = entry.content.in(text_);
        in_.move_to(entry.content.end);
        const auto anchor = anchors_.find(reinterpret_cast<const char*>(event_.data.alias.anchor));
        if (anchor == anchors_.end()) {
            outline_.note_fault(in_.at(), "no anchor has that name; text that starts with * needs quotes");
            return;
        }
        Entry& original = *anchor->second;
        original.is_locked = true;
        entry.is_locked = !original.value;
        if (original.value && original.value->size() <= aliased_bytes) {
            entry.value = original.value;
        }
    }

    void scan_group(Entry& group, Entry::Shape shape, bool is_bracketed) {
        skip_gap();
        group.shape = shape;
        group.content.begin = in_.at();
        if (is_bracketed && !is_one_of(in_.peek(), "[{")) {
            // A pair as an item of a list: [key: value].
            outline_.give_up(in_.at(), "");
        } else if (is_bracketed) {
            enter_brackets(in_, group);
        }
        while (next() != YAML_NO_EVENT && event_.type != YAML_SEQUENCE_END_EVENT &&
               event_.type != YAML_MAPPING_END_EVENT) {
            skip_gap();
            if (is_bracketed && in_.take(",")) {
                skip_gap();
            }
            if (shape == Entry::Shape::table) {
                scan_pair(group);
            } else {
                Entry& item = outline_.add(group, "", {in_.at(), in_.at()});
                in_.advance(is_bracketed ? 0 : 1);
                scan_value(item);
            }
        }
        const bool is_closed = is_bracketed && !outline_.gave_up();
        group.content.end = is_closed ? event_.start_mark.index : in_.at();
        in_.move_to(is_closed ? event_.end_mark.index : in_.at());
    }

    void scan_pair(Entry& table) {
        const std::size_t begin = in_.at();
        std::string name;
        if (event_.type == YAML_ALIAS_EVENT && event_.start_mark.index == begin) {
            in_.move_to(event_.end_mark.index);
            name = slice(text_, begin, in_.at());
        } else if (event_.type == YAML_SCALAR_EVENT && event_.start_mark.index == begin) {
            skip_properties(event_.data.scalar, table);
            in_.skip_spaces();
            name = take_scalar();
        } else {
            // "? key", or a group as a key, which is what a template's {{ name }} looks like.
            outline_.give_up(begin, "");
        }
        Entry& member = outline_.add(table, name, {begin, in_.at()});
        skip_gap();
        const bool has_value = in_.take(":");
        if (next() != YAML_NO_EVENT && has_value) {
            scan_value(member);
        }
    }

    std::string_view text_;
    std::string masked_;
    Cursor in_;
    yaml_parser_t parser_{};
    yaml_event_t event_{};
    Outline outline_;
    std::map<std::string, Entry*> anchors_;
};

/// Reads the first document. Explicit keys ("? key") are not supported, and merge keys are not followed.
Outline read_yaml(const JobFile& file) {
    return YamlScanner(file.text).scan();
}

/// Whether the text needs no quotes to be read as text. Python's YAML also reads "on" and "no" as truth values.
bool is_plain_text(std::string_view text) {
    const auto is_harmless = [](char c) { return is_name_character(c) || is_one_of(c, "./-+"); };
    return !text.empty() && !is_digit(text[0]) && !is_one_of(text[0], "-+") && !number_of(text) && !truth_of(text) &&
           lower_case(text) != "null" && (text[0] != '.' || contains(text, "/")) &&
           std::ranges::all_of(text, is_harmless);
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

const Format yaml_format{read_yaml, assign_yaml, insert_yaml, remove_yaml};

} // namespace iosage::jobfiles
