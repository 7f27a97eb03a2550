#pragma once

#include "base/csv_reader.h"
#include "formats/workflow/cells.h"
#include "formats/workflow/free_text_rows.h"

namespace iosage::workflow {

/// What tells one kind of table from others. Names are in the form of `column_name`.
struct TableKind {
    /// Whether a row of these names is its header.
    bool (*is_header)(std::span<const std::string> names);
    /// Columns whose writer puts no quotes around separators, each with the same number of them.
    std::vector<std::string_view> with_separators{};
    /// Columns of any text, which their writer neither quotes nor escapes. They read as empty.
    std::vector<std::string_view> with_free_text{};
    /// For finding the end of such a text.
    Fit (*fit)(std::string_view column, std::string_view cell) = nullptr;
};

const TableKind& nextflow_table();
/// Its header's names are also the keys of a benchmark in JSON.
const TableKind& snakemake_table();

/// Whether a text starts, after any blanks, as a JSON table or list does.
bool starts_as_json(std::string_view text);

/// A workflow engine's table. It may still be being written, be joined to one of other columns, and lack quotes.
class TableReader final : private CsvReader {
public:
    using CsvReader::Column;
    using CsvReader::column;
    using CsvReader::header;

    /// Reads up to the header.
    TableReader(Stream& stream, const std::string& source, const TableKind& kind);

    [[nodiscard]] bool has_header() const { return !header_.empty(); }

    /// False after the last row.
    bool next();
    /// Whether the row is the first below a header, whose columns may differ from those before.
    [[nodiscard]] bool follows_header() const { return rows_below_header_ == 1; }
    /// Whether the file ends within the row, so that its last cell may not be whole.
    [[nodiscard]] bool lacks_line_end() const { return !was_ended_; }
    /// Whether the row had too many cells, which were given to the columns `with_separators`.
    [[nodiscard]] bool was_rejoined() const { return was_rejoined_; }
    [[nodiscard]] std::size_t last_column() const { return header_.size() - 1; }

    /// Empty if there is no such column, or the cell says that its value is unknown.
    [[nodiscard]] std::string_view text(Column column) const;
    /// Throws if `parse` refuses the cell. `example` shows what it takes.
    template <class Parse>
    [[nodiscard]] std::optional<double> number(Column column, Parse parse, std::string_view example) const {
        const std::string_view cell = text(column);
        const std::optional<double> value = cell.empty() ? std::nullopt : parse(cell);
        if (!value && !cell.empty()) {
            throw bad_cell(column.value_or(0), example);
        }
        return value;
    }

    [[nodiscard]] Error bad_cell(std::size_t column, std::string_view example) const;
    [[nodiscard]] Error repeated_column(std::size_t column) const;
    [[nodiscard]] Error missing_column(std::string_view names, std::string_view help) const;

    /// Says that the row is a remnant. One that lacks cells is found to be so by `next`.
    void mark_cut_off() { cut_line_ = row_.line; }
    /// A warning about the remnant, if there was one.
    [[nodiscard]] std::optional<std::string> cut_off_warning() const;

private:
    bool read_row() override;
    void look_for_free_text();
    void rejoin_cells();
    [[nodiscard]] bool has_number() const;
    [[nodiscard]] std::vector<std::size_t> columns_among(const std::vector<std::string_view>& names) const;

    const TableKind& kind_;
    std::optional<FreeTextRows> free_text_rows_;
    std::size_t rows_below_header_ = 0;
    std::size_t cut_line_ = 0;
    bool was_ended_ = true;
    bool was_rejoined_ = false;
};

} // namespace iosage::workflow
