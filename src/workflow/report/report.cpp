#include "workflow/report/report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"

namespace iosage::workflow {
namespace {

void write_page(render::Document& page, const WorkflowReport& report) {
    constexpr std::size_t most_rows = 40;
    const Analysis& analysis = report.analysis;
    write_workflow_verdict(page, report);
    write_workflow_findings(page, analysis);
    if (analysis.is_one_run && analysis.stages.size() > 1) {
        render::Table table = stage_table(analysis);
        table.rows.resize(std::min(table.rows.size(), most_rows));
        page.gap();
        page.table(table);
        if (analysis.stages.size() > most_rows) {
            page.paragraph(fmt::format("JSON and HTML have all {}.", format_count(analysis.stages.size(), "stage")));
        }
    }
    page.gap();
    page.notes(analysis.workflow.warnings);
    page.gap();
}

std::string as_json(const WorkflowReports& reports) {
    std::string out;
    JsonWriter json(out);
    if (!reports.is_plural) {
        write_workflow_json(json, reports.reports.at(0));
        return out + '\n';
    }
    json.begin_array();
    for (const WorkflowReport& report : reports.reports) {
        write_workflow_json(json, report);
    }
    json.end_array();
    return out + '\n';
}

} // namespace

void for_each_task_row(const Analysis& analysis, const std::function<void(render::Cells)>& take) {
    const Workflow& run = analysis.workflow;
    std::vector<bool> is_critical(run.tasks.size());
    for (const Index task : analysis.critical_path) {
        is_critical[task] = true;
    }
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const Task& task = run.tasks[index];
        std::vector<std::string> parents;
        std::ranges::transform(task.parents, std::back_inserter(parents),
                               [&](Index parent) { return run.tasks[parent].id; });
        take({run.name, task.id, run.stages[task.stage], name_of(task.state),
              analysis.starts_are_recorded && task.start ? analysis.starts[index] : render::Cell(), task.runtime,
              task.queue_seconds, task.calls ? task.calls->seconds : std::nullopt, task.bytes_read, task.bytes_written,
              analysis.critical_seconds ? bool{is_critical[index]} : render::Cell(), join(parents, "|"),
              task.staging_seconds});
    }
}

std::string render_workflows(const WorkflowReports& reports, render::Format format, render::TextStyle style) {
    if (format == render::Format::json || format == render::Format::html) {
        return format == render::Format::json ? as_json(reports) : render_workflow_html(reports.reports.at(0));
    }
    const bool is_csv = format == render::Format::csv;
    std::string rows = is_csv ? "workflow,task,stage,state,start_seconds,runtime_seconds,queue_seconds,io_seconds,"
                                "bytes_read,bytes_written,critical,parents,staging_seconds\n"
                              : "";
    render::Document page;
    for (const WorkflowReport& report : reports.reports) {
        if (is_csv) {
            for_each_task_row(report.analysis, [&](render::Cells cells) { render::append_csv_row(rows, cells); });
        } else if (format == render::Format::jsonl) {
            for (const StageResult& stage : report.analysis.stages) {
                rows += snapshot_line(stage.snapshot);
            }
        } else {
            write_page(page, report);
        }
    }
    return rows.empty() ? render::as_text(page, format, style) : rows;
}

} // namespace iosage::workflow
