#include "formats/workflow/nextflow_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/workflow/cells.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {
namespace {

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

template <class Parse>
Number number_in(const NextflowRecord& record, NextflowField field, Parse parse, std::string_view example) {
    const std::string_view text = record.text(field);
    const Number value = text.empty() ? std::nullopt : parse(text);
    if (!value && !text.empty()) {
        throw record.bad_value(field, example);
    }
    return value;
}

Number count_in(const NextflowRecord& record, NextflowField field) {
    return number_in(record, field, parse_whole, "12");
}

TaskState state_in(const NextflowRecord& record) {
    const std::string status = lower_case(record.text(NextflowField::status));
    if (status.empty()) {
        return !record.has(NextflowField::exit) || parse_decimal(record.text(NextflowField::exit)) == 0
                   ? TaskState::done
                   : TaskState::failed;
    }
    if (status == "completed" || status == "succeeded") {
        return TaskState::done;
    }
    if (status == "cached") {
        return TaskState::cached;
    }
    if (base::is_among(status, "failed aborted running submitted new pending killed cancelled retried ignored")) {
        return TaskState::failed;
    }
    throw record.bad_value(NextflowField::status, "COMPLETED, CACHED, FAILED or ABORTED");
}

void read_work(const NextflowRecord& record, Task& task) {
    using enum NextflowField;
    const auto size = [&](NextflowField field) { return number_in(record, field, parse_size, "28.3 MB or 29674700"); };
    task.bytes_read = either(size(rchar), size(read_bytes));
    task.bytes_written = either(size(wchar), size(write_bytes));
    task.requests = plus(count_in(record, syscr), count_in(record, syscw));
    if (const Number cores = count_in(record, cpus); cores > 0) {
        task.cores = cores;
    }
    if (const Number percent = number_in(record, cpu, parse_percent, "97.8%"); percent && task.runtime) {
        task.cpu_seconds = *percent / 100 * *task.runtime;
    }
}

} // namespace

std::optional<NextflowField> nextflow_field(std::string_view name) {
    const auto* found = std::ranges::find(nextflow_fields, name);
    return found == nextflow_fields.end() ? std::nullopt
                                          : std::optional(static_cast<NextflowField>(found - nextflow_fields.begin()));
}

void NextflowTasks::add(const NextflowRecord& record) {
    Task task;
    NextflowRows::Mark mark;
    task.state = state_in(record);
    read_times(record, task, mark);
    read_work(record, task);
    mark.task_number = count_in(record, NextflowField::task_id).value_or(NextflowRows::Mark::no_number);
    task.node = record.text(NextflowField::hostname);
    const std::string_view scratch = record.text(NextflowField::scratch);
    task.uses_scratch = !scratch.empty() && lower_case(scratch) != "false";
    // pandas writes a column of whole numbers with gaps as 99566.0.
    const std::string_view job = record.text(NextflowField::native_id);
    task.job_id = job.substr(0, job.size() - (job.ends_with(".0") ? 2 : 0));
    const std::string_view hash = record.text(NextflowField::hash);
    const std::string_view workdir = record.text(NextflowField::workdir);
    task.folder = workdir.empty() ? hash : workdir;
    if (!task.folder.empty()) {
        mark.digest = hash_text(hash.empty() ? workdir : hash);
    }
    read_name(record, task);
    rows_.tasks.push_back(std::move(task));
    rows_.marks.push_back(mark);
    check_count(rows_.tasks.size(), "tasks", source_);
}

void NextflowTasks::read_name(const NextflowRecord& record, Task& task) {
    const std::string_view name = record.text(NextflowField::name);
    const std::string_view process = record.text(NextflowField::process);
    const std::string_view tag = record.text(NextflowField::tag);
    // A process's own name has no parentheses.
    const std::string_view stage = process.empty() ? trim(name.substr(0, name.find('('))) : process;
    if (stage.empty()) {
        throw record.bad_value(record.has(NextflowField::name) ? NextflowField::name : NextflowField::process,
                               "align (sample 1)");
    }
    task.id = name.empty() ? process : name;
    if (name.empty() && !tag.empty()) {
        task.id = fmt::format("{} ({})", process, tag);
    }
    task.stage = rows_.stages.number_of(stage);
}

void NextflowTasks::read_times(const NextflowRecord& record, Task& task, NextflowRows::Mark& mark) {
    const auto elapsed = [&](NextflowField field) {
        return number_in(record, field, parse_elapsed, "13m 1s or 781000");
    };
    const Number submit = date(record, NextflowField::submit);
    const Number start = date(record, NextflowField::start);
    const Number stated_complete = date(record, NextflowField::complete);
    const Number realtime = elapsed(NextflowField::realtime);
    const Number duration = either(elapsed(NextflowField::duration), minus(stated_complete, submit));
    const Number complete = either(stated_complete, start ? plus(submit, duration) : std::nullopt);
    const Number execution = either(realtime, minus(complete, start));
    task.runtime = either(execution, duration);
    waits_included_ = waits_included_ || (!execution && duration && task.state != TaskState::failed);
    const Number waited = minus(duration, execution);
    mark.submit = submit;
    if (realtime && start && complete && !plan_.is_to_the_minute) {
        // Nextflow notes a start when it next polls, which may be after a short command has ended.
        task.start = std::min(start, minus(complete, realtime));
        task.staging_seconds = minus(minus(complete, start), realtime);
        task.queue_seconds = either(minus(task.start, submit), minus(waited, task.staging_seconds));
        return;
    }
    task.queue_seconds =
        plan_.is_to_the_minute ? either(waited, minus(start, submit)) : either(minus(start, submit), waited);
    task.start = either(start, minus(complete, task.runtime));
    task.start = either(task.start, plus(submit, waited.value_or(0)));
}

Number NextflowTasks::date(const NextflowRecord& record, NextflowField field) {
    const Number time =
        number_in(record, field, [&](std::string_view text) { return dates_.read(text); }, "2021-03-04 21:06:07.625");
    // A raw trace has 0 for what has not happened.
    return !plan_.is_usable() || time == 0 ? std::nullopt : time;
}

Workflow NextflowTasks::finish(std::string_view kind) {
    if (rows_.tasks.empty()) {
        throw Error(ErrorKind::invalid, source_, fmt::format("the {} holds no task", kind),
                    "wait until a task has ended");
    }
    Workflow workflow = settle(std::move(rows_), source_, fmt::format("Nextflow {}", kind));
    std::vector<std::string>& warnings = workflow.warnings;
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
    return workflow;
}

} // namespace iosage::workflow
