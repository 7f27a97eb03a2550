#include <fmt/format.h>

#include <map>
#include <numeric>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "workflow/report/report.h"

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
    const std::vector<std::string> labels = short_names(analysis.workflow.stages);
    std::vector<std::string> names;
    for (const Index task : analysis.critical_path) {
        const std::string& name = labels[analysis.workflow.tasks[task].stage];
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
    std::vector<std::string_view> told;
    for (const MetricName name : missing) {
        if (const Metric& metric = name.metric(); std::ranges::count(told, metric.source) == 0) {
            page.labelled_item("Needs:",
                               fmt::format("{}{}{}.", metric.name, metric.source.empty() ? "" : "; ", metric.source));
            told.push_back(metric.source);
        }
    }
}

void write_stage(render::Document& page, const Analysis& analysis, Index index, std::size_t number) {
    const StageResult& stage = analysis.stages[index];
    const Judgement& judgement = stage.judgement;
    const std::string id = analysis.is_one_run || stage.id.empty() ? "" : fmt::format(" ({})", stage.id);
    page.heading(fmt::format("{}. {}{}: {}", number, analysis.workflow.stages[index], id,
                             judgement.is_determined() ? stage.title : "The figures cannot tell why"),
                 verdict_of(judgement));
    page.item(judgement.explanation);
    if (!judgement.doubts.empty()) {
        page.labelled_item("Doubts:", join(judgement.doubts, "; ") + '.');
    }
    if (!judgement.also.empty()) {
        page.labelled_item("Also:", join(judgement.also, ", ") + '.');
    }
    if (stage.slowest_task && stage.task_seconds && !analysis.is_from_snapshots) {
        const Task& slowest = analysis.workflow.tasks[*stage.slowest_task];
        const double tasks = stage.snapshot["num_tasks"].number;
        page.labelled_item("Time:", tasks == 1
                                        ? fmt::format("{} in one task.", format_seconds(*stage.task_seconds))
                                        : fmt::format("{} over {}; the slowest, {}, takes {}.",
                                                      format_seconds(*stage.task_seconds), format_count(tasks, "task"),
                                                      slowest.id, format_seconds(slowest.runtime.value_or(0))));
    }
    if (stage.saving_seconds > 0 && analysis.stages.size() > 1) {
        page.labelled_item("At stake:",
                           fmt::format("at most {}, {} of {}.", format_seconds(stage.saving_seconds.value_or(0)),
                                       format_share(share_of(stage.saving_seconds.value_or(0), analysis.basis_seconds)),
                                       words_for(analysis.basis)));
    }
    if (judgement.is_determined()) {
        page.labelled_item("Change:", stage.remedy);
    }
    write_missing(page, judgement.missing);
}

} // namespace

std::vector<std::string> short_names(const std::vector<std::string>& names) {
    const auto own_part = [](const std::string& name) {
        const bool is_nested =
            std::ranges::count(name, '.') + std::ranges::count(name, ':') > 1 && !contains(name, " ");
        return is_nested ? name.substr(name.find_last_of(".:") + 1) : name;
    };
    std::map<std::string, int> counts;
    for (const std::string& name : names) {
        ++counts[own_part(name)];
    }
    std::vector<std::string> result;
    std::ranges::transform(names, std::back_inserter(result), [&](const std::string& name) {
        return counts[own_part(name)] == 1 && own_part(name).size() > 3 ? own_part(name) : name;
    });
    return result;
}

void write_workflow_verdict(render::Document& page, const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    page.title(headline(analysis));
    page.gap();
    if (analysis.stage_to_fix && analysis.stages.size() > 1) {
        const StageResult& stage = analysis.stages[*analysis.stage_to_fix];
        const auto weightier = std::ranges::find_if(analysis.findings, [&](const WorkflowFinding& finding) {
            return finding.seconds > (finding.stages.empty() ? analysis.basis_seconds : analysis.task_seconds);
        });
        page.paragraph(fmt::format(
            "{} at {} first: mending it could take up to {} off {} ({}).",
            weightier == analysis.findings.end() ? "Look" : weightier->title + "; see below. Among the stages, look",
            analysis.workflow.stages[*analysis.stage_to_fix], format_seconds(stage.saving_seconds.value_or(0)),
            words_for(analysis.basis), format_seconds(analysis.basis_seconds)));
    }
    if (analysis.critical_seconds && analysis.stages.size() > 1) {
        page.paragraph(
            fmt::format("Critical path, {}: {}", format_seconds(*analysis.critical_seconds), path_in_words(analysis)));
    } else if (!analysis.is_from_snapshots && !analysis.workflow.has_dependencies) {
        page.paragraph(
            "The input has no dependencies, so it shows no critical path. With a log or trace of each task it would.");
    }
    std::size_t number = 0;
    for (const Index stage : stages_that_matter(analysis)) {
        write_stage(page, analysis, stage, ++number);
        if (!report.llm_judgements.empty()) {
            if (const std::optional<LlmJudgement>& reply = report.llm_judgements[stage]) {
                write_llm_judgement(page, *reply);
            }
        }
    }
}

void write_workflow_findings(render::Document& page, const Analysis& analysis) {
    for (const WorkflowFinding& finding : analysis.findings) {
        page.heading(finding.title, finding.kind);
        page.item(finding.explanation);
        page.labelled_item("Change:", finding.remedy);
    }
}

render::Table stage_table(const Analysis& analysis) {
    render::Table table{{"Stage", "Bottleneck", "Tasks", analysis.is_from_snapshots ? "Time" : "Task time", "Critical",
                         "I/O", "CPU", "Data"},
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
        table.rows.push_back({analysis.workflow.stages[index], stage.judgement.bottleneck, metric("num_tasks"),
                              seconds(stage.task_seconds), seconds(stage.critical_seconds), metric("io_time_ratio"),
                              metric("cpu_util_pct"), metric("aggregate_size_mb")});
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
