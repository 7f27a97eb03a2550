#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/line_reader.h"
#include "base/node.h"
#include "base/text_stream.h"

namespace iosage::inline base {
namespace {

/// Each item has a copy of its list's key.
constexpr std::size_t repeated_key_bytes = 64;

Error too_deep_error(std::string_view source) {
    return {ErrorKind::limit, source, fmt::format("nested deeper than the limit of {} levels", limits::document_depth),
            "check that this is the file you meant"};
}

/// Throws before any memory is taken for them if a JSON or TOML text has too many values.
void check_value_count(std::string_view text, std::string_view source) {
    // One of these comes before each value. Those within texts count too, but are never that many.
    const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{' || c == '='; };
    if (text.size() > limits::document_values &&
        static_cast<std::size_t>(std::ranges::count_if(text, starts_value)) > limits::document_values) {
        throw Error(ErrorKind::limit, source,
                    fmt::format("more than the limit of {}", format_count(limits::document_values, "value")),
                    "check that this is the file you meant");
    }
}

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
            std::ranges::stable_sort(node.children_, {}, &Node::line_);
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

/// Builds Nodes from nlohmann's parse events.
class JsonBuilder {
public:
    explicit JsonBuilder(const std::string& source) : source_(std::make_shared<const std::string>(source)) {}

    Node take() { return std::move(root_); }

    bool null() { return add_number(Node::Type::null, 0); }
    bool boolean(bool value) { return add_number(Node::Type::flag, value ? 1 : 0); }
    bool number_integer(std::int64_t value) { return add_number(Node::Type::number, static_cast<double>(value)); }
    bool number_unsigned(std::uint64_t value) { return add_number(Node::Type::number, static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*digits*/) { return add_number(Node::Type::number, value); }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool string(std::string& value) {
        add(Node::Type::text).text_ = std::move(value);
        return true;
    }
    bool key(std::string& value) {
        key_ = std::move(value);
        return true;
    }
    bool start_object(std::size_t /*size*/) { return open(Node::Type::table); }
    bool start_array(std::size_t /*size*/) { return open(Node::Type::list); }
    bool end_object() { return end_array(); }
    bool end_array() {
        open_.pop_back();
        return true;
    }
    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& cause) {
        const std::string_view message = cause.what();
        throw Error(ErrorKind::invalid, *source_,
                    fmt::format("not valid JSON: {:.200}", message.substr(message.find(' ') + 1)),
                    "correct the file, or make it again");
    }

private:
    static constexpr std::size_t usual_children = 2;

    Node& add(Node::Type type) {
        Node& node = open_.empty() ? root_ : open_.back()->children_.emplace_back();
        if (!open_.empty()) {
            node.key_ =
                open_.back()->type_ == Node::Type::table ? key_ : open_.back()->key_.substr(0, repeated_key_bytes);
        }
        node.type_ = type;
        node.source_ = source_;
        return node;
    }
    bool add_number(Node::Type type, double value) {
        add(type).number_ = value;
        return true;
    }
    bool open(Node::Type type) {
        if (open_.size() == limits::document_depth) {
            throw too_deep_error(*source_);
        }
        open_.push_back(&add(type));
        open_.back()->children_.reserve(usual_children);
        return true;
    }

    std::shared_ptr<const std::string> source_;
    Node root_;
    std::vector<Node*> open_;
    std::string key_;
};

Node parse_json(std::string_view text, const std::string& source) {
    const std::string decoded = decode_text(text);
    check_value_count(decoded, source);
    JsonBuilder builder(source);
    nlohmann::json::sax_parse(decoded.begin(), decoded.end(), &builder);
    return builder.take();
}

} // namespace iosage::inline base
