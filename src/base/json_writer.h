#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

/// Appends JSON to a string as it goes, with no tree in between: a dump can be gigabytes, and a
/// diagnosis takes less time than building one would. The output is valid UTF-8 without control
/// characters whatever the input; numbers that are not finite become null.
class JsonWriter {
public:
    enum class Layout { indented, one_line };

    /// `depth` indents a value that the caller places inside an array of its own.
    explicit JsonWriter(std::string& out, Layout layout = Layout::indented, int depth = 0)
        : out_(out), depth_(depth), one_line_from_(layout == Layout::one_line ? depth : never) {}

    /// A container on one line keeps all that it contains on that line.
    JsonWriter& begin_object(Layout layout = Layout::indented) { return begin('{', layout); }
    JsonWriter& begin_array(Layout layout = Layout::indented) { return begin('[', layout); }
    JsonWriter& end_object() { return end('}'); }
    JsonWriter& end_array() { return end(']'); }
    JsonWriter& key(std::string_view name);

    JsonWriter& null() { return token("null"); }
    JsonWriter& value(std::string_view text);
    JsonWriter& value(const char* text) { return value(std::string_view(text)); }
    JsonWriter& value(bool flag) { return token(flag ? "true" : "false"); }
    JsonWriter& value(double number);
    JsonWriter& value(float number);
    JsonWriter& value(std::signed_integral auto number) { return signed_value(number); }
    JsonWriter& value(std::unsigned_integral auto number) { return unsigned_value(number); }
    template <class T> JsonWriter& value(const std::optional<T>& known) { return known ? value(*known) : null(); }
    template <class T> JsonWriter& value(const std::vector<T>& items) {
        begin_array(Layout::one_line);
        for (const T& item : items) {
            value(item);
        }
        return end_array();
    }

    template <class T> JsonWriter& field(std::string_view name, const T& content) { return key(name).value(content); }

private:
    static constexpr int never = INT32_MAX;

    JsonWriter& begin(char bracket, Layout layout);
    JsonWriter& end(char bracket);
    JsonWriter& token(std::string_view text);
    JsonWriter& signed_value(std::int64_t number);
    JsonWriter& unsigned_value(std::uint64_t number);
    void separate();
    void break_line();

    std::string& out_;
    int depth_;
    int one_line_from_;
    bool container_is_empty_ = true;
    bool value_is_due_ = true;
};

} // namespace iosage::inline base
