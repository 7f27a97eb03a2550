#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace iosage::inline base {

/// A value from a JSON or TOML document. Asking for the wrong type or a missing key throws an Error
/// that names the file and the key, and the parsers' heavy headers stay out of the rest of the code.
class Node {
public:
    enum class Type { null, flag, number, text, list, table };

    [[nodiscard]] Type type() const { return type_; }
    /// The key under which its table holds it; for an item of a list, that of the list.
    [[nodiscard]] const std::string& key() const { return key_; }

    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] double number(double lowest, double highest) const;
    [[nodiscard]] std::int64_t integer(std::int64_t lowest, std::int64_t highest) const;
    [[nodiscard]] const std::string& text() const;
    /// A list of texts, or a single one.
    [[nodiscard]] std::vector<std::string> texts() const;
    [[nodiscard]] const std::vector<Node>& items() const;
    /// A table's values in the document's order.
    [[nodiscard]] const std::vector<Node>& members() const;

    [[nodiscard]] const Node* find(std::string_view key) const;
    [[nodiscard]] const Node& at(std::string_view key) const;
    [[nodiscard]] std::string text_or(std::string_view key, std::string_view fallback) const;
    [[nodiscard]] std::vector<std::string> texts_or_none(std::string_view key) const;
    [[nodiscard]] std::span<const Node> items_or_none(std::string_view key) const;
    [[nodiscard]] bool flag_or(std::string_view key, bool fallback) const;

    /// Refuses any other key, so that a typing error does not pass as a default.
    void allow_keys(std::initializer_list<std::string_view> keys) const;

    /// An error about this value.
    [[nodiscard]] Error error(std::string_view cause, std::string_view help) const;
    /// Calls `read`, and makes a usage Error that it throws one about this value.
    template <class Read> auto locate_errors(Read read) const {
        try {
            return read();
        } catch (const Error& fault) {
            throw fault.kind() == ErrorKind::usage ? error(fault.cause(), fault.help()) : fault;
        }
    }

private:
    friend class JsonBuilder;
    friend class TomlBuilder;

    void expect(Type type, std::string_view description) const;

    Type type_ = Type::null;
    std::uint32_t line_ = 0;
    double number_ = 0;
    std::string key_;
    std::string text_;
    std::vector<Node> children_;
    std::shared_ptr<const std::string> source_;
};

/// `source` names the document in errors.
Node parse_json(std::string_view text, const std::string& source);
Node parse_toml(std::string_view text, const std::string& source);

} // namespace iosage::inline base
