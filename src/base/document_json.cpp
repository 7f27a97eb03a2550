#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/document.h"
#include "base/document_limits.h"
#include "base/limits.h"
#include "base/text_stream.h"

namespace iosage::inline base {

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
            node.key_ = open_.back()->type_ == Node::Type::table ? key_ : open_.back()->key_.substr(0, 64);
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
