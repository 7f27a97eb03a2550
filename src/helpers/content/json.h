#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::content {

/// A JSON value as it is written. Unlike a Node, it keeps all digits of a number, and allows NaN and Infinity.
class Json {
public:
    Json() = default;
    static Json read(const std::string& path);

    /// Without white space.
    [[nodiscard]] const std::string& source() const { return source_; }
    /// The same, with the keys of all objects sorted.
    [[nodiscard]] std::string sorted() const;
    [[nodiscard]] bool is_null() const { return source_ == "null"; }
    [[nodiscard]] bool is_text() const { return source_.starts_with('"'); }

    /// These refuse a value of another type, but take null for an empty list or object.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] std::vector<Json> items() const;
    [[nodiscard]] std::map<std::string, Json> members() const;
    /// Null if the key is missing.
    [[nodiscard]] Json operator[](const std::string& key) const;
    /// Refuses keys that are not in this list, which is separated by blanks.
    void allow_keys(std::string_view keys) const;

private:
    explicit Json(std::string_view source) : source_(source) {}

    /// The items of a list, or an object's keys and values in turn.
    [[nodiscard]] std::vector<Json> children(char opening) const;
    [[noreturn]] void refuse_value() const;

    std::string source_ = "null";
};

} // namespace iosage::content
