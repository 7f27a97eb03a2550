#include "formats/workflow/free_text_rows.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace iosage::workflow {
namespace {

/// So many fitting cells are no accident.
constexpr int convincing = 3;

std::string_view spanned(std::span<const std::string_view> cells) {
    return {cells.front().data(), cells.back().data() + cells.back().size()};
}

std::string_view without_quotes(std::string_view cell) {
    return cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"') ? cell.substr(1, cell.size() - 2) : cell;
}

/// "align (a, b)" or a cell in quotes, cut at a separator.
bool is_unclosed(std::string_view cell, char opening, char closing) {
    return opening == closing
               ? cell.starts_with(opening) && (cell.size() == 1 || !cell.ends_with(closing))
               : contains(cell, " (") && std::ranges::count(cell, opening) > std::ranges::count(cell, closing);
}

} // namespace

std::optional<FreeTextRows::Row> FreeTextRows::take_line() {
    if (ahead_) {
        return std::exchange(ahead_, std::nullopt);
    }
    const std::optional<std::string_view> line = lines_.next();
    return line ? std::optional(Row{std::string(*line), lines_.line_number(), lines_.line_was_ended()}) : std::nullopt;
}

std::vector<std::string_view> FreeTextRows::cells_of(std::string_view line) const {
    std::vector<std::string_view> pieces = split(line, layout_.separator);
    if (layout_.separator == '\t') {
        return pieces;
    }
    // Other separators occur in names and numbers too. A script's quotes need not close, so the search is short.
    constexpr std::size_t most_pieces = 6;
    std::vector<std::string_view> cells;
    for (std::size_t first = 0, count = 1; first < pieces.size(); first += count) {
        const auto is_open = [&] {
            const std::string_view cell = spanned(Cells(pieces).subspan(first, count));
            return is_unclosed(cell, '"', '"') || is_unclosed(cell, '(', ')');
        };
        for (count = 1; is_open() && count < most_pieces && first + count < pieces.size();) {
            ++count;
        }
        count = is_open() ? 1 : count;
        cells.push_back(spanned(Cells(pieces).subspan(first, count)));
    }
    return cells;
}

std::optional<int> FreeTextRows::fitting(Cells cells, std::size_t first) const {
    int yes = 0;
    int no = 0;
    bool has_text = false;
    for (const std::string_view cell : cells) {
        const std::string_view text = without_quotes(cell);
        // A script's lines are indented.
        if (first == 0 && (cell.empty() || cell.starts_with(' '))) {
            return std::nullopt;
        }
        const Fit fit = layout_.fit(layout_.header[first++], trim(text));
        yes += fit == Fit::yes ? 1 : 0;
        no += fit == Fit::no ? 1 : 0;
        has_text = has_text || !trim(text).empty();
    }
    // A row with one bad cell among good ones is left to the reader, which names the cell.
    return has_text && (no == 0 || yes > no) ? std::optional(yes - no) : std::nullopt;
}

std::optional<std::string_view> FreeTextRows::start_in(std::string_view line, int least_fitting) const {
    const std::size_t count = layout_.free_columns.front();
    if (count == 0) {
        return least_fitting == 0 ? std::optional(line.substr(0, 0)) : std::nullopt;
    }
    const std::vector<std::string_view> cells = cells_of(line);
    if (cells.size() <= count || fitting(Cells(cells).first(count), 0) < least_fitting) {
        return std::nullopt;
    }
    return std::string_view(line.data(), cells[count].data());
}

std::optional<std::string_view> FreeTextRows::end_in(std::string_view line) const {
    const std::size_t first = layout_.free_columns.back() + 1;
    const std::size_t count = layout_.header.size() - first;
    if (count == 0) {
        return line.substr(line.size());
    }
    const std::vector<std::string_view> cells = cells_of(line);
    if (cells.size() <= count || !fitting(Cells(cells).last(count), first)) {
        return std::nullopt;
    }
    return line.substr(line.size() - spanned(Cells(cells).last(count)).size() - 1);
}

/// From the first free text to the last, without them. Empty if the cells between two cannot be found.
std::optional<std::string> FreeTextRows::between(std::string_view text) const {
    std::string result = "-";
    const std::vector<std::size_t>& free = layout_.free_columns;
    const std::vector<std::string_view> cells = free.size() > 1 ? cells_of(text) : std::vector<std::string_view>();
    std::size_t from = 1;
    for (std::size_t index = 1; index < free.size(); ++index) {
        const std::size_t count = free[index] - free[index - 1] - 1;
        std::optional<int> best;
        std::size_t place = from;
        for (std::size_t at = from; count > 0 && at + count < cells.size(); ++at) {
            const Cells group = Cells(cells).subspan(at, count);
            const std::optional<int> score = fitting(group, free[index - 1] + 1);
            if (score > best && !contains(spanned(group), "\n")) {
                best = score;
                place = at;
            }
        }
        if (count > 0 && !best) {
            return std::nullopt;
        }
        if (count > 0) {
            result.append(1, layout_.separator).append(spanned(Cells(cells).subspan(place, count)));
        }
        result.append(1, layout_.separator).append("-");
        from = place + count + 1;
    }
    return result;
}

std::optional<FreeTextRows::Row> FreeTextRows::next() {
    std::optional<Row> row = take_line();
    if (!row || layout_.is_header(row->text) || trim(row->text).empty()) {
        return row;
    }
    const std::optional<std::string_view> found = start_in(row->text);
    if (!found) {
        return row;
    }
    const std::string start(*found);
    const bool is_text_last = layout_.free_columns.back() + 1 == layout_.header.size();
    std::string text = row->text.substr(start.size());
    std::optional<std::string> end(end_in(text));
    while ((ahead_ = take_line())) {
        const std::string& line = ahead_->text;
        const bool is_remnant = end && !is_text_last && !ahead_->was_ended && !end_in(line);
        if (is_remnant || start_in(line, end ? 0 : convincing) || layout_.is_header(line)) {
            break;
        }
        if (!trim(line).empty() && !(end && line.starts_with('#'))) {
            end = end_in(line);
            row->was_ended = ahead_->was_ended;
        }
        if (contains(line, {&layout_.separator, 1}) && text.size() < limits::line_bytes) {
            text.append("\n").append(line);
        }
        ahead_.reset();
    }
    const std::optional<std::string> middle = between(text);
    row->text = start + (end && middle ? *middle + *end : "-");
    return row;
}

} // namespace iosage::workflow
