#include "support/jobfiles/settings.h"

#include <algorithm>
#include <stdexcept>

#include "support/jobfiles/key_search.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

Outline outline_of(const JobFile& file) {
    const Format* format = format_of(file.syntax);
    return format == nullptr ? Outline() : format->read(file);
}

void append_setting(std::vector<Setting>& settings, const Entry& entry, const LineIndex& lines) {
    if (!entry.value) {
        return;
    }
    KeyPath key(entry.depth);
    for (const Entry* step = &entry; step->parent != nullptr; step = step->parent) {
        key[step->depth - 1] = step->name;
    }
    settings.push_back(
        {std::move(key), *entry.value, lines.line_at(entry.content.begin), entry.content.begin, entry.content.end});
}

bool is_locked(const Entry& entry) {
    return entry.is_locked || (entry.parent != nullptr && is_locked(*entry.parent));
}

bool is_in_list(const Entry& entry) {
    return entry.parent != nullptr && (entry.parent->shape == Entry::Shape::list || is_in_list(*entry.parent));
}

/// Text in quotes, paths, and words where case matters, must agree exactly.
bool stands_for(std::string_view written, std::string_view read, std::string_view value, NameRule rule) {
    if (read == value || written == value) {
        return true;
    }
    const bool is_path = contains(read, "/") || contains(read, ".");
    const bool ignores_case = rule != NameRule::exact && rule != NameRule::xml && !is_path;
    return !is_quoted(written) && (ignores_case || number_of(read) || truth_of(read)) && same_value(read, value);
}

/// A namelist's values hold a single value if each does, and a list if they do one by one.
bool items_hold(const JobFile& file, const Entry& entry, std::string_view value, NameRule rule) {
    const std::vector<std::string_view> parts = split(value, ',');
    const bool is_list = parts.size() > 1 && parts.size() == entry.items.size() && entry.has_plain_items;
    for (std::size_t at = 0; at < entry.items.size(); ++at) {
        const std::string_view written = entry.items[at].in(file.text);
        const std::string read = unquote_doubled(written);
        if (!stands_for(written, read, value, rule) && !(is_list && stands_for(written, read, trim(parts[at]), rule))) {
            return false;
        }
    }
    return !entry.items.empty();
}

bool holds(const JobFile& file, const Entry& entry, std::string_view value, NameRule rule) {
    return entry.value &&
           (stands_for(entry.content.in(file.text), *entry.value, value, rule) || items_hold(file, entry, value, rule));
}

/// The groups that get the key: those that come closest to having it. Where groups are records, such as
/// ADIOS2's engines, each needs its own, even if another has one.
std::vector<const Entry*> groups_to_extend(const KeySearch& search, const KeyPath& key, NameRule rule) {
    std::size_t deepest = search.matches.empty() ? 0 : key.size();
    for (const Entry* group : search.dead_ends) {
        deepest = std::max(deepest, group->depth);
    }
    const bool names_record = rule == NameRule::xml && key.size() > 1 && key.back().starts_with('@') &&
                              !Selector(key[key.size() - 2]).attribute.empty();
    const std::size_t record_depth = key.size() - (names_record ? 2 : 1);
    std::vector<const Entry*> groups;
    for (const Entry* group : search.dead_ends) {
        const bool is_record = (rule == NameRule::xml || is_in_list(*group)) && group->depth >= record_depth;
        const Names missing = Names(key).subspan(group->depth);
        if ((is_record || group->depth == deepest) && std::ranges::find(missing, "*") == missing.end()) {
            groups.push_back(group);
        }
    }
    // A Fortran program stops at a key that is in the wrong group.
    return rule == NameRule::fortran && key.front() == "*" && groups.size() > 1 ? std::vector<const Entry*>() : groups;
}

/// Items of lists are alike whatever their places, which a removal shifts.
bool has_same_key(const Entry& a, const Entry& b) {
    if (a.parent == nullptr || b.parent == nullptr) {
        return a.parent == b.parent;
    }
    return (a.name == b.name || a.parent->shape == Entry::Shape::list) && has_same_key(*a.parent, *b.parent);
}

/// Edits under way, which are only handed out if the edited file reads as it should.
class Revision {
public:
    Revision(const JobFile& file, const Outline& outline)
        : file_(file), outline_(outline), is_touched_(outline.entries().size()) {}

    /// `changed` is the entry whose value, or whose members' values, may differ afterwards.
    void add(const Entry& place, const Edits& edits, const Entry* changed) {
        is_possible_ = is_possible_ && !edits.empty() && !is_locked(place);
        edits_.insert(edits_.end(), edits.begin(), edits.end());
        if (changed != nullptr) {
            touch(*changed);
        }
    }

    template <class Check> std::optional<Edits> finish(const Check& is_as_wanted) const {
        if (!is_possible_ || edits_.empty()) {
            return is_possible_ ? std::optional(edits_) : std::nullopt;
        }
        JobFile edited{file_.path, "", file_.syntax};
        try {
            edited.text = apply_edits(file_.text, edits_);
        } catch (const std::invalid_argument&) {
            return std::nullopt;
        }
        const Outline outline = outline_of(edited);
        const bool breaks_file = check_syntax(edited) && !check_syntax(file_);
        if (breaks_file || !keeps_the_rest(outline) || !is_as_wanted(edited, outline)) {
            return std::nullopt;
        }
        return edits_;
    }

private:
    void touch(const Entry& entry) {
        is_touched_[entry.number] = true;
        for (const Entry* member : entry.members) {
            touch(*member);
        }
    }

    [[nodiscard]] bool keeps_the_rest(const Outline& edited) const {
        auto next = edited.entries().begin();
        for (const Entry& old : outline_.entries()) {
            if (!old.value || is_touched_[old.number]) {
                continue;
            }
            next = std::find_if(next, edited.entries().end(), [&](const Entry& entry) {
                return entry.value == old.value && has_same_key(entry, old);
            });
            if (next == edited.entries().end()) {
                return false;
            }
            ++next;
        }
        return true;
    }

    const JobFile& file_;
    const Outline& outline_;
    std::vector<bool> is_touched_;
    Edits edits_;
    bool is_possible_ = true;
};

} // namespace

std::vector<Setting> read_settings(const JobFile& file) {
    const Outline outline = outline_of(file);
    const LineIndex lines(file.text);
    std::vector<Setting> settings;
    for (const Entry& entry : outline.entries()) {
        append_setting(settings, entry, lines);
    }
    return settings;
}

std::vector<Setting> find_settings(const JobFile& file, const KeyPath& key) {
    const Outline outline = outline_of(file);
    const LineIndex lines(file.text);
    std::vector<Setting> settings;
    for (const Entry* entry : search_key(outline, full_key(outline, key)).matches) {
        append_setting(settings, *entry, lines);
    }
    return settings;
}

std::optional<Edits> set_setting(const JobFile& file, const KeyPath& key, std::string_view value) {
    const Format* format = format_of(file.syntax);
    const Outline outline = outline_of(file);
    // What was not read may set the key too.
    if (format == nullptr || key.empty() || outline.gave_up()) {
        return std::nullopt;
    }
    const NameRule rule = outline.name_rule();
    const KeyPath path = full_key(outline, key);
    const KeySearch search = search_key(outline, path);
    const std::vector<const Entry*> groups = groups_to_extend(search, path, rule);
    if (search.matches.empty() && groups.empty()) {
        return std::nullopt;
    }
    Revision revision(file, outline);
    for (const Entry* entry : search.matches) {
        if (!holds(file, *entry, value, rule)) {
            revision.add(*entry, entry->value ? format->assign(file, *entry, value) : Edits(), entry);
        }
    }
    for (const Entry* group : groups) {
        const Edits edits = format->insert(file, *group, Names(path).subspan(group->depth), value);
        revision.add(*group, edits, group->shape == Entry::Shape::scalar ? group : nullptr);
    }
    return revision.finish([&](const JobFile& edited, const Outline& result) {
        const std::vector<const Entry*> matches = search_key(result, path).matches;
        return !result.gave_up() && matches.size() == search.matches.size() + groups.size() &&
               std::ranges::all_of(matches, [&](const Entry* entry) { return holds(edited, *entry, value, rule); });
    });
}

std::optional<Edits> remove_setting(const JobFile& file, const KeyPath& key) {
    const Format* format = format_of(file.syntax);
    const Outline outline = outline_of(file);
    if (format == nullptr || key.empty() || outline.gave_up()) {
        return std::nullopt;
    }
    // A <parameter> that kept its key without its value would be an error to ADIOS2.
    const bool removes_element = outline.name_rule() == NameRule::xml && key.size() > 1 && key.back() == "@value" &&
                                 !Selector(key[key.size() - 2]).attribute.empty();
    Revision revision(file, outline);
    bool shifts_list = false;
    const KeyPath path = full_key(outline, key);
    for (const Entry* match : search_key(outline, path).matches) {
        const Entry& entry = removes_element ? *match->parent : *match;
        revision.add(entry, match->value ? format->remove(file, entry) : Edits(), &entry);
        shifts_list = shifts_list || entry.parent->shape == Entry::Shape::list;
    }
    return revision.finish([&](const JobFile&, const Outline& result) {
        return !result.gave_up() && (shifts_list || search_key(result, path).matches.empty());
    });
}

} // namespace iosage::jobfiles
