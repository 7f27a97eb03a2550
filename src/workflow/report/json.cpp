#include "render/render.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

constexpr auto one_line = JsonWriter::Layout::one_line;

template <class Item, class Name>
std::vector<std::string_view> names_of(const std::vector<Item>& items, const Name& name) {
    std::vector<std::string_view> names;
    std::ranges::transform(items, std::back_inserter(names), name);
    return names;
}

std::vector<std::string_view> task_ids(const Workflow& run, const std::vector<Index>& tasks) {
    return names_of(tasks, [&](Index task) -> std::string_view { return run.tasks[task].id; });
}

std::optional<std::string_view> stage_name(const Analysis& analysis, std::optional<Index> stage) {
    return stage ? std::optional<std::string_view>(analysis.workflow.stages[*stage]) : std::nullopt;
}

void write_judgement(JsonWriter& json, const Judgement& judgement) {
    json.field("bottleneck", judgement.bottleneck)
        .field("confidence", render::or_null(judgement.is_determined()
                                                 ? confidence_names[static_cast<std::size_t>(judgement.confidence)]
                                                 : ""))
        .field("explanation", judgement.explanation)
        .field("key_signals", judgement.key_signals);
}

void write_llm_judgement(JsonWriter& json, const LlmJudgement& reply) {
    json.begin_object().field("model", render::or_null(reply.model)).field("error", render::or_null(reply.cause));
    if (reply.outcome == LlmJudgement::Outcome::answered) {
        write_judgement(json, reply.judgement);
        json.field("unfounded", reply.unfounded);
    }
    json.end_object();
}

void write_stage(JsonWriter& json, const Analysis& analysis, Index index) {
    const StageResult& stage = analysis.stages[index];
    const bool has_slowest = stage.slowest_task && stage.task_seconds && !analysis.is_from_snapshots;
    json.field("name", analysis.workflow.stages[index])
        .field("short_name", analysis.labels[index])
        .field("id", render::or_null(stage.id));
    write_judgement(json, stage.judgement);
    json.field("doubts", stage.judgement.doubts)
        .field("also", stage.judgement.also)
        .field("missing", names_of(stage.judgement.missing, [](MetricName name) { return name.metric().name; }))
        .field("remedy", render::or_null(stage.remedy))
        .field("predecessors", stage.snapshot.predecessors)
        .field("tasks", stage.snapshot.number("num_tasks"))
        .field("cached_tasks", stage.cached_tasks)
        .field("failed_attempts", stage.failed_attempts)
        .field("task_seconds", stage.task_seconds)
        .field("queue_seconds", stage.queue_seconds)
        .field("staging_seconds", stage.staging_seconds)
        .field("critical_seconds", stage.critical_seconds)
        .field("saving_seconds", stage.saving_seconds)
        .field("slowest_task",
               render::or_null(
                   has_slowest ? std::string_view(analysis.workflow.tasks[stage.slowest_task.value_or(0)].id) : ""));
    json.key("figures").begin_object();
    for (const Metric& metric : metrics) {
        write_reading(json.key(metric.name).begin_object(one_line).key("value"), stage.snapshot, metric);
        json.field("status", origin_names[static_cast<std::size_t>(stage.snapshot[metric].origin)]).end_object();
    }
    json.end_object();
}

void write_tasks(JsonWriter& json, const Analysis& analysis) {
    constexpr std::size_t most_tasks = 10'000;
    const Workflow& run = analysis.workflow;
    if (analysis.is_from_snapshots || run.tasks.size() > most_tasks) {
        json.null();
        return;
    }
    json.begin_array();
    for (std::size_t index = 0; index < run.tasks.size(); ++index) {
        const Task& task = run.tasks[index];
        json.begin_object(one_line)
            .field("id", task.id)
            .field("stage", run.stages[task.stage])
            .field("state", name_of(task.state))
            .field("start_seconds",
                   analysis.starts_are_recorded && task.start ? std::optional(analysis.starts[index]) : std::nullopt)
            .field("runtime_seconds", task.runtime)
            .field("queue_seconds", task.queue_seconds)
            .field("staging_seconds", task.staging_seconds)
            .field("parents", task_ids(run, task.parents))
            .field("log", render::or_null(task.log))
            .end_object();
    }
    json.end_array();
}

void write_overview(JsonWriter& json, const Analysis& analysis) {
    const Workflow& run = analysis.workflow;
    const TaskCounts counts = count_tasks(analysis);
    json.key("workflow")
        .begin_object()
        .field("name", run.name)
        .field("source", run.source)
        .field("format", run.format)
        .field("tasks", counts.done)
        .field("cached_tasks", counts.cached)
        .field("failed_attempts", counts.failed)
        .field("makespan_seconds", analysis.makespan)
        .field("task_seconds", analysis.task_seconds)
        .end_object();
    if (json.key("critical_path"); analysis.critical_seconds) {
        json.begin_object()
            .field("seconds", analysis.critical_seconds)
            .field("tasks", task_ids(run, analysis.critical_path))
            .end_object();
    } else {
        json.null();
    }
    json.field("costliest_stage", stage_name(analysis, analysis.costliest_stage));
    if (json.key("fix_first"); analysis.stage_to_fix) {
        json.begin_object()
            .field("stage", stage_name(analysis, analysis.stage_to_fix))
            .field("saving_seconds", analysis.stages[*analysis.stage_to_fix].saving_seconds)
            .field("basis", basis_names[static_cast<std::size_t>(analysis.basis)])
            .field("basis_seconds", analysis.basis_seconds)
            .end_object();
    } else {
        json.null();
    }
}

std::vector<std::string_view> stage_names(const Workflow& run, const std::vector<Index>& stages) {
    return names_of(stages, [&](Index stage) -> std::string_view { return run.stages[stage]; });
}

/// A finding's kind, or else the stage's class.
std::string_view cause_of(const Analysis& analysis, std::optional<std::size_t> finding, Index stage) {
    return finding ? analysis.findings[*finding].kind : analysis.stages[stage].judgement.bottleneck;
}

void write_budget_and_changes(JsonWriter& json, const Analysis& analysis) {
    json.key("time_budget").begin_array();
    for (const NamedPart& named : parts_of(analysis.budget)) {
        json.begin_object(one_line)
            .field("part", named.name)
            .field("seconds", named.part->seconds)
            .field("task_seconds", named.part->task_seconds)
            .end_object();
    }
    json.end_array().key("gains").begin_array();
    for (const Gain& gain : analysis.gains) {
        json.begin_object(one_line)
            .field("cause", cause_of(analysis, gain.finding, gain.stage.value_or(0)))
            .field("stages", stage_names(analysis.workflow, gain.finding ? analysis.findings[*gain.finding].stages
                                                                         : std::vector{gain.stage.value_or(0)}))
            .field("saving_seconds", gain.seconds)
            .field("explained", gain.is_explained)
            .end_object();
    }
    json.end_array().key("settings").begin_array();
    for (const EngineSetting& setting : analysis.settings) {
        json.begin_object()
            .field("setting", setting.name)
            .field("cause", cause_of(analysis, setting.finding, setting.stages[0]))
            .field("stages", stage_names(analysis.workflow, setting.stages))
            .field("file", setting.file)
            .field("snippet", setting.snippet)
            .field("options", render::or_null(setting.options))
            .field("condition", "Only if " + setting.condition)
            .end_object();
    }
    json.end_array();
}

} // namespace

void write_workflow_json(JsonWriter& json, const WorkflowReport& report) {
    const Analysis& analysis = report.analysis;
    const Workflow& run = analysis.workflow;
    json.begin_object().field("schema_version", render::schema_version);
    write_overview(json, analysis);
    write_budget_and_changes(json, analysis);
    json.key("stages").begin_array();
    for (Index stage = 0; stage < analysis.stages.size(); ++stage) {
        write_stage(json.begin_object(), analysis, stage);
        const std::optional<LlmJudgement> reply =
            report.llm_judgements.empty() ? std::nullopt : report.llm_judgements[stage];
        if (json.key("llm"); reply) {
            write_llm_judgement(json, *reply);
        } else {
            json.null();
        }
        json.end_object();
    }
    json.end_array().key("links").begin_array();
    for (const StageLink& link : analysis.links) {
        json.begin_object(one_line)
            .field("from", run.stages[link.from])
            .field("to", run.stages[link.to])
            .field("bytes", link.bytes)
            .field("critical", link.is_critical)
            .end_object();
    }
    json.end_array().key("findings").begin_array();
    for (const WorkflowFinding& finding : analysis.findings) {
        json.begin_object()
            .field("kind", finding.kind)
            .field("stages", stage_names(run, finding.stages))
            .field("files", finding.files)
            .field("seconds", finding.seconds)
            .field("bytes", finding.bytes)
            .field("explanation", finding.explanation)
            .field("remedy", finding.remedy)
            .end_object();
    }
    write_tasks(json.end_array().key("tasks"), analysis);
    json.field("warnings", run.warnings).end_object();
}

} // namespace iosage::workflow
