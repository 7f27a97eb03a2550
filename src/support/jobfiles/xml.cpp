#include <pugixml.hpp>
#include <set>

#include "support/jobfiles/entry_edits.h"
#include "support/jobfiles/key_search.h"

namespace iosage::jobfiles {
namespace {

/// pugixml tells where nodes start. The cursor goes from there to the quotes and closing tags.
class XmlScanner {
public:
    explicit XmlScanner(std::string_view text) : in_(text) {}

    Outline scan(const pugi::xml_document& document) {
        scan_children(document, outline_.root());
        return std::move(outline_);
    }

private:
    void scan_children(pugi::xml_node parent, Entry& group) {
        for (pugi::xml_node node = parent.first_child(); node && !outline_.gave_up(); node = node.next_sibling()) {
            in_.move_to(static_cast<std::size_t>(node.offset_debug()));
            if (node.type() == pugi::node_element) {
                scan_element(node, group);
            } else if (node.type() != pugi::node_pcdata) {
                // A comment or the like may hold what looks like a closing tag.
                in_.skip_past(node.type() == pugi::node_comment ? "-->" : node.type() == pugi::node_pi ? "?>" : "]]>");
            }
        }
    }

    void scan_element(pugi::xml_node node, Entry& parent) {
        const std::size_t begin = in_.at() - 1;
        in_.take(node.name());
        Entry& element = outline_.add(parent, node.name(), {begin, in_.at()}, Entry::Shape::table);
        scan_attributes(node, element);
        in_.skip_blanks();
        element.content = {in_.at(), in_.at()};
        if (in_.take(">")) {
            element.content.begin = in_.at();
            scan_children(node, element);
            in_.move_to(in_.text().find("</", in_.at()));
            element.content.end = in_.at();
            take_text(node, element);
        }
        in_.skip_past(">");
        element.whole.end = in_.at();
    }

    /// An element that holds only text has it as its value, without the blanks around it.
    void take_text(pugi::xml_node node, Entry& element) const {
        const pugi::xml_node only = node.first_child();
        const std::string_view written = element.content.in(in_.text());
        const std::string_view text = trim(written);
        if (only.type() == pugi::node_pcdata && !only.next_sibling() && !text.empty()) {
            const auto before = static_cast<std::size_t>(text.data() - written.data());
            const std::string_view decoded = only.value();
            element.value =
                decoded.substr(std::min(before, decoded.size()), decoded.size() + text.size() - written.size());
            element.content = {element.content.begin + before, element.content.begin + before + text.size()};
        }
    }

    void scan_attributes(pugi::xml_node node, Entry& element) {
        std::set<std::string_view> seen;
        for (const pugi::xml_attribute attribute : node.attributes()) {
            const std::string name = attribute.name();
            in_.skip_blanks();
            Entry& entry = outline_.add(element, "@" + name, {in_.at(), in_.at() + name.size()});
            if (!seen.insert(attribute.name()).second) {
                outline_.note_fault(in_.at(), "the attribute " + name + " is given twice");
            }
            in_.take_until("'\"");
            entry.content.begin = in_.at();
            if (in_.skip_quoted(false)) {
                entry.value = attribute.value();
            }
            entry.content.end = entry.whole.end = element.key_end = in_.at();
        }
    }

    Cursor in_;
    Outline outline_{NameRule::xml};
};

/// Reads with pugixml, as ADIOS2 does.
/// An element's members are its attributes, then its elements. `key_end` is the end of its last attribute.
Outline read_xml(const JobFile& file) {
    // As UTF-8, bytes pass unchanged and unchecked. pugixml neither expands nor fetches a DOCTYPE's entities.
    constexpr unsigned options = pugi::parse_escapes | pugi::parse_comments | pugi::parse_cdata | pugi::parse_pi;
    pugi::xml_document document;
    const auto result = document.load_buffer(file.text.data(), file.text.size(), options, pugi::encoding_utf8);
    // After a fault, the document holds what came before it.
    const std::size_t end = result ? file.text.size() : static_cast<std::size_t>(result.offset);
    Outline outline = XmlScanner(slice(file.text, 0, end)).scan(document);
    if (!result) {
        outline.give_up(end, lower_case(result.description()));
    }
    return outline;
}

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
    return group.name == "adios-config" && std::ranges::any_of(names, [](const std::string& name) {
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

const Format xml_format{read_xml, assign_xml, insert_xml, remove_xml};

} // namespace iosage::jobfiles
