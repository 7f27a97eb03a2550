#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/line_reader.h"

namespace iosage::workflow {

/// What a cell says about whether it stands in its column.
enum class Fit { no, unknown, yes };

/// Finds the rows of a table in which some columns hold any text, such as a script, with its separators, quotes and
/// line ends as they are. Only the look of the cells around that text tells where it ends. The text itself is dropped.
class FreeTextRows {
public:
    struct Layout {
        std::vector<std::string> header;
        /// In their order; at least one.
        std::vector<std::size_t> free_columns;
        char separator;
        Fit (*fit)(std::string_view column, std::string_view cell);
        /// For tables that were joined end to end.
        std::function<bool(std::string_view line)> is_header;
    };

    struct Row {
        /// On one line, with "-" for each free text. It lacks cells if the row does.
        std::string text;
        std::size_t line = 0;
        bool was_ended = true;
    };

    FreeTextRows(LineReader& lines, Layout layout) : lines_(lines), layout_(std::move(layout)) {}

    /// A header is the last that it gives: the next line is then still unread.
    std::optional<Row> next();

private:
    using Cells = std::span<const std::string_view>;

    std::optional<Row> take_line();
    [[nodiscard]] std::vector<std::string_view> cells_of(std::string_view line) const;
    /// How many more of the cells fit the columns from `first` on than do not; empty unless most do.
    [[nodiscard]] std::optional<int> fitting(Cells cells, std::size_t first) const;
    /// Each is the cells of the line that stand before or after the free texts, if it has them.
    [[nodiscard]] std::optional<std::string_view> start_in(std::string_view line, int least_fitting = 0) const;
    [[nodiscard]] std::optional<std::string_view> end_in(std::string_view line) const;
    [[nodiscard]] std::optional<std::string> between(std::string_view text) const;

    LineReader& lines_;
    Layout layout_;
    std::optional<Row> ahead_;
};

} // namespace iosage::workflow
