#include <algorithm>

#include "formats/workflow/nextflow_record.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/table_reader.h"

namespace iosage::workflow {
namespace {

/// The row that a table is at.
class TraceRecord final : public NextflowRecord {
public:
    explicit TraceRecord(const TableReader& table) : table_(table) {}

    /// After each header.
    void find_columns() {
        columns_ = {};
        twins_.clear();
        for (std::size_t column = 0; column < table_.header().size(); ++column) {
            if (const std::optional<NextflowField> field = nextflow_field(table_.header()[column])) {
                TableReader::Column& own = columns_[static_cast<std::size_t>(*field)];
                if (own) {
                    twins_.emplace_back(*field, column);
                }
                own = own.value_or(column);
            }
        }
        if (!has(NextflowField::name) && !has(NextflowField::process)) {
            throw table_.missing_column("name or process", "add name to trace.fields in nextflow.config");
        }
        if (!has(NextflowField::realtime) && !has(NextflowField::duration) &&
            (!has(NextflowField::complete) || (!has(NextflowField::start) && !has(NextflowField::submit)))) {
            throw table_.missing_column("realtime or duration", "add realtime to trace.fields in nextflow.config");
        }
    }

    /// A field may stand twice, as in "19s" and "19000". Two different values in one notation leave no way to choose.
    void check_twins() const {
        for (const auto& [field, other] : twins_) {
            const std::string_view first = text(field);
            const std::string_view second = table_.text(other);
            if (first != second && !first.empty() && !second.empty() &&
                parse_decimal(first).has_value() == parse_decimal(second).has_value()) {
                throw table_.repeated_column(other);
            }
        }
    }

    [[nodiscard]] TableReader::Column column(NextflowField field) const {
        return columns_[static_cast<std::size_t>(field)];
    }
    [[nodiscard]] bool has(NextflowField field) const override { return column(field).has_value(); }
    [[nodiscard]] std::string_view text(NextflowField field) const override { return table_.text(column(field)); }
    [[nodiscard]] Error bad_value(NextflowField field, std::string_view example) const override {
        return table_.bad_cell(column(field).value_or(0), example);
    }

private:
    const TableReader& table_;
    std::array<TableReader::Column, nextflow_fields.size()> columns_{};
    std::vector<std::pair<NextflowField, std::size_t>> twins_;
};

class TraceReader {
public:
    TraceReader(const InputFile& file, const DatePlan& plan)
        : source_(file.name()), stream_(file), table_(stream_, source_, nextflow_table()), record_(table_),
          tasks_(source_, plan) {
        if (!table_.has_header()) {
            throw Error(ErrorKind::foreign, source_, "no row names the columns of a Nextflow trace",
                        "give the file that nextflow run -with-trace writes, with its first line");
        }
        record_.find_columns();
        while (table_.next()) {
            if (table_.follows_header()) {
                record_.find_columns();
            }
            read_whole_row();
        }
    }

    [[nodiscard]] DatePlan fitting_plan() const { return tasks_.fitting_plan(); }

    Workflow finish() {
        Workflow workflow = tasks_.finish("trace");
        if (const std::optional<std::string> warning = table_.cut_off_warning()) {
            workflow.warnings.insert(workflow.warnings.begin(), *warning);
        }
        return workflow;
    }

private:
    void read_whole_row() {
        if (table_.lacks_line_end() && lost_its_unit()) {
            table_.mark_cut_off();
            return;
        }
        try {
            read_row();
        } catch (const Error& error) {
            if (!table_.lacks_line_end() || error.cause() != table_.bad_cell(table_.last_column(), "").cause()) {
                throw;
            }
            table_.mark_cut_off();
        }
        if (const std::string_view last = table_.text(table_.last_column()); !last.empty() && last != "0") {
            last_cell_had_unit_ = last.ends_with('B') || last.ends_with('s') || last.ends_with('%');
        }
    }

    /// "28" may be what is left of "28.3 MB".
    [[nodiscard]] bool lost_its_unit() const {
        const std::size_t last = table_.last_column();
        using enum NextflowField;
        const auto is_last = [&](NextflowField field) { return record_.column(field) == last; };
        return last_cell_had_unit_ &&
               std::ranges::any_of(std::array{rchar, wchar, read_bytes, write_bytes, realtime, duration, cpu},
                                   is_last) &&
               parse_decimal(table_.text(last)).value_or(0) > 0;
    }

    void read_row() {
        // Cells that a row has too many are taken for a part of its tag, which then must close.
        if (const std::string_view whole = record_.text(NextflowField::name);
            table_.was_rejoined() && !whole.empty() && !whole.ends_with(')')) {
            throw record_.bad_value(NextflowField::name, "align (sample 1)");
        }
        record_.check_twins();
        tasks_.add(record_);
    }

    std::string source_;
    RangeStream stream_;
    TableReader table_;
    TraceRecord record_;
    NextflowTasks tasks_;
    bool last_cell_had_unit_ = false;
};

} // namespace

Workflow read_nextflow(const InputFile& file) {
    DatePlan plan;
    if (TraceReader reader(file, plan); (plan = reader.fitting_plan()) == DatePlan()) {
        return reader.finish();
    }
    return TraceReader(file, plan).finish();
}

} // namespace iosage::workflow
