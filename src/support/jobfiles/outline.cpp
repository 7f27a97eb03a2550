#include "support/jobfiles/outline.h"

#include "base/limits.h"

namespace iosage::jobfiles {

Outline::Outline(NameRule rule) : name_rule_(rule) {
    entries_.emplace_back().shape = Entry::Shape::table;
}

Entry& Outline::add(Entry& parent, std::string_view name, Range key, Entry::Shape shape) {
    Entry& entry = entries_.emplace_back();
    entry.name = parent.shape == Entry::Shape::list ? std::to_string(parent.members.size())
                                                    : name.substr(0, limits::setting_name_bytes);
    entry.shape = shape;
    entry.whole = key;
    entry.key_end = key.end;
    entry.content = {key.end, key.end};
    entry.depth = parent.depth + 1;
    entry.number = entries_.size() - 1;
    entry.parent = &parent;
    parent.members.push_back(&entry);
    if (name.size() > limits::setting_name_bytes) {
        give_up(key.begin,
                "a name is longer than the limit of " + std::to_string(limits::setting_name_bytes) + " bytes");
    } else if (entry.depth > limits::document_depth) {
        give_up(key.begin, "nested deeper than the limit of " + std::to_string(limits::document_depth) + " levels");
    }
    return entry;
}

void Outline::note_fault(std::size_t offset, std::string_view cause) {
    if (!fault_ && !gave_up_ && !cause.empty()) {
        fault_ = Fault{offset, std::string(cause)};
    }
}

void Outline::give_up(std::size_t offset, std::string_view cause) {
    note_fault(offset, cause);
    gave_up_ = true;
}

std::string enter_brackets(Cursor& in, Entry& group) {
    const bool is_table = in.peek() == '{';
    group.shape = is_table ? Entry::Shape::table : Entry::Shape::list;
    group.form = Entry::Form::bracketed;
    in.advance();
    group.content.begin = in.at();
    return is_table ? "}" : "]";
}

} // namespace iosage::jobfiles
