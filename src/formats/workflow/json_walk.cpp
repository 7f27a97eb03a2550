#include "formats/workflow/json_walk.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "base/text_stream.h"
#include "base/unicode.h"

namespace iosage::workflow {
namespace {

/// A file's text in UTF-8. A LineReader would not do, since JSON may be one line of any length.
class Characters {
public:
    Characters(const InputFile& file, std::size_t& line) : bytes_(file), line_(line) {}

    bool at_end() { return position_ == text_.size() && !fill(); }
    [[nodiscard]] char peek() const { return text_[position_]; }
    void advance() { line_ += text_[position_++] == '\n' ? 1 : 0; }
    /// Whether more was asked for than the file has.
    [[nodiscard]] bool ran_out() const { return text_.empty(); }

private:
    bool fill() {
        position_ = 0;
        text_.resize(64 * KiB);
        text_.resize(stream_.read_fully(text_));
        return !text_.empty();
    }

    RangeStream bytes_;
    TextStream stream_{bytes_};
    std::size_t& line_;
    std::string text_;
    std::size_t position_ = 0;
};

/// What nlohmann's parser reads from. It only ever compares one with the end.
struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    Characters* characters;

    char operator*() const { return characters->peek(); }
    Cursor& operator++() {
        characters->advance();
        return *this;
    }
    bool operator==(const Cursor& /*end*/) const { return characters->at_end(); }
};

} // namespace

/// Passes nlohmann's parse events on.
class JsonEvents {
public:
    using Type = JsonValue::Type;

    JsonEvents(JsonWalk& walk, const InputFile& file) : walk_(walk), file_(file), characters_(file, walk.line_) {}

    void run() { nlohmann::json::sax_parse(Cursor{&characters_}, Cursor{&characters_}, this); }

    bool null() { return pass({Type::null}); }
    bool boolean(bool /*value*/) { return pass({Type::flag}); }
    bool number_integer(std::int64_t value) { return pass_whole(value); }
    bool number_unsigned(std::uint64_t value) { return pass_whole(value); }
    bool number_float(double value, const std::string& digits) { return pass({Type::number, value, digits}); }
    bool string(const std::string& text) { return pass({Type::text, 0, text}); }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
    bool start_object(std::size_t /*size*/) { return pass({Type::table}); }
    bool start_array(std::size_t /*size*/) { return pass({Type::list}); }
    bool end_object() { return end_array(); }
    bool end_array() {
        --depth_;
        walk_.leave();
        return !walk_.stopped_;
    }
    bool key(const std::string& text) {
        key_ = text;
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& cause) {
        if (characters_.ran_out()) {
            throw Error(ErrorKind::truncated, place(),
                        fmt::format("the JSON is cut off after {}", format_count(file_.size(), "byte")),
                        "copy or write the file again");
        }
        // It quotes what was read last, which may be a task's script.
        const std::string message = command_without_secrets(cause.what());
        throw Error(ErrorKind::invalid, place(),
                    "not valid JSON: " + printable(message.substr(message.find(' ') + 1, 200)),
                    "correct the file there, or write it again");
    }

private:
    [[nodiscard]] std::string place() const { return fmt::format("{}:{}", file_.name(), walk_.line_); }

    template <class Whole> bool pass_whole(Whole value) {
        const fmt::format_int digits(value);
        return pass({Type::number, static_cast<double>(value), {digits.data(), digits.size()}});
    }

    bool pass(const JsonValue& value) {
        if (value.opens() && ++depth_ > limits::document_depth) {
            throw Error(ErrorKind::limit, place(),
                        fmt::format("nested deeper than the limit of {} levels", limits::document_depth),
                        "check that this is the file you meant");
        }
        walk_.visit(key_, value);
        key_.clear();
        return !walk_.stopped_;
    }

    JsonWalk& walk_;
    const InputFile& file_;
    Characters characters_;
    std::string key_;
    std::size_t depth_ = 0;
};

void JsonWalk::walk(const InputFile& file) {
    JsonEvents(*this, file).run();
}

} // namespace iosage::workflow
