#include <fmt/format.h>

#include "base/text.h"
#include "render/html/assets.h"
#include "render/html/encoding.h"
#include "render/html/html_prose.h"
#include "workflow/report/charts.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

using namespace html;
constexpr std::size_t most_prose_bytes = 400'000;
constexpr std::size_t most_stages = 400;

std::string chart(const std::string& svg, std::string_view caption, const Analysis& analysis) {
    std::string legend;
    for (const auto& [series, words] : {std::pair("writes", "I/O or its distribution holds it back"),
                                        {"reads", "I/O is not the limit"},
                                        {"neutral", "undetermined"}}) {
        legend += fmt::format(R"(<span><span class="swatch {}"></span>{}</span>)", series, words);
    }
    legend +=
        analysis.critical_seconds ? R"(<span><span class="swatch critical"></span>on the critical path</span>)" : "";
    return svg.empty() ? ""
                       : fmt::format("<div class=\"card\"><p class=\"quiet\">{}</p><div class=\"chart flow "
                                     "scroller\">{}</div><p class=\"legend\">{}</p></div>\n",
                                     caption, svg, legend);
}

std::string table_markup(const render::Table& table) {
    const auto row = [](std::string_view tag, const std::vector<std::string>& cells) {
        std::string markup = "<tr>";
        for (const std::string& cell : cells) {
            markup += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
        }
        return markup + "</tr>\n";
    };
    std::string markup = "<div class=\"scroller\"><table><thead>" + row("th", table.header) + "</thead><tbody>";
    for (std::size_t index = 0; index < std::min(table.rows.size(), most_stages); ++index) {
        markup += row("td", table.rows[index]);
    }
    return markup + "</tbody></table></div>\n";
}

std::string snapshots(const Analysis& analysis) {
    std::string markup;
    for (std::size_t index = 0; index < std::min(analysis.stages.size(), most_stages); ++index) {
        const StageResult& stage = analysis.stages[index];
        render::Table table{{"Figure", "Value", "Status"}, {}};
        std::vector<std::string> absent;
        for (const Figure& figure : figures) {
            if (stage.snapshot.has(figure)) {
                table.rows.push_back(
                    {std::string(figure.name), readable_value(stage.snapshot, figure),
                     std::string(origin_names[static_cast<std::size_t>(stage.snapshot[figure].origin)])});
            } else if (!figure.source.empty()) {
                absent.emplace_back(figure.name);
            }
        }
        markup += fmt::format("<details class=\"card\"><summary>{} <small>{}</small></summary><p id=\"stage-{}\">{} "
                              "{}</p>{}<p class=\"quiet\">Absent: {}.</p></details>\n",
                              escaped(analysis.workflow.stages[index]), escaped(stage.judgement.bottleneck), index,
                              escaped(stage.judgement.explanation), escaped(stage.remedy), table_markup(table),
                              absent.empty() ? "nothing" : join(absent, ", "));
    }
    return markup + (analysis.stages.size() > most_stages
                         ? fmt::format("<p>These are {} of {} stages. JSON has them all.</p>", most_stages,
                                       analysis.stages.size())
                         : "");
}

std::string_view timeline_caption(const Analysis& analysis) {
    if (analysis.starts_are_recorded) {
        return "The tasks as they ran. A thin line is a wait before the start.";
    }
    return analysis.workflow.has_dependencies
               ? "The input has no start times, so each task is drawn as early as its parents allow."
               : "The input has neither start times nor dependencies, so all tasks are drawn from 0.";
}

} // namespace

std::string render_workflow_html(const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    const Workflow& run = analysis.workflow;
    HtmlProse verdict(most_prose_bytes);
    HtmlProse findings(most_prose_bytes);
    HtmlProse notes(most_prose_bytes);
    write_workflow_verdict(verdict, report);
    write_workflow_findings(findings, analysis);
    for (const std::string& warning : run.warnings) {
        notes.paragraph(fmt::format("Note: {}.", warning));
    }
    const std::string_view graph_caption = run.has_dependencies
                                               ? "Data flows downwards. A box leads to its stage's figures."
                                               : "The input has no dependencies, so the stages stand unconnected.";
    return page_start("IOSage workflow report", run.name, run.source, "") +
           section("verdict", "Verdict", std::move(verdict).finish()) +
           section("across", "Across stages", std::move(findings).finish()) +
           section("graph", "Graph", chart(stage_graph(analysis), graph_caption, analysis)) +
           section("tasks", "Timeline", chart(task_timeline(analysis), timeline_caption(analysis), analysis)) +
           section("stages", "Stages",
                   "<div class=\"card\">" + table_markup(stage_table(analysis)) +
                       "<p class=\"quiet\">~ marks an estimate.</p></div>" + snapshots(analysis)) +
           section("notes", "Notes", std::move(notes).finish()) + "</main>\n</body>\n</html>\n";
}

} // namespace iosage::workflow
