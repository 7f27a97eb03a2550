#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/csv_reader.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "fleet/job_row.h"
#include "fleet/schema.h"

namespace iosage::fleet {
namespace {

constexpr const char* telling_column = "posix_bytes_read";

/// A program may well be called "sum".
bool is_summary_title(std::string_view cell, bool may_be_a_name) {
    std::string title = lower_case(cell);
    std::erase(title, ':');
    return title == "total" || title == "totals" || title == "grand total" ||
           (!may_be_a_name && (title == "sum" || title == "mean" || title == "average"));
}

class TableReader {
public:
    TableReader(std::string_view bytes, const std::string& source)
        : source_(printable(source)), stream_(bytes), table_(stream_, source, CsvReader::naming({telling_column})),
          is_logarithmic_(table_.column("tag").has_value()) {
        for (const Column& known : job_columns()) {
            places_.push_back(table_.column(known.name));
        }
        places_[column::processes] = places_[column::processes] ? places_[column::processes] : table_.column("nprocs");
        places_[column::throughput] = is_logarithmic_ ? table_.column("tag") : places_[column::throughput];
        // What a model said belongs to the store that has its log.
        for (const auto place :
             {column::source, column::model, column::recoverable_seconds, column::patterns, column::slow_targets}) {
            places_[place].reset();
        }
        std::fill(places_.begin() + column::verdict, places_.end(), std::nullopt);
        for (const auto place :
             {column::BYTES_READ, column::BYTES_WRITTEN, column::READS, column::WRITES, column::throughput}) {
            if (!places_[place]) {
                throw Error(ErrorKind::invalid, source, "it has no column " + job_columns()[place].name,
                            "a table of jobs needs the POSIX bytes, reads and writes, and a throughput or a tag");
            }
        }
    }

    /// Without rows of units or rules, and without the sums that a spreadsheet has at the foot.
    std::vector<JobEntry> read() {
        const bool starts_with_a_name = places_[column::application] == 0 || places_[column::user] == 0;
        std::vector<JobEntry> entries;
        std::vector<CsvRow> possible_sums;
        while (const CsvRow* row = table_.next_row()) {
            if (std::ranges::none_of(row->text(), is_digit)) {
                continue;
            }
            if (is_summary_title((*row)[0], starts_with_a_name)) {
                possible_sums.push_back(*row);
                continue;
            }
            for (const CsvRow& job : std::exchange(possible_sums, {})) {
                entries.push_back(entry_of(job, entries.size()));
            }
            entries.push_back(entry_of(*row, entries.size()));
        }
        return entries;
    }

private:
    [[nodiscard]] JobEntry entry_of(const CsvRow& cells, std::size_t position) const {
        sqlite::Row row(column::count);
        std::uint64_t hash = mix(hash_text(base_name(source_)), position);
        for (std::size_t place = 0; place < row.size(); ++place) {
            row[place] = value_of(cells, place);
            const auto* count = std::get_if<std::int64_t>(&row[place]);
            hash = count == nullptr ? hash : mix(hash, static_cast<std::uint64_t>(*count));
        }
        const auto* start = std::get_if<double>(&row[column::start_time]);
        // An export keeps its jobs' keys, so that they are not counted twice.
        if (const auto* key = std::get_if<std::string>(&row[column::key]);
            key == nullptr || key->size() != key_length ||
            key->find_first_not_of("0123456789abcdef") != std::string::npos) {
            row[column::key] = make_key(start == nullptr ? 0 : *start, hash);
        }
        row[column::source] = fmt::format("{}:{}", source_, cells.line);
        row[column::model] = "";
        for (const auto& [all, posix] : {std::pair(column::bytes_read, column::BYTES_READ),
                                         std::pair(column::bytes_written, column::BYTES_WRITTEN)}) {
            row[all] = places_[all] ? row[all] : row[posix];
        }
        return {std::move(row), {}};
    }

    [[nodiscard]] sqlite::Value value_of(const CsvRow& cells, std::size_t place) const {
        const std::optional<std::size_t> at = places_[place];
        const ColumnType type = job_columns()[place].type;
        if (!at || cells[*at].empty()) {
            return {};
        }
        if (type == ColumnType::text) {
            return printable(cells[*at]);
        }
        double number = table_.number(cells, *at).value_or(-1);
        if (is_logarithmic_ && number >= 0) {
            number = (std::pow(10.0, number) - 1) * (place == column::throughput ? double{MiB} : 1.0);
        }
        const double largest = place == column::start_time ? 1e10 : 9e18;
        if (!(number < largest)) {
            throw table_.error(cells.line, fmt::format("{} is too large", table_.header()[*at]),
                               is_logarithmic_ ? "beside a column named tag, every value must be log10(x + 1)"
                                               : "give counts, bytes and seconds");
        }
        if (number < 0) {
            return {};
        }
        return type == ColumnType::real ? sqlite::Value(number) : sqlite::Value(std::int64_t{std::llround(number)});
    }

    std::string source_;
    MemoryStream stream_;
    CsvReader table_;
    bool is_logarithmic_;
    std::vector<std::optional<std::size_t>> places_;
};

} // namespace

std::vector<JobEntry> read_job_table(std::string_view bytes, const std::string& source) {
    return TableReader(bytes, source).read();
}

} // namespace iosage::fleet
