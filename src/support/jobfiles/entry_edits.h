#pragma once

#include "support/jobfiles/format.h"

namespace iosage::jobfiles {

/// Null if none passes the test.
template <class Test> const Entry* last_member(const Entry& group, Test test) {
    const auto found = std::find_if(group.members.rbegin(), group.members.rend(), test);
    return found == group.members.rend() ? nullptr : *found;
}

/// The setting whose layout a new member of the group copies: its last, or else the last one near it.
const Entry* layout_model(const Entry& group);
const Entry* last_setting(const Entry& group);

/// A key and what separates it from its value, as in `model`: aligned with it if it is padded.
std::string key_like(std::string_view text, const Entry* model, std::string_view key, std::string_view usual_separator);

/// What one level of nesting adds to the indentation of the file.
std::string indentation_step(std::string_view text, const Entry& near, std::string_view usual);

/// An empty line before a new group at the end of a text, unless there is one.
std::string gap_at_end(std::string_view text);

Edits replace_content(const Entry& entry, std::string written);
Edits remove_entry(const JobFile& file, const Entry& entry);

/// For groups of the form `bracketed`.
Edits insert_in_brackets(std::string_view text, const Entry& group, const std::string& member);
Edits remove_from_brackets(const JobFile& file, const Entry& entry);

} // namespace iosage::jobfiles
