#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/workflow/dates.h"
#include "formats/workflow/nextflow_rows.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/table_reader.h"

namespace iosage::workflow {
namespace {

using Number = std::optional<double>;

/// To the microsecond, which undoes the rounding of large times.
Number plus(Number a, Number b) {
    return a && b ? Number(std::round((*a + *b) * 1e6) / 1e6) : std::nullopt;
}

/// Never negative, which numbers that were rounded apart can make it.
Number minus(Number a, Number b) {
    const Number difference = plus(a, b ? Number(-*b) : std::nullopt);
    return difference ? Number(std::max(*difference, 0.0)) : std::nullopt;
}

Number either(Number first, Number second) {
    return first ? first : second;
}

struct Columns {
    TableReader::Column task_id, hash, native_id, name, process, tag, status, exit, submit, start, complete, duration,
        realtime, cpu, cpus, rchar, wchar, read_bytes, write_bytes, syscr, syscw, hostname, workdir;
};

Columns columns_of(const TableReader& table) {
    const auto at = [&](std::string_view name) { return table.column(name); };
    const Columns columns{at("task_id"),  at("hash"),     at("native_id"),  at("name"),        at("process"),
                          at("tag"),      at("status"),   at("exit"),       at("submit"),      at("start"),
                          at("complete"), at("duration"), at("realtime"),   at("%cpu"),        at("cpus"),
                          at("rchar"),    at("wchar"),    at("read_bytes"), at("write_bytes"), at("syscr"),
                          at("syscw"),    at("hostname"), at("workdir")};
    if (!columns.name && !columns.process) {
        throw table.missing_column("name or process", "add name to trace.fields in nextflow.config");
    }
    if (!columns.realtime && !columns.duration && (!columns.complete || (!columns.start && !columns.submit))) {
        throw table.missing_column("realtime or duration", "add realtime to trace.fields in nextflow.config");
    }
    return columns;
}

class TraceReader {
public:
    TraceReader(const InputFile& file, const DatePlan& plan)
        : source_(file.name()), stream_(file), table_(stream_, source_, nextflow_table()), plan_(plan),
          dates_(plan.is_day_first) {
        if (!table_.has_header()) {
            throw Error(ErrorKind::foreign, source_, "no row names the columns of a Nextflow trace",
                        "give the file that nextflow run -with-trace writes, with its first line");
        }
        columns_ = columns_of(table_);
        while (table_.next()) {
            if (table_.follows_header()) {
                columns_ = columns_of(table_);
            }
            read_whole_row();
            check_count(rows_.tasks.size(), "tasks", source_);
        }
    }

    [[nodiscard]] DatePlan fitting_plan() const { return dates_.fitting_plan(); }

    Workflow finish() {
        if (rows_.tasks.empty()) {
            throw Error(ErrorKind::invalid, source_, "the trace holds no task", "wait until a task has ended");
        }
        Workflow workflow;
        workflow.name = base_name(source_);
        workflow.source = source_;
        workflow.format = "Nextflow trace";
        workflow.volumes_are_estimates = true;
        settle(std::move(rows_), workflow);
        warn(workflow.warnings);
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
        const auto measured = {columns_.rchar,    columns_.wchar,    columns_.read_bytes, columns_.write_bytes,
                               columns_.realtime, columns_.duration, columns_.cpu};
        return last_cell_had_unit_ && std::ranges::count(measured, TableReader::Column(last)) > 0 &&
               parse_decimal(table_.text(last)).value_or(0) > 0;
    }

    void read_row() {
        Task task;
        NextflowRows::Mark mark;
        task.state = state();
        read_times(task, mark);
        read_work(task);
        mark.task_number = count(columns_.task_id).value_or(NextflowRows::Mark::no_number);
        task.node = table_.text(columns_.hostname);
        // pandas writes a column of whole numbers with gaps as 99566.0.
        const std::string_view job = table_.text(columns_.native_id);
        task.job_id = job.substr(0, job.size() - (job.ends_with(".0") ? 2 : 0));
        const std::string_view hash = table_.text(columns_.hash);
        const std::string_view workdir = table_.text(columns_.workdir);
        task.folder = workdir.empty() ? hash : workdir;
        if (!task.folder.empty()) {
            mark.digest = hash_text(hash.empty() ? workdir : hash);
        }
        read_name(task);
        rows_.tasks.push_back(std::move(task));
        rows_.marks.push_back(mark);
    }

    void read_name(Task& task) {
        const std::string_view name = table_.text(columns_.name);
        const std::string_view process = table_.text(columns_.process);
        const std::string_view tag = table_.text(columns_.tag);
        // A process's own name has no parentheses.
        const std::string_view stage = process.empty() ? trim(name.substr(0, name.find('('))) : process;
        const bool swallowed_cells = table_.was_rejoined() && !name.empty() && !name.ends_with(')');
        if (stage.empty() || swallowed_cells) {
            throw table_.bad_cell(columns_.name.value_or(columns_.process.value_or(0)), "align (sample 1)");
        }
        task.id = name.empty() ? process : name;
        if (name.empty() && !tag.empty()) {
            task.id = fmt::format("{} ({})", process, tag);
        }
        task.stage = rows_.stages.number_of(stage);
    }

    [[nodiscard]] TaskState state() const {
        const std::string status = lower_case(table_.text(columns_.status));
        if (status.empty()) {
            const std::string_view exit = table_.text(columns_.exit);
            return !columns_.exit || parse_decimal(exit) == 0 ? TaskState::done : TaskState::failed;
        }
        if (status == "completed" || status == "succeeded") {
            return TaskState::done;
        }
        if (status == "cached") {
            return TaskState::cached;
        }
        for (const std::string_view unfinished : {"failed", "aborted", "running", "submitted", "new", "pending",
                                                  "killed", "cancelled", "retried", "ignored"}) {
            if (status == unfinished) {
                return TaskState::failed;
            }
        }
        throw table_.bad_cell(columns_.status.value_or(0), "COMPLETED, CACHED, FAILED or ABORTED");
    }

    void read_times(Task& task, NextflowRows::Mark& mark) {
        const Number submit = date(columns_.submit);
        const Number start = date(columns_.start);
        const Number complete = date(columns_.complete);
        const Number realtime = table_.number(columns_.realtime, parse_elapsed, "13m 1s or 781000");
        const Number duration =
            either(table_.number(columns_.duration, parse_elapsed, "13m 1s or 781000"), minus(complete, submit));
        const Number execution = either(realtime, minus(complete, start));
        task.runtime = either(execution, duration);
        waits_included_ = waits_included_ || (!execution && duration && task.state != TaskState::failed);
        const Number waited = minus(duration, execution);
        task.queue_seconds =
            plan_.is_to_the_minute ? either(waited, minus(start, submit)) : either(minus(start, submit), waited);
        task.start = either(start, minus(complete, task.runtime));
        task.start = either(task.start, plus(submit, waited.value_or(0)));
        mark.submit = submit;
    }

    void read_work(Task& task) const {
        const auto size = [&](TableReader::Column column) {
            return table_.number(column, parse_size, "28.3 MB or 29674700");
        };
        task.bytes_read = either(size(columns_.rchar), size(columns_.read_bytes));
        task.bytes_written = either(size(columns_.wchar), size(columns_.write_bytes));
        task.requests = plus(count(columns_.syscr), count(columns_.syscw));
        if (const Number cores = count(columns_.cpus); cores > 0) {
            task.cores = cores;
        }
        if (const Number percent = table_.number(columns_.cpu, parse_percent, "97.8%"); percent && task.runtime) {
            task.cpu_seconds = *percent / 100 * *task.runtime;
        }
    }

    [[nodiscard]] Number count(TableReader::Column column) const { return table_.number(column, parse_whole, "12"); }

    Number date(TableReader::Column column) {
        const Number time =
            table_.number(column, [&](std::string_view text) { return dates_.read(text); }, "2021-03-04 21:06:07.625");
        // A raw trace has 0 for what has not happened.
        return !plan_.is_usable() || time == 0 ? std::nullopt : time;
    }

    void warn(std::vector<std::string>& warnings) const {
        if (const std::optional<std::string> warning = table_.cut_off_warning()) {
            warnings.push_back(*warning);
        }
        if (waits_included_) {
            warnings.emplace_back("without realtime, runtimes come from duration and include the wait in the queue");
        }
        if (!plan_.damaged.empty()) {
            warnings.push_back(fmt::format("start times are left out, because a spreadsheet has cut them down to the "
                                           "like of \"{}\"; use the trace as Nextflow wrote it",
                                           printable(plan_.damaged)));
        } else if (!plan_.ambiguous.empty()) {
            warnings.push_back(plan_.ambiguity_warning(source_));
        } else if (plan_.is_to_the_minute) {
            warnings.emplace_back("the dates have lost their seconds, so start times may be a minute off; use the "
                                  "trace as Nextflow wrote it");
        }
    }

    std::string source_;
    RangeStream stream_;
    TableReader table_;
    DatePlan plan_;
    DateReader dates_;
    Columns columns_;
    NextflowRows rows_;
    bool waits_included_ = false;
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
