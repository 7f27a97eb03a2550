#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/line_reader.h"

namespace iosage::inline base {

/// Lower case, with underscores for blanks and hyphens.
std::string column_name(std::string_view header);
/// An empty cell, or a usual sign for "unknown".
bool is_unknown(std::string_view cell);

/// The cells of one row, without their quotes and padding.
class CsvRow {
public:
    /// Starts a row, or continues a quoted cell that the line before left open.
    void split(std::string_view text, char separator, bool is_continued = false);
    /// Makes one cell of `column` and the `more` that follow it.
    void join(std::size_t column, std::size_t more);

    /// Empty beyond the last cell.
    [[nodiscard]] std::string_view operator[](std::size_t column) const;
    [[nodiscard]] std::size_t size() const { return ends_.size(); }
    /// Up to the last cell that is not empty.
    [[nodiscard]] std::size_t filled_size() const;
    /// All its cells, with a separator between each two.
    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] bool is_in_quotes() const { return is_in_quotes_; }

    std::size_t line = 0;

private:
    [[nodiscard]] std::size_t start_of(std::size_t column) const { return column == 0 ? 0 : ends_[column - 1] + 1; }

    std::string text_;
    std::vector<std::size_t> ends_;
    bool is_in_quotes_ = false;
};

/// Streams a table as people and spreadsheets save it: any usual separator; quoted or padded cells; blank rows and
/// comments; titles above the header; the header again where files were joined. Names are those of `column_name`.
class CsvReader {
public:
    using Column = std::optional<std::size_t>;
    using HeaderTest = std::function<bool(std::span<const std::string> names)>;

    /// Reads up to the header, which is the first row that passes the test.
    CsvReader(Stream& stream, const std::string& source, HeaderTest is_header, std::string_view separators = ",;\t|");
    virtual ~CsvReader() = default;

    /// For a header that has one of these names.
    static HeaderTest naming(std::vector<std::string> names);

    /// Empty if none was found.
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    /// Throws if two columns have the name.
    [[nodiscard]] Column column(std::string_view name) const;

    /// Null after the last row. A row may be shorter than the header, and is valid until the next call.
    const CsvRow* next_row();

    /// Empty if the cell `is_unknown`; throws if it is no number.
    [[nodiscard]] std::optional<double> number(const CsvRow& row, std::size_t column) const;
    [[nodiscard]] Error error(std::size_t line, std::string_view cause, std::string_view help) const;

protected:
    /// Puts the next row, whatever it holds, into `row_`.
    virtual bool read_row();
    /// The same, but past blank rows and comments.
    bool read_filled_row();
    /// Whether `row_` is a header, which then replaces the one before.
    bool take_header();
    /// Throws if `row_` has more than `most` cells with something in them.
    void check_width(std::size_t most) const;

    LineReader lines_;
    std::string source_;
    HeaderTest is_header_;
    char separator_ = ',';
    std::vector<std::string> header_;
    std::size_t header_line_ = 0;
    CsvRow row_;

private:
    [[nodiscard]] Error unclosed_quote() const;

    /// With the columns at its end that have no name.
    CsvRow header_row_;
    std::int64_t missing_cells_ = 0;
};

} // namespace iosage::inline base
