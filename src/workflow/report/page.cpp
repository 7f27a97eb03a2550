#include <fmt/format.h>

#include <numeric>
#include <set>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "workflow/report/report.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

std::string verdict_of(const Judgement& judgement) {
    return !judgement.is_determined() ? judgement.bottleneck
                                      : fmt::format("{}, {} confidence", judgement.bottleneck,
                                                    confidence_names[static_cast<std::size_t>(judgement.confidence)]);
}

std::string headline(const Analysis& analysis) {
    std::vector<std::string> parts{analysis.workflow.name,
                                   format_count(analysis.stages.size(), analysis.is_one_run ? "stage" : "snapshot")};
    const TaskCounts counts = count_tasks(analysis);
    if (counts.done) {
        parts.push_back(format_count(*counts.done, "task"));
    }
    if (counts.cached > 0) {
        parts.push_back(format_count(counts.cached) + " of them cached");
    }
    if (counts.failed > 0) {
        parts.push_back(format_count(counts.failed, "failed attempt"));
    }
    if (analysis.makespan) {
        parts.push_back(format_seconds(*analysis.makespan));
    }
    return join(parts, " · ");
}

/// Its stages in order, each once where it repeats.
std::string path_in_words(const Analysis& analysis) {
    constexpr std::size_t most = 12;
    std::vector<std::string> names;
    for (const Index task : analysis.critical_path) {
        const std::string& name = analysis.labels[analysis.workflow.tasks[task].stage];
        if (names.empty() || names.back() != name) {
            names.push_back(name);
        }
    }
    if (names.size() > most) {
        names[most - 2] = fmt::format("{} more", format_count(names.size() - most + 1));
        names.erase(names.begin() + most - 1, names.end() - 1);
    }
    return join(names, " → ");
}

void write_llm_judgement(render::Document& page, const LlmJudgement& reply) {
    if (reply.outcome == LlmJudgement::Outcome::answered) {
        page.labelled_item("Model:", fmt::format("{} says {}. {}", reply.model, verdict_of(reply.judgement),
                                                 reply.judgement.explanation));
        for (const std::string& fault : reply.unfounded) {
            page.detail(fmt::format("DOUBTFUL: {}.", fault));
        }
    } else {
        page.labelled_item("Model:", fmt::format("no usable answer: {}.", reply.cause));
    }
}

void write_missing(render::Document& page, const std::vector<MetricName>& missing) {
    constexpr std::size_t most_lines = 2;
    std::vector<std::string_view> told;
    for (const MetricName name : missing) {
        if (const Metric& metric = name.metric();
            told.size() < most_lines && std::ranges::count(told, metric.source) == 0) {
            page.labelled_item("Needs:",
                               fmt::format("{}{}{}.", metric.name, metric.source.empty() ? "" : "; ", metric.source));
            told.push_back(metric.source);
        }
    }
}

/// Its id, with its stage's name as short as elsewhere.
std::string task_label(const Analysis& analysis, Index index) {
    const Task& task = analysis.workflow.tasks[index];
    const std::string& stage = analysis.workflow.stages[task.stage];
    return task.id.starts_with(stage) ? analysis.labels[task.stage] + task.id.substr(stage.size()) : task.id;
}

/// A node that has all the stalls, and not all the tasks, is the likely cause.
void write_stalls(render::Document& page, const Analysis& analysis, Index stage) {
    const Workflow& run = analysis.workflow;
    const std::vector<Index> tasks = tasks_by_stage(run)[stage];
    const std::vector<Stall> stalls = find_stalls(run, tasks).value_or(std::vector<Stall>());
    if (stalls.empty()) {
        return;
    }
    const Stall& worst = *std::ranges::max_element(stalls, {}, &Stall::seconds);
    const std::string& node = run.tasks[worst.task].node;
    const auto is_there = [&](Index task) { return run.tasks[task].node == node; };
    std::string place = node.empty() ? "" : " on " + node;
    if (!node.empty() && stalls.size() > 1 && std::ranges::all_of(stalls, is_there, &Stall::task) &&
        !std::ranges::all_of(tasks, is_there)) {
        place += ", where all the stalls happen";
    }
    page.labelled_item("Worst:", fmt::format("{} waits {}{}.", task_label(analysis, worst.task),
                                             format_seconds(worst.seconds), place));
}

void write_stage_time(render::Document& page, const Analysis& analysis, const StageResult& stage) {
    if (!stage.slowest_task || !stage.task_seconds || analysis.is_from_snapshots) {
        return;
    }
    const double tasks = stage.snapshot["num_tasks"].number;
    const std::string all = format_seconds(*stage.task_seconds);
    page.labelled_item(
        "Time:", tasks == 1
                     ? fmt::format("{} in one task.", all)
                     : fmt::format("{} over {}; the slowest, {}, takes {}.", all, format_count(tasks, "task"),
                                   task_label(analysis, *stage.slowest_task),
                                   format_seconds(analysis.workflow.tasks[*stage.slowest_task].runtime.value_or(0))));
}

void write_stage(render::Document& page, const WorkflowReport& report, Index index, std::size_t number) {
    const Analysis& analysis = report.analysis;
    const StageResult& stage = analysis.stages[index];
    const Judgement& judgement = stage.judgement;
    const std::string id = analysis.is_one_run || stage.id.empty() ? "" : fmt::format(" ({})", stage.id);
    page.heading(fmt::format("{}. {}{}: {}", number, analysis.labels[index], id,
                             judgement.is_determined() ? stage.title : "The figures cannot tell why"),
                 verdict_of(judgement));
    if (stage.saving_seconds > 0 && !judgement.is_compute_bound()) {
        page.labelled_item(judgement.is_determined() ? "Gain:" : "At stake:",
                           gain_in_words(analysis, stage.saving_seconds.value_or(0)) + '.');
    }
    page.item(judgement.explanation);
    if (!judgement.doubts.empty()) {
        page.labelled_item("Doubts:", join(judgement.doubts, "; ") + '.');
    }
    if (!judgement.also.empty()) {
        page.labelled_item("Also:", join(judgement.also, ", ") + '.');
    }
    write_stage_time(page, analysis, stage);
    if (judgement.bottleneck == "stalled_tasks") {
        write_stalls(page, analysis, index);
    }
    if (judgement.is_determined()) {
        page.labelled_item("Change:", stage.remedy);
    }
    write_missing(page, judgement.missing);
    write_settings(page, analysis,
                   [&](const EngineSetting& setting) { return !setting.finding && setting.stages[0] == index; });
    if (!report.llm_judgements.empty()) {
        if (const std::optional<LlmJudgement>& reply = report.llm_judgements[index]) {
            write_llm_judgement(page, *reply);
        }
    }
}

void write_finding(render::Document& page, const Analysis& analysis, std::size_t index, const std::string& number) {
    const WorkflowFinding& finding = analysis.findings[index];
    page.heading(number + finding.title, finding.kind);
    if (finding.saving_seconds > 0) {
        page.labelled_item(finding.is_explained ? "Gain:" : "At stake:",
                           gain_in_words(analysis, finding.saving_seconds.value_or(0)) + '.');
    }
    page.item(finding.explanation);
    page.labelled_item("Change:", finding.remedy);
    write_settings(page, analysis, [&](const EngineSetting& setting) { return setting.finding == index; });
}

/// Those that get a heading although no gain ranks them: there are no times to rank by, or a model has spoken.
std::vector<Index> unranked_stages(const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    const bool is_alone = analysis.is_from_snapshots && analysis.stages.size() == 1;
    std::vector<Index> stages = stages_that_matter(analysis);
    std::erase_if(stages, [&](Index stage) {
        const bool is_untimed = !analysis.task_seconds && !analysis.stages[stage].judgement.is_compute_bound();
        const bool was_asked = !report.llm_judgements.empty() && report.llm_judgements[stage];
        return analysis.is_one_run && !is_alone && !is_untimed && !was_asked;
    });
    return stages;
}

void write_causes(render::Document& page, const WorkflowReport& report) {
    constexpr std::size_t most_headings = 5;
    const Analysis& analysis = report.analysis;
    std::set<Index> written;
    std::size_t number = 0;
    for (const Gain& gain : analysis.gains) {
        if (gain.finding) {
            write_finding(page, analysis, *gain.finding, fmt::format("{}. ", ++number));
        } else if (gain.stage && written.size() < most_headings) {
            write_stage(page, report, *gain.stage, ++number);
            written.insert(*gain.stage);
        }
    }
    for (const Index stage : unranked_stages(report)) {
        if (!written.contains(stage)) {
            write_stage(page, report, stage, ++number);
        }
    }
}

} // namespace

void write_workflow_verdict(render::Document& page, const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    page.title(headline(analysis));
    page.gap();
    for (const std::string& line : {lead_of(analysis), quiet_stages_in_words(analysis)}) {
        if (!line.empty()) {
            page.paragraph(line);
        }
    }
    if (analysis.critical_seconds && analysis.stages.size() > 1) {
        page.paragraph(
            fmt::format("Critical path, {}: {}", format_seconds(*analysis.critical_seconds), path_in_words(analysis)));
    }
    write_run_budget(page, analysis);
    write_causes(page, report);
}

void write_workflow_findings(render::Document& page, const Analysis& analysis) {
    for (std::size_t index = 0; index < analysis.findings.size(); ++index) {
        if (std::ranges::count(analysis.gains, std::optional(index), &Gain::finding) == 0 &&
            !is_about_computing(analysis, analysis.findings[index])) {
            write_finding(page, analysis, index, "");
        }
    }
}

void write_settings(render::Document& page, const Analysis& analysis,
                    const std::function<bool(const EngineSetting&)>& is_for) {
    for (const EngineSetting& setting : analysis.settings) {
        if (is_for(setting)) {
            // The condition comes first, as a reader who has the snippet may read no further.
            const bool is_trial = !setting.finding && !analysis.stages[setting.stages[0]].judgement.is_determined();
            page.labelled_item(is_trial ? "Try:" : "Setting:",
                               fmt::format("{} in {}, but only if {}", setting.name, setting.file, setting.condition));
            page.code(setting.options.empty()
                          ? setting.snippet
                          : fmt::format("{}\n\n# and run: snakemake {}", setting.snippet, setting.options));
        }
    }
}

render::Table stage_table(const Analysis& analysis) {
    render::Table table{{"Stage", "Bottleneck", "Tasks", analysis.is_from_snapshots ? "Time" : "Task time", "Queue",
                         "Staging", "Critical", "I/O", "CPU", "Data"},
                        {},
                        2};
    std::vector<std::size_t> order(analysis.stages.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t stage) { return analysis.stages[stage].task_seconds; });
    for (const std::size_t index : order) {
        const StageResult& stage = analysis.stages[index];
        const auto seconds = [](std::optional<double> time) {
            return time > 0 ? format_seconds(time.value_or(0)) : "-";
        };
        const auto metric = [&](MetricName name) {
            const bool is_estimate = stage.snapshot[name].origin == Origin::estimated;
            return stage.snapshot.has(name) ? (is_estimate ? "~" : "") + readable_value(stage.snapshot, name) : "-";
        };
        table.rows.push_back({analysis.labels[index], stage.judgement.bottleneck, metric("num_tasks"),
                              seconds(stage.task_seconds), seconds(stage.queue_seconds), seconds(stage.staging_seconds),
                              seconds(stage.critical_seconds), metric("io_time_ratio"), metric("cpu_util_pct"),
                              metric("aggregate_size_mb")});
    }
    for (std::size_t column = table.header.size(); column-- > table.first_number_column;) {
        if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[column] == "-"; })) {
            table.header.erase(table.header.begin() + static_cast<std::ptrdiff_t>(column));
            std::ranges::for_each(table.rows,
                                  [&](auto& row) { row.erase(row.begin() + static_cast<std::ptrdiff_t>(column)); });
        }
    }
    return table;
}

} // namespace iosage::workflow
