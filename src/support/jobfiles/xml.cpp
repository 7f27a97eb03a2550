#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/key_search.h"
#include "support/jobfiles/xml_scanner.h"

namespace iosage::jobfiles {
namespace {

std::string escaped(std::string_view text) {
    constexpr std::string_view special = "<>&\"'\n\r\t";
    constexpr const char* entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#10;", "&#13;", "&#9;"};
    std::string written;
    for (const char c : text) {
        written += is_one_of(c, special) ? entities[special.find(c)] : std::string(1, c);
    }
    return written;
}

bool is_attribute(std::string_view name) {
    return name.starts_with('@');
}

std::string attribute(std::string_view name, std::string_view value) {
    return " " + std::string(name) + "=\"" + escaped(value) + '"';
}

Edits assign_xml(const JobFile& file, const Entry& entry, std::string_view value) {
    const std::string quote(is_attribute(entry.name) ? 1 : 0, file.text[entry.content.begin]);
    return replace_content(entry, quote + escaped(value) + quote);
}

std::string nested_elements(Names names, std::string_view value) {
    const Selector selector(names[0]);
    const std::string name(selector.element);
    const std::string tag =
        "<" + name + (selector.attribute.empty() ? "" : attribute(selector.attribute, selector.value));
    if (names.size() > 1 && is_attribute(names[1])) {
        return tag + attribute(names[1].substr(1), value) + "/>";
    }
    return tag + ">" + (names.size() == 1 ? escaped(value) : nested_elements(names.subspan(1), value)) + "</" + name +
           ">";
}

/// ADIOS2 stops at an <io> without a name or an <engine> without a type, and only a selector can supply them.
bool lacks_required_attribute(const Entry& group, Names names) {
    if (group.depth > 1) {
        return lacks_required_attribute(*group.parent, names);
    }
    return group.name == "adios-config" && std::any_of(names.begin(), names.end(), [](const std::string& name) {
               return !is_attribute(name) && Selector(name).attribute.empty();
           });
}

/// ADIOS2 reads one engine, within an <io>.
bool misplaces_engine(const Entry& group, Names names) {
    const auto is_engine = [](const Entry* member) { return member->name == "engine"; };
    return Selector(names[0]).element == "engine" &&
           (group.name == "adios-config" || (group.name == "io" && std::ranges::any_of(group.members, is_engine)));
}

Edits insert_xml(const JobFile& file, const Entry& group, Names names, std::string_view value) {
    const std::string_view text = file.text;
    if (group.depth == 0 || is_attribute(group.name) || lacks_required_attribute(group, names) ||
        misplaces_engine(group, names)) {
        return {};
    }
    if (is_attribute(names[0])) {
        return {{group.key_end, group.key_end, attribute(names[0].substr(1), value)}};
    }
    const std::string element = nested_elements(names, value);
    const std::string outer = indentation(text, group.whole.begin);
    const Entry* last =
        group.members.empty() || is_attribute(group.members.back()->name) ? nullptr : group.members.back();
    const std::string inner = last != nullptr && is_first_on_line(text, last->whole.begin)
                                  ? indentation(text, last->whole.begin)
                                  : outer + indentation_step(text, group, "    ");
    const std::size_t close = group.content.end;
    if (text.substr(close).starts_with("/>")) {
        const std::string ending(is_first_on_line(text, group.whole.begin) ? line_ending(text) : "");
        const std::string body = ending.empty() ? element : ending + inner + element + ending + outer;
        return {{group.key_end, group.whole.end, ">" + body + "</" + group.name + ">"}};
    }
    if (is_first_on_line(text, close)) {
        return {insert_lines(text, line_start(text, close), inner + element)};
    }
    return {{close, close, element}};
}

Edits remove_xml(const JobFile& file, const Entry& entry) {
    if (is_attribute(entry.name)) {
        return {{file.text.find_last_not_of(" \t\r\n", entry.whole.begin - 1) + 1, entry.whole.end, ""}};
    }
    return remove_entry(file, entry);
}

} // namespace

const Format xml_format{scan_xml, assign_xml, insert_xml, remove_xml};

} // namespace iosage::jobfiles
