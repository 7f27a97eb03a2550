#pragma once

#include "support/jobfiles/outline.h"

namespace iosage::jobfiles {

/// Makes `group` the table or list that the `{` or `[` at the cursor opens, and moves into it. Returns what closes it.
inline std::string enter_brackets(Cursor& in, Entry& group) {
    const bool is_table = in.peek() == '{';
    group.shape = is_table ? Entry::Shape::table : Entry::Shape::list;
    group.form = Entry::Form::bracketed;
    in.advance();
    group.content.begin = in.at();
    return is_table ? "}" : "]";
}

} // namespace iosage::jobfiles
