#pragma once

#include "render/chart.h"
#include "render/document.h"
#include "render/table_writer.h"
#include "workflow/analysis.h"
#include "workflow/workflow_diagnosis.h"

namespace iosage::workflow {

/// JSON lines are the stages' snapshots, and CSV has a row for each task.
std::string render_workflows(const WorkflowReports& reports, render::Format format, render::TextStyle style);

/// With the columns of the CSV.
void for_each_task_row(const Analysis& analysis, const std::function<void(render::Cells)>& take);

/// Nextflow puts the nested workflows before a process's name. These lack them, where that leaves no two alike.
std::vector<std::string> short_names(const std::vector<std::string>& names);

/// Its parts, which the formats share.
void write_workflow_verdict(render::Document& page, const WorkflowReport& report);
void write_workflow_findings(render::Document& page, const Analysis& analysis);
render::Table stage_table(const Analysis& analysis);
void write_workflow_json(JsonWriter& json, const WorkflowReport& report);
std::string render_workflow_html(const WorkflowReport& report);

/// The stages as boxes from top to bottom, with what passes between them. Empty if there is nothing to draw.
std::optional<render::Chart> stage_graph(const Analysis& analysis);

/// A row for each stage: its tasks as bars, or if they are many, how many run at each time.
std::optional<render::Chart> task_timeline(const Analysis& analysis);

/// The style that a stage has in both: by whether I/O holds it back, something else does, or that is not known.
inline std::string series_of(const Judgement& judgement) {
    if (!judgement.is_determined()) {
        return "neutral";
    }
    return judgement.bottleneck == "compute_bound" ? "reads" : "writes";
}

} // namespace iosage::workflow
