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

/// A part of the budget, as JSON and as prose name it.
struct NamedPart {
    std::string_view name;
    std::string_view words;
    const BudgetPart* part;
};
std::vector<NamedPart> parts_of(const RunBudget& budget);

/// Its parts, which the formats share.
void write_workflow_verdict(render::Document& page, const WorkflowReport& report);
/// Those that the verdict has not given as gains.
void write_workflow_findings(render::Document& page, const Analysis& analysis);
void write_run_budget(render::Document& page, const Analysis& analysis);
/// `is_for` picks those that belong to the heading above.
void write_settings(render::Document& page, const Analysis& analysis,
                    const std::function<bool(const EngineSetting&)>& is_for);
/// The lead: what can be gained, or that little can.
std::string lead_of(const Analysis& analysis);
/// "up to 5 min, 17% of the run".
std::string gain_in_words(const Analysis& analysis, double seconds);
/// The stages where I/O is not the limit, in one sentence or two. Empty if there is none.
std::string quiet_stages_in_words(const Analysis& analysis);
/// Whether the finding is only about how long such a stage computes.
bool is_about_computing(const Analysis& analysis, const WorkflowFinding& finding);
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
    return judgement.is_compute_bound() ? "reads" : "writes";
}

} // namespace iosage::workflow
