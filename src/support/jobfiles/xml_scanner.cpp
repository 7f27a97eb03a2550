#include "support/jobfiles/xml_scanner.h"

#include <array>
#include <charconv>
#include <set>

#include "base/unicode.h"

namespace iosage::jobfiles {
namespace {

constexpr bool is_xml_name_character(char c) {
    return is_name_character(c) || is_one_of(c, "-.:") || static_cast<unsigned char>(c) >= 0x80;
}

std::optional<char32_t> entity_named(std::string_view name) {
    constexpr std::array<std::string_view, 5> names{"lt", "gt", "amp", "quot", "apos"};
    if (const auto* found = std::find(names.begin(), names.end(), name); found != names.end()) {
        return U"<>&\"'"[found - names.begin()];
    }
    const bool is_hexadecimal = name.starts_with("#x");
    std::uint32_t code = 0;
    if (name.starts_with('#')) {
        std::from_chars(name.begin() + (is_hexadecimal ? 2 : 1), name.end(), code, is_hexadecimal ? 16 : 10);
    }
    return code == 0 || code > 0x10FFFF ? std::nullopt : std::optional<char32_t>(code);
}

std::string decode_entities(std::string_view text) {
    constexpr std::size_t longest_entity = 10;
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t end = text[at] == '&' ? text.substr(at, longest_entity).find(';') : std::string_view::npos;
        if (const auto code =
                end == std::string_view::npos ? std::nullopt : entity_named(text.substr(at + 1, end - 1))) {
            append_utf8(decoded, *code);
            at += end;
        } else {
            decoded += text[at];
        }
    }
    return decoded;
}

class XmlScanner {
public:
    explicit XmlScanner(std::string_view text) : in_(text) {}

    Outline scan() {
        scan_content(outline_.root());
        if (!in_.done()) {
            outline_.give_up(in_.at(), "the closing tag closes no element");
        } else if (outline_.root().members.empty()) {
            outline_.give_up(0, "there is no element");
        }
        return std::move(outline_);
    }

private:
    bool skip_section(std::string_view open, std::string_view close) {
        const std::size_t begin = in_.at();
        if (!in_.take(open)) {
            return false;
        }
        if (!in_.skip_past(close)) {
            outline_.give_up(begin, std::string(open) + " does not end with " + std::string(close));
        }
        return true;
    }

    /// Returns whether the content is only text.
    bool scan_content(Entry& element) {
        bool is_text = true;
        for (in_.take_until("<"); !in_.done() && !in_.sees("</") && !outline_.gave_up(); in_.take_until("<")) {
            is_text = false;
            if (skip_section("<!--", "-->") || skip_section("<![CDATA[", "]]>") || skip_section("<?", "?>")) {
                continue;
            }
            if (in_.take("<!")) {
                // The declarations within a DOCTYPE's brackets come round here one by one.
                in_.take_until("[>");
            } else {
                scan_element(element);
            }
        }
        return is_text;
    }

    void scan_element(Entry& parent) {
        const std::size_t begin = in_.at();
        in_.advance();
        const std::string_view name = in_.take_while(is_xml_name_character);
        if (name.empty()) {
            outline_.give_up(begin, "< is not followed by a name");
            return;
        }
        Entry& element = outline_.add(parent, name, {begin, in_.at()}, Entry::Shape::table);
        scan_attributes(element);
        element.content = {in_.at(), in_.at()};
        if (in_.take(">") && !outline_.gave_up()) {
            scan_body(element);
        } else if (!in_.take("/>")) {
            outline_.give_up(begin, "the tag <" + element.name + " does not end with >");
        }
        element.whole.end = in_.at();
    }

    void scan_body(Entry& element) {
        const std::size_t begin = in_.at();
        const bool is_text = scan_content(element);
        element.content = {begin, in_.at()};
        if (const std::string_view text = trim(in_.since(begin)); is_text && !text.empty()) {
            element.value = decode_entities(text);
            element.content.begin = static_cast<std::size_t>(text.data() - in_.text().data());
            element.content.end = element.content.begin + text.size();
        }
        const bool is_closed = in_.take("</") && in_.take_while(is_xml_name_character) == element.name;
        in_.skip_blanks();
        if (!is_closed || !in_.take(">")) {
            outline_.give_up(element.whole.begin, "<" + element.name + "> is not closed");
        }
    }

    void scan_attributes(Entry& element) {
        std::set<std::string_view> seen;
        for (in_.skip_blanks(); is_xml_name_character(in_.peek()) && !outline_.gave_up(); in_.skip_blanks()) {
            const std::size_t begin = in_.at();
            const std::string_view name = in_.take_while(is_xml_name_character);
            Entry& attribute = outline_.add(element, "@" + std::string(name), {begin, in_.at()});
            in_.skip_blanks();
            const bool has_equals = in_.take("=");
            in_.skip_blanks();
            const std::size_t quote = in_.at();
            if (!has_equals || !is_quote(in_.peek()) || !in_.skip_quoted(false)) {
                outline_.give_up(begin, "the attribute " + std::string(name) + " has no value in quotes");
                return;
            }
            if (!seen.insert(name).second) {
                outline_.note_fault(begin, "the attribute " + std::string(name) + " is given twice");
            }
            attribute.content = {quote, in_.at()};
            attribute.whole.end = element.key_end = in_.at();
            attribute.value = decode_entities(slice(in_.text(), quote + 1, in_.at() - 1));
        }
    }

    Cursor in_;
    Outline outline_{NameRule::xml};
};

} // namespace

Outline scan_xml(const JobFile& file) {
    return XmlScanner(file.text).scan();
}

} // namespace iosage::jobfiles
