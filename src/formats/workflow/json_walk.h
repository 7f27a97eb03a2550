#pragma once

#include <string_view>

#include "base/input_file.h"

namespace iosage::workflow {

/// A value, or the start of one that holds others. Its text is valid during the call that it is passed to.
struct JsonValue {
    enum class Type : std::uint8_t { null, flag, number, text, list, table };

    Type type;
    double number = 0;
    std::string_view text{};

    [[nodiscard]] bool opens() const { return type == Type::list || type == Type::table; }
};

/// Goes through a JSON text of any size without keeping it.
class JsonWalk {
public:
    JsonWalk() = default;
    JsonWalk(const JsonWalk&) = delete;
    JsonWalk& operator=(const JsonWalk&) = delete;
    virtual ~JsonWalk() = default;

    /// Throws an Error with the position if the text is cut off or is not JSON.
    void walk(const InputFile& file);

protected:
    /// `key` is empty for the items of a list.
    virtual void visit(std::string_view key, const JsonValue& value) = 0;
    /// The end of a list or a table.
    virtual void leave() = 0;

    void stop() { stopped_ = true; }
    [[nodiscard]] std::size_t line() const { return line_; }

private:
    friend class JsonEvents;

    std::size_t line_ = 1;
    bool stopped_ = false;
};

} // namespace iosage::workflow
