#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/document.h"
#include "base/line_reader.h"

namespace iosage {

/// Builds Nodes from toml++'s tree, whose depth that library limits.
class TomlBuilder {
public:
    explicit TomlBuilder(const std::string& source) : source_(std::make_shared<const std::string>(source)) {}

    [[nodiscard]] Node convert(const toml::node& value, std::string_view key) const {
        Node node;
        node.key_ = key;
        node.source_ = source_;
        node.line_ = value.source().begin.line;
        if (const auto* table = value.as_table()) {
            node.type_ = Node::Type::table;
            for (const auto& [name, member] : *table) {
                node.children_.push_back(convert(member, name.str()));
            }
            // toml++ sorts keys by name.
            std::stable_sort(node.children_.begin(), node.children_.end(),
                             [](const Node& a, const Node& b) { return a.line_ < b.line_; });
        } else if (const auto* list = value.as_array()) {
            node.type_ = Node::Type::list;
            for (const toml::node& item : *list) {
                node.children_.push_back(convert(item, key));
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
    std::shared_ptr<const std::string> source_;
};

Node parse_toml(std::string_view text, const std::string& source) {
    try {
        return TomlBuilder(source).convert(toml::parse(normalise_text(text, source)), "");
    } catch (const toml::parse_error& failure) {
        throw Error(ErrorKind::invalid, fmt::format("{}:{}", source, failure.source().begin.line),
                    fmt::format("not valid TOML: {}", failure.description()),
                    "correct that line; text needs quotes, as in key = \"text\"");
    }
}

} // namespace iosage
