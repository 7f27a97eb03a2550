#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace iosage::inline base {

/// A table as people and spreadsheets save it: commas, semicolons, tabs or bars; quoted or padded cells;
/// any line ends; blank rows; titles above the header. Headers match whatever their case and blanks.
class CsvTable {
public:
    struct Row {
        std::size_t line;
        std::vector<std::string> cells;
    };

    /// The header is the first row with a name, in the form of `column_name`, that `is_known` accepts.
    CsvTable(std::string_view bytes, std::string source, const std::function<bool(const std::string&)>& is_known);

    /// Lower case, with underscores for blanks and hyphens.
    static std::string column_name(std::string_view header);

    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    /// Every row has as many cells as the header.
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

    /// Empty for an empty cell or a usual sign for "unknown"; throws if the cell is no number.
    [[nodiscard]] std::optional<double> number(const Row& row, std::size_t column) const;
    [[nodiscard]] Error error(const Row& row, std::string_view cause, std::string_view help) const;

private:
    std::string source_;
    char separator_ = ',';
    std::vector<std::string> header_;
    std::vector<Row> rows_;
};

/// Control characters are escaped, and text that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv_cell(std::string& out, std::string_view text);
void append_csv_row(std::string& out, std::span<const std::string> cells);

} // namespace iosage::inline base
