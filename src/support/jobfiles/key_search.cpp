#include "support/jobfiles/key_search.h"

#include <algorithm>

#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

std::string gromacs_name(std::string_view name) {
    std::string folded = lower_case(name);
    std::erase_if(folded, [](char c) { return c == '-' || c == '_'; });
    return folded;
}

bool selects(const Selector& selector, const Entry& entry) {
    if (selector.element != "*" && selector.element != entry.name) {
        return false;
    }
    const auto is_wanted = [&](const Entry* member) {
        if (!member->name.starts_with('@') || member->name.substr(1) != selector.attribute) {
            return false;
        }
        // ADIOS2 ignores the case of its parameters' keys and of its engines' types.
        const bool ignores_case =
            selector.attribute == "key" || (entry.name == "engine" && selector.attribute == "type");
        const std::string value = member->value.value_or("");
        return ignores_case ? lower_case(value) == lower_case(selector.value) : value == selector.value;
    };
    return selector.attribute.empty() || std::ranges::any_of(entry.members, is_wanted);
}

bool is_named(const Entry& entry, std::string_view name, NameRule rule) {
    switch (rule) {
    case NameRule::exact:
        return entry.name == name;
    case NameRule::any_case:
        return lower_case(entry.name) == lower_case(name);
    case NameRule::fortran:
        // "interval(2)" assigns to "interval" too.
        return lower_case(entry.name) == lower_case(name) ||
               (entry.name.ends_with(')') &&
                lower_case(entry.name.substr(0, entry.name.rfind('('))) == lower_case(name));
    case NameRule::gromacs:
        return gromacs_name(entry.name) == gromacs_name(name);
    case NameRule::xml:
        return selects(Selector(name), entry);
    }
    return false;
}

void search_below(const Entry& group, Names key, NameRule rule, KeySearch& search) {
    bool found = false;
    for (const Entry* member : group.members) {
        const bool may_lead_on = key.size() == 1 || member->shape != Entry::Shape::scalar;
        if (key.front() == "*" ? !may_lead_on : !is_named(*member, key.front(), rule)) {
            continue;
        }
        found = true;
        if (key.size() == 1) {
            search.matches.push_back(member);
        } else {
            search_below(*member, key.subspan(1), rule, search);
        }
    }
    if (!found) {
        search.dead_ends.push_back(&group);
    }
}

/// How many names at the end of the key match nothing.
std::size_t missing_names(const Outline& outline, Names key) {
    const KeySearch search = search_key(outline, key);
    std::size_t missing = search.matches.empty() ? key.size() : 0;
    for (const Entry* group : search.dead_ends) {
        missing = std::min(missing, key.size() - group->depth);
    }
    return missing;
}

} // namespace

Selector::Selector(std::string_view step) : element(step) {
    const std::size_t open = step.find('[');
    const std::size_t equals = step.find('=', open);
    if (equals != std::string_view::npos && step.ends_with(']')) {
        element = step.substr(0, open);
        attribute = slice(step, open + (step[open + 1] == '@' ? 2 : 1), equals);
        value = without_quotes(slice(step, equals + 1, step.size() - 1));
    }
}

KeySearch search_key(const Outline& outline, Names key) {
    KeySearch search;
    if (!key.empty()) {
        search_below(outline.root(), key, outline.name_rule(), search);
    }
    std::ranges::sort(search.matches, {}, &Entry::number);
    return search;
}

std::vector<std::string> full_key(const Outline& outline, Names key) {
    std::vector<std::string> given(key.begin(), key.end());
    if (outline.name_rule() != NameRule::xml || outline.root().members.empty() || key.empty()) {
        return given;
    }
    std::vector<std::string> below_root = given;
    below_root.insert(below_root.begin(), outline.root().members.front()->name);
    return missing_names(outline, below_root) < missing_names(outline, given) ? below_root : given;
}

} // namespace iosage::jobfiles
