#include "support/jobfiles/xml_scanner.h"

#include <pugixml.hpp>
#include <set>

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

} // namespace

Outline scan_xml(const JobFile& file) {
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

} // namespace iosage::jobfiles
