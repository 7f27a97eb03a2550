#pragma once

#include "render/document.h"
#include "render/table_writer.h"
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

} // namespace iosage::workflow
