#pragma once

#include <memory>

#include "base/json_writer.h"
#include "base/output_file.h"
#include "render/format.h"
#include "support/sqlite/database.h"

namespace iosage::render {

struct Column {
    enum class Type : char { integer = 'i', real = 'r', text = 't' };

    std::string name;
    Type type = Type::text;
};

/// A number that text and CSV show with so many decimals.
struct Fixed {
    double number;
    int decimals;
};

/// One value of a row that is being written. It does not own its text. An empty optional is unknown.
struct Cell {
    Cell() = default;
    Cell(bool flag) : value(flag) {}
    Cell(std::signed_integral auto whole) : value(std::int64_t{whole}) {}
    Cell(std::unsigned_integral auto whole) : value(std::uint64_t{whole}) {}
    Cell(double real) : value(real) {}
    Cell(std::optional<double> real, int decimals) : value(real ? Value(Fixed{*real, decimals}) : Value()) {}
    Cell(const std::convertible_to<std::string_view> auto& text) : value(std::string_view(text)) {}
    template <class T> Cell(const std::optional<T>& known) : Cell(known ? Cell(*known) : Cell()) {}
    Cell(const sqlite::Value& stored);

    /// Hands over what a database or a data frame keeps: std::monostate, std::int64_t, double or std::string_view.
    void visit_stored(const auto& take) const {
        std::visit(
            [&]<class T>(const T& content) {
                if constexpr (std::integral<T>) {
                    take(static_cast<std::int64_t>(content));
                } else if constexpr (std::same_as<T, Fixed>) {
                    take(content.number);
                } else {
                    take(content);
                }
            },
            value);
    }
    void write(JsonWriter& json) const;

    using Value = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, Fixed, std::string_view>;
    Value value;
};

/// An argument that lists cells, in braces or in a vector.
struct Cells : std::span<const Cell> {
    Cells(std::initializer_list<Cell> cells) : span(cells) {}
    Cells(const std::vector<Cell>& cells) : span(cells) {}
};

template <class T> std::vector<Cell> cells_of(const std::vector<T>& values) {
    return std::vector<Cell>(values.begin(), values.end());
}

std::vector<Cell> names_of(const std::vector<Column>& columns);

/// Control characters are escaped, and text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_cell(std::string& out, const Cell& cell);
void append_csv_row(std::string& out, Cells cells);
/// An object on one line.
void append_json_row(std::string& out, const std::vector<Column>& columns, Cells cells);

/// Streams a table of any length as tab-separated text, CSV, JSON lines or Parquet.
class TableWriter {
public:
    /// Throws if Parquet is asked for and its optional component is missing.
    static std::unique_ptr<TableWriter> open(OutputFile& out, Format format, std::vector<Column> columns);
    virtual ~TableWriter() = default;

    virtual void write(Cells cells) = 0;
    /// The output is then ready to be committed.
    virtual void finish() {}
};

} // namespace iosage::render
