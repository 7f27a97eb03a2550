#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/document.h"
#include "base/document_limits.h"
#include "base/limits.h"
#include "base/line_reader.h"

namespace iosage::inline base {
namespace {

/// The place of the last character of the string that starts at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const char quote = text[at];
    const std::string mark(text.substr(at).starts_with(std::string(3, quote)) ? 3 : 1, quote);
    const auto is_escaped = [&](std::size_t place) {
        const std::size_t backslashes = place - 1 - text.find_last_not_of('\\', place - 1);
        return quote == '"' && backslashes % 2 == 1;
    };
    for (at = text.find(mark, at + mark.size()); at != std::string_view::npos && is_escaped(at);) {
        at = text.find(mark, at + 1);
    }
    at = std::min(at, text.size());
    return mark.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
}

/// toml++ limits the nesting of values, but overflows the stack on a key with very many dots.
void check_dotted_keys(std::string_view text, const std::string& source) {
    std::size_t dots = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"' || text[at] == '\'') {
            at = end_of_string(text, at);
        } else if (text[at] == '#') {
            at = std::min(text.find('\n', at), text.size()) - 1;
        } else if (text[at] == '\n' || text[at] == ',') {
            dots = 0;
        } else if (text[at] == '.' && ++dots > limits::document_depth) {
            throw too_deep_error(source);
        }
    }
}

} // namespace

/// Builds Nodes from toml++'s tree.
class TomlBuilder {
public:
    explicit TomlBuilder(const std::string& source) : source_(std::make_shared<const std::string>(source)) {}

    [[nodiscard]] Node convert(const toml::node& value, std::string_view key, std::size_t depth) const {
        if (depth == limits::document_depth && !value.is_value()) {
            throw too_deep_error(*source_);
        }
        Node node;
        node.key_ = key;
        node.source_ = source_;
        node.line_ = value.source().begin.line;
        if (const auto* table = value.as_table()) {
            node.type_ = Node::Type::table;
            node.children_.reserve(table->size());
            for (const auto& [name, member] : *table) {
                node.children_.push_back(convert(member, name.str(), depth + 1));
            }
            // toml++ sorts keys by name.
            std::stable_sort(node.children_.begin(), node.children_.end(),
                             [](const Node& a, const Node& b) { return a.line_ < b.line_; });
        } else if (const auto* list = value.as_array()) {
            node.type_ = Node::Type::list;
            node.children_.reserve(list->size());
            for (const toml::node& item : *list) {
                node.children_.push_back(convert(item, key.substr(0, repeated_key_bytes), depth + 1));
            }
        } else if (const auto* text = value.as_string()) {
            node.type_ = Node::Type::text;
            node.text_ = text->get();
        } else if (const auto* flag = value.as_boolean()) {
            node.type_ = Node::Type::flag;
            node.number_ = flag->get() ? 1 : 0;
        } else if (const auto* whole = value.as_integer()) {
            node.type_ = Node::Type::number;
            node.number_ = static_cast<double>(whole->get());
        } else if (const auto* real = value.as_floating_point()) {
            node.type_ = Node::Type::number;
            node.number_ = real->get();
        }
        return node;
    }

private:
    /// Each item has a copy of its list's key.
    static constexpr std::size_t repeated_key_bytes = 64;

    std::shared_ptr<const std::string> source_;
};

Node parse_toml(std::string_view text, const std::string& source) {
    const std::string plain = normalise_text(text, source);
    check_value_count(plain, source);
    check_dotted_keys(plain, source);
    try {
        return TomlBuilder(source).convert(toml::parse(plain), "", 0);
    } catch (const toml::parse_error& failure) {
        throw Error(ErrorKind::invalid, fmt::format("{}:{}", source, failure.source().begin.line),
                    fmt::format("not valid TOML: {}", failure.description()),
                    "correct that line; text needs quotes, as in key = \"text\"");
    }
}

} // namespace iosage::inline base
