#pragma once

#include <array>

#include "base/error.h"
#include "formats/workflow/dates.h"
#include "formats/workflow/nextflow_rows.h"

namespace iosage::workflow {

// clang-format off
/// The fields of Nextflow's trace records that IOSage reads.
enum class NextflowField : std::uint8_t {
    task_id, hash, native_id, name, process, tag, status, exit, submit, start, complete, duration, realtime, cpu, cpus,
    rchar, wchar, read_bytes, write_bytes, syscr, syscw, hostname, workdir, scratch
};
inline constexpr auto nextflow_fields = std::to_array<std::string_view>({
    "task_id", "hash", "native_id", "name", "process", "tag", "status", "exit", "submit", "start", "complete",
    "duration", "realtime", "%cpu", "cpus", "rchar", "wchar", "read_bytes", "write_bytes", "syscr", "syscw", "hostname",
    "workdir", "scratch"});
// clang-format on

std::optional<NextflowField> nextflow_field(std::string_view name);

/// What Nextflow records of one attempt: a row of its trace, or an entry of its report.
class NextflowRecord {
public:
    virtual ~NextflowRecord() = default;

    [[nodiscard]] virtual bool has(NextflowField field) const = 0;
    /// Empty if it is absent or unknown.
    [[nodiscard]] virtual std::string_view text(NextflowField field) const = 0;
    /// `example` shows what the field takes.
    [[nodiscard]] virtual Error bad_value(NextflowField field, std::string_view example) const = 0;
};

/// Makes a run's tasks of its records.
class NextflowTasks {
public:
    NextflowTasks(std::string source, const DatePlan& plan)
        : source_(std::move(source)), plan_(plan), dates_(plan.is_day_first) {}

    void add(const NextflowRecord& record);
    /// If it is not the one that they were read by, they must be read again.
    [[nodiscard]] DatePlan fitting_plan() const { return dates_.fitting_plan(); }
    /// `kind` is "trace" or "report".
    Workflow finish(std::string_view kind);

private:
    void read_name(const NextflowRecord& record, Task& task);
    void read_times(const NextflowRecord& record, Task& task, NextflowRows::Mark& mark);
    std::optional<double> date(const NextflowRecord& record, NextflowField field);

    std::string source_;
    DatePlan plan_;
    DateReader dates_;
    NextflowRows rows_;
    bool waits_included_ = false;
};

} // namespace iosage::workflow
