#include "support/jobfiles/entry_edits.h"

#include <algorithm>

namespace iosage::jobfiles {
namespace {

const Entry& root_of(const Entry& entry) {
    const Entry* root = &entry;
    while (root->parent != nullptr) {
        root = root->parent;
    }
    return *root;
}

/// A key without a value does not show what separates the two.
const Entry* last_with_value(const Entry& group) {
    return last_member(group, [](const Entry* member) { return member->value && !member->content.empty(); });
}

const Entry* last_with_value_within(const Entry& group) {
    const Entry* found = last_with_value(group);
    for (auto member = group.members.rbegin(); found == nullptr && member != group.members.rend(); ++member) {
        found = last_with_value_within(**member);
    }
    return found;
}

/// The offset of the comma that follows a member.
std::optional<std::size_t> comma_after(std::string_view text, const Entry& member) {
    Cursor in(text);
    in.move_to(member.whole.end);
    in.skip_blanks_and_comments("#");
    return in.peek() == ',' ? std::optional(in.at()) : std::nullopt;
}

} // namespace

const Entry* last_setting(const Entry& group) {
    return last_member(group, [](const Entry* member) { return member->value.has_value(); });
}

const Entry* layout_model(const Entry& group) {
    const Entry* own = last_with_value(group);
    return own != nullptr ? own : last_with_value_within(root_of(group));
}

std::string key_like(std::string_view text, const Entry* model, std::string_view key,
                     std::string_view usual_separator) {
    std::string written(key);
    const std::string_view separator = model == nullptr ? "" : slice(text, model->key_end, model->content.begin);
    if (separator.empty() || trim(separator) != trim(usual_separator) || contains(separator, "\n")) {
        return written.append(usual_separator);
    }
    const std::size_t padding = std::min(separator.find_first_not_of(' '), separator.size());
    if (padding < 2) {
        return written.append(separator);
    }
    written.resize(std::max(model->key_end - model->whole.begin + padding, key.size() + 1), ' ');
    return written.append(separator.substr(padding));
}

std::string indentation_step(std::string_view text, const Entry& near, std::string_view usual) {
    for (const Entry* group : root_of(near).members) {
        const std::string outer = group->members.empty() ? "" : indentation(text, group->whole.begin);
        const std::string inner = group->members.empty() ? "" : indentation(text, group->members.back()->whole.begin);
        if (inner.size() > outer.size()) {
            return inner.substr(outer.size());
        }
        if (!group->members.empty()) {
            break;
        }
    }
    return std::string(usual);
}

std::string gap_at_end(std::string_view text) {
    return text.size() == content_start(text) || text.ends_with("\n\n") || text.ends_with("\n\r\n") ? "" : "\n";
}

Edits replace_content(const Entry& entry, std::string written) {
    return {{entry.content.begin, entry.content.end, std::move(written)}};
}

Edits remove_entry(const JobFile& file, const Entry& entry) {
    return {remove_range(file.text, entry.whole.begin, entry.whole.end)};
}

Edits insert_in_brackets(std::string_view text, const Entry& group, const std::string& member) {
    if (group.members.empty()) {
        const std::size_t close = group.content.end;
        if (is_first_on_line(text, close)) {
            const std::string indent = indentation(text, close) + indentation_step(text, group, "  ");
            return {insert_lines(text, line_start(text, close), indent + member)};
        }
        return {{group.content.begin, group.content.begin, member}};
    }
    const Entry& last = *group.members.back();
    const std::size_t end = last.whole.end;
    if (!is_first_on_line(text, last.whole.begin)) {
        return {{end, end, ", " + member}};
    }
    const std::string line = indentation(text, last.whole.begin) + member;
    const std::optional<std::size_t> comma = comma_after(text, last);
    const std::size_t following = next_line(text, comma.value_or(end));
    if (following > group.content.end) {
        return {{end, end, "," + std::string(line_ending(text)) + line}};
    }
    if (comma) {
        return {insert_lines(text, following, line + ",")};
    }
    return {{end, end, ","}, insert_lines(text, following, line)};
}

Edits remove_from_brackets(const JobFile& file, const Entry& entry) {
    if (const auto comma = comma_after(file.text, entry)) {
        return {remove_range(file.text, entry.whole.begin, *comma + 1)};
    }
    Edits edits = remove_entry(file, entry);
    const std::vector<Entry*>& members = entry.parent->members;
    if (const auto comma = members.size() < 2 ? std::nullopt : comma_after(file.text, *members[members.size() - 2])) {
        if (trim(slice(file.text, *comma + 1, entry.whole.begin)).empty()) {
            return {{*comma, entry.whole.end, ""}};
        }
        edits.push_back({*comma, *comma + 1, ""});
    }
    return edits;
}

} // namespace iosage::jobfiles
