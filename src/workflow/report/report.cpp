#include "workflow/report/report.h"

#include <fmt/format.h>

#include "base/csv.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::workflow {
namespace {

void write_page(render::Page& page, const WorkflowReport& report) {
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
    for (const std::string& warning : analysis.workflow.warnings) {
        page.paragraph(fmt::format("Note: {}.", warning));
    }
    page.gap();
}

void write_task_rows(std::string& out, const Analysis& analysis) {
    const Workflow& run = analysis.workflow;
    const auto cell = [](std::optional<double> number) { return number ? fmt::format("{}", *number) : ""; };
    std::vector<bool> is_critical(run.tasks.size());
    for (const Index task : analysis.critical_path) {
        is_critical[task] = true;
    }
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const Task& task = run.tasks[index];
        std::vector<std::string> parents;
        std::ranges::transform(task.parents, std::back_inserter(parents),
                               [&](Index parent) { return run.tasks[parent].id; });
        append_csv_row(out, std::vector<std::string>{
                                run.name, task.id, run.stages[task.stage], std::string(name_of(task.state)),
                                analysis.starts_are_recorded && task.start ? cell(analysis.starts[index]) : "",
                                cell(task.runtime), cell(task.queue_seconds),
                                cell(task.calls ? task.calls->seconds : std::nullopt), cell(task.bytes_read),
                                cell(task.bytes_written),
                                analysis.critical_seconds ? cell(is_critical[index] ? 1 : 0) : "", join(parents, "|")});
    }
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

std::string render_workflows(const WorkflowReports& reports, render::Format format, render::TextStyle style) {
    if (format == render::Format::json || format == render::Format::html) {
        return format == render::Format::json ? as_json(reports) : render_workflow_html(reports.reports.at(0));
    }
    std::string out;
    if (format == render::Format::csv) {
        out = "workflow,task,stage,state,start_seconds,runtime_seconds,queue_seconds,io_seconds,bytes_read,bytes_"
              "written,critical,parents\n";
    }
    render::Page page(out, format, style);
    for (const WorkflowReport& report : reports.reports) {
        if (format == render::Format::csv) {
            write_task_rows(out, report.analysis);
        } else if (format == render::Format::jsonl) {
            for (const StageResult& stage : report.analysis.stages) {
                out += snapshot_line(stage.snapshot);
            }
        } else {
            write_page(page, report);
        }
    }
    return out.erase(out.find_last_not_of('\n') + 1) + '\n';
}

} // namespace iosage::workflow
