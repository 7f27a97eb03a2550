#include "formats/workflow/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::workflow {

// Nextflow takes any separator.
TableReader::TableReader(Stream& stream, const std::string& source, const TableKind& kind)
    : CsvReader(stream, source, kind.is_header, "\t,;|:~^!@#$&*+=/\\ "), kind_(kind) {
    look_for_free_text();
}

std::vector<std::size_t> TableReader::columns_among(const std::vector<std::string_view>& names) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < header_.size(); ++column) {
        if (std::ranges::count(names, header_[column]) > 0) {
            columns.push_back(column);
        }
    }
    return columns;
}

void TableReader::look_for_free_text() {
    const auto is_header = [this](std::string_view line) {
        if (line.empty() || is_digit(line[0]) || line.find(separator_) == std::string_view::npos) {
            return false;
        }
        std::vector<std::string> names;
        std::ranges::transform(split(line, separator_), std::back_inserter(names), column_name);
        return kind_.is_header(names);
    };
    free_text_rows_.reset();
    if (const std::vector<std::size_t> free = columns_among(kind_.with_free_text); !free.empty()) {
        free_text_rows_.emplace(lines_, FreeTextRows::Layout{header_, free, separator_, kind_.fit, is_header});
    }
}

bool TableReader::read_row() {
    if (!free_text_rows_) {
        const bool found = CsvReader::read_row();
        was_ended_ = lines_.line_was_ended();
        return found;
    }
    const std::optional<FreeTextRows::Row> row = free_text_rows_->next();
    if (row) {
        row_.split(row->text, separator_);
        row_.line = row->line;
        was_ended_ = row->was_ended;
    }
    return row.has_value();
}

bool TableReader::has_number() const {
    for (std::size_t column = 0; column < row_.size(); ++column) {
        if (const std::string_view cell = row_[column]; !cell.empty() && is_digit(cell[0])) {
            return true;
        }
    }
    return false;
}

void TableReader::rejoin_cells() {
    const std::size_t surplus = std::max(row_.filled_size(), header_.size()) - header_.size();
    const std::vector<std::size_t> wide =
        surplus > 0 ? columns_among(kind_.with_separators) : std::vector<std::size_t>();
    was_rejoined_ = !wide.empty() && surplus % wide.size() == 0;
    for (std::size_t index = 0; was_rejoined_ && index < wide.size(); ++index) {
        row_.join(wide[index], surplus / wide.size());
    }
    check_width(header_.size());
}

bool TableReader::next() {
    while (read_filled_row()) {
        // The first test spares most rows the second.
        if (!has_number() && take_header()) {
            rows_below_header_ = 0;
            look_for_free_text();
        } else if (row_.size() >= header_.size() && !row_.is_in_quotes()) {
            rejoin_cells();
            ++rows_below_header_;
            return true;
        } else {
            mark_cut_off();
            const std::string& missing = header_[std::min(row_.size(), last_column())];
            if (read_filled_row()) {
                throw error(cut_line_, "the row ends before column " + printable(missing),
                            "complete the row, or remove it");
            }
        }
    }
    return false;
}

std::string_view TableReader::text(Column column) const {
    const std::string_view text = column ? row_[*column] : "";
    return is_unknown(text) ? "" : text;
}

std::optional<std::string> TableReader::cut_off_warning() const {
    if (cut_line_ == 0) {
        return std::nullopt;
    }
    return fmt::format("line {} of {} is cut off, and is left out", cut_line_, base_name(source_));
}

Error TableReader::bad_cell(std::size_t column, std::string_view example) const {
    return error(row_.line,
                 fmt::format("cannot read \"{}\" in column {} ({})",
                             printable(remove_secrets(row_[column]).text.substr(0, 80)), column + 1, header_[column]),
                 fmt::format("write it like {}", example));
}

Error TableReader::repeated_column(std::size_t column) const {
    return error(row_.line, fmt::format("two columns are named {}, and they differ", header_[column]),
                 "remove or rename one");
}

Error TableReader::missing_column(std::string_view names, std::string_view help) const {
    return error(header_line_, fmt::format("there is no column {}", names), help);
}

} // namespace iosage::workflow
