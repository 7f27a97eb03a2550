#include "formats/workflow/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::workflow {
namespace {

constexpr std::size_t lines_above_header = 50;
/// Nextflow takes any separator. The usual ones come first.
constexpr std::string_view separators = "\t,;|:~^!@#$&*+=/\\ ";
/// Each of several joined files may have begun with one.
constexpr std::string_view byte_order_mark = "\uFEFF";

} // namespace

TableReader::TableReader(Stream& stream, const std::string& source, const TableKind& kind)
    : lines_(stream, source), source_(source), kind_(kind) {
    while (lines_.line_number() <= lines_above_header) {
        const std::optional<std::string_view> line = lines_.next();
        if (!line) {
            return;
        }
        for (const char separator : separators) {
            if (line->find(separator) == std::string_view::npos) {
                continue;
            }
            if (split_line(*line, separator); take_header()) {
                separator_ = separator;
                look_for_free_text();
                return;
            }
        }
    }
}

void TableReader::split_line(std::string_view line, char separator) {
    line_ = lines_.line_number();
    row_.clear();
    ends_.clear();
    in_quotes_ = false;
    continue_row(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0), separator);
}

void TableReader::continue_row(std::string_view line, char separator) {
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (c == separator && !in_quotes_) {
            ends_.push_back(row_.size());
        } else if (c == '"' && in_quotes_ && line.substr(at + 1).starts_with('"')) {
            ++at;
        } else if (c == '"' && (in_quotes_ || trim(std::string_view(row_).substr(start_of(ends_.size()))).empty())) {
            in_quotes_ = !in_quotes_;
            continue;
        }
        row_ += c;
    }
    ends_.push_back(row_.size());
}

std::string_view TableReader::cell(std::size_t column) const {
    constexpr std::string_view no_break_space = "\u00A0";
    const std::size_t start = start_of(column);
    std::string_view text = trim(std::string_view(row_).substr(start, ends_[column] - start));
    while (text.starts_with(no_break_space) || text.ends_with(no_break_space)) {
        const std::size_t skipped = text.starts_with(no_break_space) ? no_break_space.size() : 0;
        text = trim(text.substr(skipped, text.size() - no_break_space.size()));
    }
    return text;
}

bool TableReader::is_blank_from(std::size_t column) const {
    while (column < ends_.size() && cell(column).empty()) {
        ++column;
    }
    return column >= ends_.size();
}

void TableReader::look_for_free_text() {
    std::vector<std::size_t> free;
    for (std::size_t column = 0; column < header_.size(); ++column) {
        if (std::ranges::count(kind_.with_free_text, header_[column]) > 0) {
            free.push_back(column);
        }
    }
    const auto is_header = [this](std::string_view line) {
        if (line.empty() || is_digit(line[0]) || line.find(separator_) == std::string_view::npos) {
            return false;
        }
        std::vector<std::string> names;
        for (const std::string_view name :
             split(line.substr(line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0), separator_)) {
            names.push_back(CsvTable::column_name(name));
        }
        return kind_.is_header(names);
    };
    free_text_rows_.reset();
    if (!free.empty()) {
        free_text_rows_.emplace(lines_, FreeTextRows::Layout{header_, free, separator_, kind_.fit, is_header});
    }
}

bool TableReader::take_header() {
    std::vector<std::string> names;
    for (std::size_t column = 0; column < ends_.size(); ++column) {
        const std::string_view name = cell(column);
        // Spares the rows of figures the rest.
        if (has_header() && !name.empty() && is_digit(name[0])) {
            return false;
        }
        names.push_back(CsvTable::column_name(name));
    }
    while (!names.empty() && names.back().empty()) {
        names.pop_back();
    }
    if (!kind_.is_header(names)) {
        return false;
    }
    header_ = std::move(names);
    header_line_ = line_;
    rows_below_header_ = 0;
    return true;
}

bool TableReader::read_row() {
    if (free_text_rows_) {
        const std::optional<FreeTextRows::Row> row = free_text_rows_->next();
        if (row) {
            split_line(row->text, separator_);
            line_ = row->line;
            was_ended_ = row->was_ended;
        }
        return row.has_value();
    }
    std::optional<std::string_view> line = lines_.next();
    if (!line) {
        return false;
    }
    split_line(*line, separator_);
    while (in_quotes_) {
        line = lines_.next();
        if (row_.size() > limits::line_bytes || (!line && lines_.line_number() > line_)) {
            throw error(line_, "a quote is never closed", "close it, and double any quote inside a cell");
        }
        if (!line) {
            break;
        }
        ends_.pop_back();
        row_ += '\n';
        continue_row(*line, separator_);
    }
    was_ended_ = lines_.line_was_ended();
    return true;
}

void TableReader::rejoin_cells() {
    while (ends_.size() > header_.size() && is_blank_from(ends_.size() - 1)) {
        ends_.pop_back();
    }
    const std::size_t surplus = ends_.size() - header_.size();
    std::vector<std::size_t> wide;
    for (std::size_t column = 0; surplus > 0 && column < header_.size(); ++column) {
        if (std::ranges::count(kind_.with_separators, header_[column]) > 0) {
            wide.push_back(column);
        }
    }
    was_rejoined_ = !wide.empty() && surplus % wide.size() == 0;
    if (was_rejoined_) {
        for (const std::size_t column : wide) {
            const auto first = ends_.begin() + static_cast<std::ptrdiff_t>(column);
            ends_.erase(first, first + static_cast<std::ptrdiff_t>(surplus / wide.size()));
        }
        return;
    }
    if (surplus > 0) {
        throw error(line_, fmt::format("{} cells, but the header has {}", ends_.size(), header_.size()),
                    "put quotes around a cell that holds the separator");
    }
}

bool TableReader::next() {
    std::size_t short_cells = 0;
    while (has_header() && read_row()) {
        if (is_blank_from(0) || (cell(0).starts_with('#') && ends_.size() < header_.size())) {
            continue;
        }
        if (short_cells > 0) {
            throw error(cut_line_, fmt::format("the row ends before column {}", printable(header_[short_cells])),
                        "complete the row, or remove it");
        }
        if (take_header()) {
            look_for_free_text();
            continue;
        }
        if (ends_.size() >= header_.size() && !in_quotes_) {
            rejoin_cells();
            ++rows_below_header_;
            return true;
        }
        short_cells = std::min(ends_.size(), last_column());
        mark_cut_off();
    }
    return false;
}

TableReader::Column TableReader::column(std::string_view name) const {
    const auto found = std::ranges::find(header_, name);
    if (found == header_.end()) {
        return std::nullopt;
    }
    if (std::ranges::count(header_, name) > 1) {
        throw error(header_line_, fmt::format("two columns are named {}", name), "remove or rename one");
    }
    return static_cast<std::size_t>(found - header_.begin());
}

std::string_view TableReader::text(Column column) const {
    const std::string_view text = column ? cell(*column) : "";
    return is_unknown(text) ? "" : text;
}

std::optional<std::string> TableReader::cut_off_warning() const {
    if (cut_line_ == 0) {
        return std::nullopt;
    }
    return fmt::format("line {} of {} is cut off, and is left out", cut_line_, base_name(source_));
}

Error TableReader::bad_cell(std::size_t column, std::string_view example) const {
    return error(line_,
                 fmt::format("cannot read \"{}\" in column {} ({})",
                             printable(remove_secrets(cell(column)).text.substr(0, 80)), column + 1, header_[column]),
                 fmt::format("write it like {}", example));
}

Error TableReader::missing_column(std::string_view names, std::string_view help) const {
    return error(header_line_, fmt::format("there is no column {}", names), help);
}

Error TableReader::error(std::size_t line, std::string_view cause, std::string_view help) const {
    return {ErrorKind::invalid, fmt::format("{}:{}", source_, line), cause, help};
}

} // namespace iosage::workflow
