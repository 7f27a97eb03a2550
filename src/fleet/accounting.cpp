#include "fleet/accounting.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/calendar.h"
#include "base/csv_reader.h"
#include "base/line_reader.h"
#include "base/numbering.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::fleet {
namespace {

constexpr const char* how_to_export =
    "make it with: sacct --allusers --allocations --parsable2 --starttime DATE -o JobIDRaw,Account,NNodes,ElapsedRaw";

/// Without --parsable2, a line of dashes marks the columns. They get bars between them; the lines keep their numbers.
std::string with_bars(std::string text) {
    const std::size_t ruler = text.find("\n---");
    const std::string dashes =
        ruler == std::string::npos ? "" : text.substr(ruler + 1, text.find('\n', ruler + 1) - ruler - 1);
    if (dashes.empty() || dashes.find_first_not_of("- ") != std::string::npos) {
        return text;
    }
    std::string result;
    for (const std::string_view raw : split(text, '\n')) {
        std::string line(raw == dashes ? "" : raw);
        std::replace(line.begin(), line.end(), '|', ' ');
        for (std::size_t at = dashes.find("- "); at != std::string::npos && at + 1 < line.size();
             at = dashes.find("- ", at + 1)) {
            line[at + 1] = '|';
        }
        result += line + '\n';
    }
    return result;
}

/// sacct puts no quotes around a cell, whatever bars or quotes a user has written into it.
class SacctTable final : public CsvReader {
public:
    SacctTable(Stream& stream, const std::string& source, std::string_view text)
        : CsvReader(stream, source, naming({"jobid", "jobidraw"})) {
        if (separator_ != '|' || header_.empty()) {
            return;
        }
        const std::vector<std::string_view> lines = split(text, '\n');
        const std::string_view names = lines.at(header_line_ - 1);
        width_ = contains(names, "\"") ? 0 : static_cast<std::size_t>(std::ranges::count(names, '|')) + 1;
        for (std::size_t column = 0; column < header_.size(); ++column) {
            if (is_among(header_[column], "jobname comment admincomment systemcomment constraints submitline workdir "
                                          "wckey extra stdin stdout stderr")) {
                free_columns_.push_back(column);
            }
        }
    }

    /// The lines of rows whose surplus cells could belong to columns on either side of one that is needed.
    std::vector<std::size_t> unclear_lines;
    std::vector<std::size_t> mended_lines;

private:
    bool read_row() override {
        if (width_ == 0 || free_columns_.empty()) {
            return CsvReader::read_row();
        }
        while (const std::optional<std::string_view> line = lines_.next()) {
            std::string unquoted(*line);
            std::erase(unquoted, '"');
            row_.line = lines_.line_number();
            row_.split(unquoted, '|');
            if (row_.size() <= width_) {
                return true;
            }
            if (!needs_column_between_texts()) {
                row_.join(free_columns_.front(), row_.size() - width_);
                mended_lines.push_back(row_.line);
                return true;
            }
            unclear_lines.push_back(row_.line);
        }
        return false;
    }

    [[nodiscard]] bool needs_column_between_texts() const {
        const auto between =
            std::span(header_).subspan(free_columns_.front(), free_columns_.back() - free_columns_.front());
        return std::ranges::any_of(between, [](const std::string& name) {
            return is_among(name, "jobid jobidraw nnodes allocnodes account elapsed elapsedraw");
        });
    }

    /// 0 unless the table is as sacct wrote it.
    std::size_t width_ = 0;
    std::vector<std::size_t> free_columns_;
};

std::optional<std::size_t> first_column(const CsvReader& table, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (const auto found = table.column(name)) {
            return found;
        }
    }
    return std::nullopt;
}

double nodes_in(const CsvReader& table, const CsvRow& row, std::size_t column) {
    // sacct shortens 2048 to 2K.
    const std::string_view cell = row[column];
    if (const auto thousands = cell.ends_with('K') ? parse_real(cell.substr(0, cell.size() - 1)) : std::nullopt) {
        return *thousands * KiB;
    }
    const double nodes = table.number(row, column).value_or(0);
    if (nodes < 0 || nodes > 1e9) {
        throw table.error(row.line, fmt::format("\"{}\" is no number of nodes", cell), how_to_export);
    }
    return nodes;
}

Error not_a_job_id(const CsvReader& table, const CsvRow& row, std::size_t column) {
    return table.error(row.line, fmt::format("\"{}\" is not the id of a whole job", row[column]), how_to_export);
}

/// For an id that is no number: 1 for a task such as 8_1, and 0 for words. Other digits were mangled on the way.
std::size_t count_as_task(const CsvReader& table, const CsvRow& row, std::size_t column) {
    const std::string_view name = row[column];
    if (name.empty() || !is_digit(name[0])) {
        return 0;
    }
    if (name.find_first_of("_+") == std::string::npos) {
        throw not_a_job_id(table, row, column);
    }
    return 1;
}

/// pandas makes 7.0 of each 7. That is also how sacct names a step, so these count only where no id is whole. Of rows
/// with one id the first is kept, as a job comes before its steps.
void keep_if_decimal(std::map<std::int64_t, CsvRow>& rows, const Accounting& accounting, std::string_view id,
                     const CsvRow& row) {
    const bool may_count = accounting.jobs.empty() && id.ends_with(".0");
    if (const auto number = may_count ? parse_integer(id.substr(0, id.size() - 2)) : std::nullopt) {
        rows.try_emplace(*number, row);
    }
}

/// Keeps the longest run of an id. False if its runs differ in their nodes or project.
bool add_job(Accounting& accounting, std::int64_t id, const Accounting::Job& job) {
    Accounting::Job& held = accounting.jobs.try_emplace(id, job).first->second;
    const bool agrees = held.nodes == job.nodes && held.project == job.project;
    held = job.elapsed_seconds > held.elapsed_seconds ? job : held;
    return agrees;
}

void add_notes(Accounting& accounting, const SacctTable& table, std::size_t unnumbered, std::size_t repeated) {
    if (!table.unclear_lines.empty()) {
        accounting.notes.push_back(
            fmt::format("the accounting has a | inside a cell in {}, first in line {}, and those "
                        "are left out; export it without columns of free text",
                        format_count(table.unclear_lines.size(), "row"), table.unclear_lines[0]));
    }
    if (!table.mended_lines.empty()) {
        accounting.notes.push_back(fmt::format(
            "the accounting has a | inside a cell in {}, first in line {}; it is taken as a part of that text",
            format_count(table.mended_lines.size(), "row"), table.mended_lines[0]));
    }
    if (unnumbered > 0) {
        accounting.notes.push_back(
            fmt::format("{} of the accounting could not be joined, as logs know an array's tasks only by "
                        "their JobIDRaw; export that column",
                        format_count(unnumbered, "row")));
    }
    if (repeated > 0) {
        accounting.notes.push_back(fmt::format(
            "the accounting repeats a job id with other nodes or another project in {}; the longest run counts",
            format_count(repeated, "row")));
    }
}

} // namespace

Accounting read_sacct(std::string_view bytes, const std::string& source) {
    const std::string text = with_bars(normalise_text(bytes, source));
    MemoryStream stream(text);
    SacctTable table(stream, source, text);
    const auto id = first_column(table, {"jobidraw", "jobid"});
    const auto nodes = first_column(table, {"nnodes", "allocnodes"});
    const auto project = first_column(table, {"account"});
    const auto elapsed = first_column(table, {"elapsedraw", "elapsed"});
    if (!id || !nodes) {
        throw Error(ErrorKind::invalid, source, fmt::format("it has no column {}", id ? "NNodes" : "JobIDRaw or JobID"),
                    how_to_export);
    }
    Accounting accounting;
    Numbering projects;
    std::size_t unnumbered = 0;
    std::size_t repeated = 0;
    std::optional<CsvRow> first;
    std::map<std::int64_t, CsvRow> with_fraction;
    const auto job_in = [&](const CsvRow& row) {
        return Accounting::Job{nodes_in(table, row, *nodes), elapsed ? parse_duration(row[*elapsed]).value_or(0) : 0,
                               projects.number_of(project ? row[*project] : "")};
    };
    while (const CsvRow* next = table.next_row()) {
        const CsvRow& row = *next;
        if (!first) {
            first = row;
        }
        const std::string name = lower_case(row[*id]);
        keep_if_decimal(with_fraction, accounting, name, row);
        // Steps repeat their job, and so does the header where exports were joined.
        if (contains(name, ".") || name.starts_with("jobid")) {
            continue;
        }
        const auto number = parse_integer(name);
        if (!number) {
            unnumbered += count_as_task(table, row, *id);
            continue;
        }
        repeated += add_job(accounting, *number, job_in(row)) ? 0U : 1U;
    }
    if (accounting.jobs.empty() && unnumbered == 0 && first) {
        if (with_fraction.empty()) {
            throw not_a_job_id(table, *first, *id);
        }
        for (const auto& [number, row] : with_fraction) {
            accounting.jobs.emplace(number, job_in(row));
        }
    }
    accounting.projects = projects.names();
    add_notes(accounting, table, unnumbered, repeated);
    return accounting;
}

} // namespace iosage::fleet
