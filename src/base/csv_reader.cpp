#include "base/csv_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"

namespace iosage::inline base {

std::string column_name(std::string_view header) {
    std::string name = lower_case(trim(header));
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
    return name;
}

bool is_unknown(std::string_view cell) {
    constexpr auto signs = std::to_array<std::string_view>({"-", "?", "na", "n/a", "#n/a", "nan", "null", "none"});
    return cell.empty() ||
           (cell.size() <= 4 && !is_digit(cell[0]) && std::ranges::find(signs, lower_case(cell)) != signs.end());
}

void CsvRow::split(std::string_view text, char separator, bool is_continued) {
    if (is_continued) {
        ends_.pop_back();
        text_ += '\n';
    } else {
        text_.clear();
        ends_.clear();
        is_in_quotes_ = false;
    }
    // Most rows have no quotes, and can be copied whole.
    if (!is_continued && text.find('"') == std::string_view::npos) {
        text_ = text;
        for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator, at + 1)) {
            ends_.push_back(at);
        }
        text = "";
    }
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == separator && !is_in_quotes_) {
            ends_.push_back(text_.size());
        } else if (c == '"' && is_in_quotes_ && text.substr(at + 1).starts_with('"')) {
            ++at;
        } else if (c == '"' && (is_in_quotes_ || trim(std::string_view(text_).substr(start_of(size()))).empty())) {
            is_in_quotes_ = !is_in_quotes_;
            continue;
        }
        text_ += c;
    }
    ends_.push_back(text_.size());
}

void CsvRow::join(std::size_t column, std::size_t more) {
    const auto first = ends_.begin() + static_cast<std::ptrdiff_t>(column);
    ends_.erase(first, first + static_cast<std::ptrdiff_t>(more));
}

std::string_view CsvRow::operator[](std::size_t column) const {
    if (column >= size()) {
        return "";
    }
    constexpr std::string_view no_break_space = "\u00A0";
    std::string_view cell = trim(text().substr(start_of(column), ends_[column] - start_of(column)));
    while (cell.starts_with(no_break_space) || cell.ends_with(no_break_space)) {
        const std::size_t skipped = cell.starts_with(no_break_space) ? no_break_space.size() : 0;
        cell = trim(cell.substr(skipped, cell.size() - no_break_space.size()));
    }
    return cell;
}

std::size_t CsvRow::filled_size() const {
    std::size_t count = size();
    while (count > 0 && (*this)[count - 1].empty()) {
        --count;
    }
    return count;
}

CsvReader::CsvReader(Stream& stream, const std::string& source, HeaderTest is_header, std::string_view separators)
    : lines_(stream, source), source_(source), is_header_(std::move(is_header)) {
    constexpr std::size_t most_title_lines = 50;
    std::optional<std::string_view> line;
    while (header_.empty() && lines_.line_number() <= most_title_lines && (line = lines_.next())) {
        row_.line = lines_.line_number();
        for (const char separator : separators) {
            // Blanks beside another separator are padding.
            if (line->find(separator) == std::string_view::npos || (separator == ' ' && !header_.empty())) {
                continue;
            }
            // A name may hold another separator, so the one that gives the most columns is taken.
            if (row_.split(*line, separator); row_.size() > header_row_.size() && take_header()) {
                separator_ = separator;
            }
        }
    }
}

CsvReader::HeaderTest CsvReader::naming(std::vector<std::string> names) {
    return [wanted = std::move(names)](std::span<const std::string> found) {
        return std::ranges::find_first_of(found, wanted) != found.end();
    };
}

bool CsvReader::take_header() {
    std::vector<std::string> names;
    for (std::size_t column = 0, count = row_.filled_size(); column < count; ++column) {
        names.push_back(column_name(row_[column]));
    }
    if (!is_header_(names)) {
        return false;
    }
    header_ = std::move(names);
    header_line_ = row_.line;
    header_row_ = row_;
    return true;
}

CsvReader::Column CsvReader::column(std::string_view name) const {
    const auto found = std::ranges::find(header_, column_name(name));
    if (found == header_.end()) {
        return std::nullopt;
    }
    if (std::find(found + 1, header_.end(), *found) != header_.end()) {
        throw error(header_line_, fmt::format("two columns are named {}", *found), "remove or rename one");
    }
    return static_cast<std::size_t>(found - header_.begin());
}

bool CsvReader::read_row() {
    std::optional<std::string_view> line = lines_.next();
    if (!line) {
        return false;
    }
    row_.line = lines_.line_number();
    row_.split(*line, separator_);
    while (row_.is_in_quotes() && row_.text().size() <= limits::line_bytes && (line = lines_.next())) {
        row_.split(*line, separator_, true);
    }
    // On the last line it may only be cut off, which is for the caller to judge.
    if (row_.is_in_quotes() && lines_.line_number() > row_.line) {
        throw unclosed_quote();
    }
    return true;
}

bool CsvReader::read_filled_row() {
    while (!header_.empty() && read_row()) {
        const bool is_comment = row_.size() < header_.size() && row_[0].starts_with('#');
        if (row_.filled_size() > 0 && !is_comment) {
            return true;
        }
    }
    return false;
}

void CsvReader::check_width(std::size_t most) const {
    if (row_.size() > most && row_.filled_size() > most) {
        throw error(row_.line, fmt::format("{} cells, but the header has {}", row_.filled_size(), most),
                    "put quotes around a cell that holds the separator");
    }
}

const CsvRow* CsvReader::next_row() {
    while (read_filled_row()) {
        if (row_.is_in_quotes()) {
            throw unclosed_quote();
        }
        check_width(header_row_.size());
        missing_cells_ += static_cast<std::int64_t>(header_row_.size()) - std::ssize(row_.text()) - 1;
        if (missing_cells_ > static_cast<std::int64_t>(limits::missing_cells)) {
            throw error(row_.line,
                        fmt::format("most rows have far fewer cells than the header's {}", header_row_.size()),
                        "check that this is the table you meant");
        }
        if (row_.text() != header_row_.text()) {
            return &row_;
        }
    }
    return nullptr;
}

std::optional<double> CsvReader::number(const CsvRow& row, std::size_t column) const {
    std::string cell(row[column]);
    // Spreadsheets separate with semicolons where the decimal sign is a comma.
    if (separator_ == ';') {
        std::ranges::replace(cell, ',', '.');
    }
    const std::optional<double> value = parse_real(cell);
    if (!value && !is_unknown(cell)) {
        throw error(row.line, fmt::format("\"{}\" in column {} is not a number", row[column], header_[column]),
                    "write it like 1234.5, without units or thousands separators");
    }
    return value;
}

Error CsvReader::error(std::size_t line, std::string_view cause, std::string_view help) const {
    // A cell that has slipped into the wrong column may be a command line.
    return {ErrorKind::invalid, fmt::format("{}:{}", source_, line), remove_secrets(cause).text, help};
}

Error CsvReader::unclosed_quote() const {
    return error(row_.line, "a quote is never closed", "close it, and double any quote inside a cell");
}

} // namespace iosage::inline base
