#include <fmt/format.h>

#include "base/text.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

constexpr std::size_t most_prose_bytes = 400'000;
constexpr std::size_t most_stages = 400;

void write_chart(render::Document& page, std::optional<render::Chart> chart, const Analysis& analysis) {
    if (!chart) {
        return;
    }
    render::Legend legend{{"I/O or its distribution holds it back", {"mark writes"}},
                          {"I/O is not the limit", {"mark reads"}},
                          {"undetermined", {"mark neutral"}}};
    if (analysis.critical_seconds) {
        legend.emplace_back("on the critical path", render::Style{"ring critical"});
    }
    chart->size.y += 26;
    chart->legend({-12, chart->size.y - 8}, legend);
    page.chart(std::move(*chart));
}

void write_stages(render::Document& page, const Analysis& analysis) {
    render::Table stages = stage_table(analysis);
    stages.rows.resize(std::min(stages.rows.size(), most_stages));
    page.table(stages);
    page.detail("~ marks an estimate.");
    for (std::size_t index = 0; index < std::min(analysis.stages.size(), most_stages); ++index) {
        const StageResult& stage = analysis.stages[index];
        render::Table table{{"Figure", "Value", "Status"}, {}};
        std::vector<std::string> absent;
        for (const Metric& metric : metrics) {
            if (stage.snapshot.has(metric)) {
                table.rows.push_back(
                    {std::string(metric.name), readable_value(stage.snapshot, metric),
                     std::string(origin_names[static_cast<std::size_t>(stage.snapshot[metric].origin)])});
            } else if (!metric.source.empty()) {
                absent.emplace_back(metric.name);
            }
        }
        page.folded_heading(analysis.labels[index], stage.judgement.bottleneck, fmt::format("stage-{}", index));
        if (analysis.labels[index] != analysis.workflow.stages[index]) {
            page.labelled_item("Full name:", analysis.workflow.stages[index]);
        }
        page.item(stage.judgement.explanation + ' ' + stage.remedy);
        page.table(table);
        page.detail(fmt::format("Absent: {}.", absent.empty() ? "nothing" : join(absent, ", ")));
    }
    if (analysis.stages.size() > most_stages) {
        page.paragraph(
            fmt::format("These are {} of {} stages. JSON has them all.", most_stages, analysis.stages.size()));
    }
}

} // namespace

std::string render_workflow_html(const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    render::Document page;
    page.report_kind = "workflow report";
    page.name = analysis.workflow.name;
    page.source = analysis.workflow.source;
    page.section({"verdict", "Verdict", most_prose_bytes});
    write_workflow_verdict(page, report);
    page.section({"across", "Across stages", most_prose_bytes});
    write_workflow_findings(page, analysis);
    // The charts and the stages have limits of their own.
    page.section({"graph", "Graph", SIZE_MAX});
    write_chart(page, stage_graph(analysis), analysis);
    page.section({"tasks", "Timeline", SIZE_MAX});
    write_chart(page, task_timeline(analysis), analysis);
    page.section({"stages", "Stages", SIZE_MAX});
    write_stages(page, analysis);
    page.section({"notes", "Notes", most_prose_bytes});
    page.notes(analysis.workflow.warnings);
    return render::as_html(page);
}

} // namespace iosage::workflow
