#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/numbering.h"
#include "support/sqlite/database.h"

namespace iosage::python {

/// A column as pandas holds it. Its kind widens, from integer to real to text, if a value needs that.
class Column {
public:
    /// An `id` is unsigned. A `list` holds JSON arrays as text.
    enum class Kind : char { flag = 'b', integer = 'i', id = 'u', real = 'r', text = 't', list = 'l' };

    Column(std::string title, Kind first_kind) : name(std::move(title)), kind(first_kind) {}

    void reserve(std::size_t rows);
    void add_unknown();
    void add_integer(std::int64_t value);
    void add_real(double value);
    void add_text(std::string_view value);
    void add_name(std::string_view value) { codes.push_back(code_of(value)); }
    void add_value(const sqlite::Value& value);
    void add_integer(std::optional<std::int64_t> value) { value ? add_integer(*value) : add_unknown(); }
    void add_real(std::optional<double> value) { value ? add_real(*value) : add_unknown(); }

    /// What stands for a name in `codes`. An empty name is unknown.
    std::int32_t code_of(std::string_view value);
    /// Makes `categories`: sorted, distinct and valid UTF-8.
    void finish();

    std::string name;
    Kind kind;
    /// Of flags, integers and ids.
    std::vector<std::int64_t> integers;
    std::vector<std::uint8_t> is_unknown;
    /// NaN is unknown.
    std::vector<double> reals;
    /// Places in `categories`; -1 is unknown.
    std::vector<std::int32_t> codes;
    std::vector<std::string> categories;

private:
    [[nodiscard]] bool holds_text() const { return kind == Kind::text || kind == Kind::list; }
    void widen(Kind wider);

    Numbering texts_;
};

/// References to its columns stay valid as more are added.
using Frame = std::deque<Column>;

void add_row(Frame& frame, const sqlite::Row& row);

} // namespace iosage::python
