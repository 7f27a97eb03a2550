#include <fmt/format.h>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "workflow/report/report.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

/// What a gain is a share of.
struct Whole {
    std::string_view words;
    double seconds = 0;
};

Whole whole_for(const Analysis& analysis, double gain) {
    const double run = analysis.makespan.value_or(0);
    const double at_work = analysis.basis_seconds + analysis.budget.queue.saving_seconds.value_or(0);
    // Beside a long pause, such as that between two jobs of a campaign, every other gain would look like none.
    const bool is_dwarfed = analysis.budget.gaps.seconds > 0.9 * run && gain <= at_work;
    if (analysis.basis != Basis::task_time && run >= 0.999 * analysis.basis_seconds && !is_dwarfed) {
        return {"the run", run};
    }
    return {words_for(analysis.basis), at_work};
}

/// The longest first.
template <class Test> std::vector<Index> stages_where(const Analysis& analysis, const Test& test) {
    std::vector<Index> stages;
    for (Index stage = 0; stage < analysis.stages.size(); ++stage) {
        if (test(stage, analysis.stages[stage])) {
            stages.push_back(stage);
        }
    }
    std::ranges::stable_sort(stages, std::greater(), [&](Index stage) { return analysis.stages[stage].task_seconds; });
    return stages;
}

std::string computing_in_words(const Analysis& analysis, const std::vector<Index>& stages) {
    std::optional<double> seconds;
    for (const Index stage : stages) {
        add_known(seconds, analysis.stages[stage].task_seconds);
    }
    std::string line = "I/O is not the limit in " + labels_in_words(analysis, stages);
    if (seconds && stages.size() < analysis.stages.size()) {
        line +=
            fmt::format(" ({} of all task time)", format_share(share_of(*seconds, analysis.task_seconds.value_or(0))));
    }
    if (const Snapshot& only = analysis.stages[stages[0]].snapshot; stages.size() == 1 && only.has("cpu_util_pct")) {
        line += ": " + phrase_of(only, "cpu_util_pct");
    }
    std::vector<Index> single;
    for (const WorkflowFinding& finding : analysis.findings) {
        if (finding.kind == "one_task_stage" && is_about_computing(analysis, finding)) {
            single.push_back(finding.stages[0]);
        }
    }
    return single.empty() ? line + '.'
                          : fmt::format("{}. {} {} one task, which more nodes cannot shorten.", line,
                                        labels_in_words(analysis, single), single.size() == 1 ? "is" : "are each");
}

/// What the budget cannot show, and how to come by it. Empty if it lacks nothing.
std::string_view budget_caveat(const Analysis& analysis) {
    const RunBudget& budget = analysis.budget;
    if (analysis.workflow.engine == Engine::snakemake && !analysis.starts_are_recorded) {
        return "Benchmarks time only the commands. They do not show the queue, the gaps or the length of the run.";
    }
    if (budget.queue.task_seconds && !budget.staging.task_seconds && analysis.workflow.engine == Engine::nextflow) {
        return "To tell the queue from staging, give the run's HTML report, or add start and complete to trace.fields.";
    }
    return "";
}

} // namespace

std::vector<NamedPart> parts_of(const RunBudget& budget) {
    const bool is_by_path = budget.unexplained.seconds.has_value();
    return {{"queue", budget.staging.task_seconds ? "queue" : "queue, staging and container start", &budget.queue},
            {"staging", "staging and container start", &budget.staging},
            {"command", is_by_path ? "commands on the critical path" : "commands", &budget.command},
            {"failed_attempts", "failed attempts", &budget.failed_attempts},
            {"gaps", "gaps without a task", &budget.gaps},
            {"unexplained", "not shown by the input", &budget.unexplained}};
}

std::string gain_in_words(const Analysis& analysis, double seconds) {
    const Whole whole = whole_for(analysis, seconds);
    return fmt::format("up to {}, {} of {}", format_seconds(seconds),
                       format_share(std::min(1.0, share_of(seconds, whole.seconds))), whole.words);
}

std::string lead_of(const Analysis& analysis) {
    if (!analysis.is_one_run || !analysis.task_seconds) {
        return "";
    }
    if (analysis.gains.empty() || analysis.gains[0].seconds <= least_gain * analysis.basis_seconds) {
        const double unseen = share_of(analysis.budget.unexplained.seconds.value_or(0), analysis.makespan.value_or(0));
        return fmt::format("No cause was found that takes more than {} of {}{}.", format_share(least_gain),
                           whole_for(analysis, 0).words,
                           unseen > least_gain
                               ? fmt::format(", but the input does not show where {} of it goes", format_share(unseen))
                               : "");
    }
    const Gain& gain = analysis.gains[0];
    const std::string amount = gain_in_words(analysis, gain.seconds);
    if (gain.finding) {
        const std::string& title = analysis.findings[*gain.finding].title;
        if (gain.is_explained) {
            return fmt::format("{}: {}, can be gained.", title, amount);
        }
        const auto next = std::ranges::find_if(
            analysis.gains, [&](const Gain& other) { return other.stage && other.stage == analysis.stage_to_fix; });
        return fmt::format("{}: {}, is at stake.{}", title, amount,
                           next == analysis.gains.end() ? ""
                                                        : fmt::format(" Among the stages, look at {} first.",
                                                                      analysis.labels[next->stage.value_or(0)]));
    }
    const std::string& stage = analysis.labels[gain.stage.value_or(0)];
    return gain.is_explained ? fmt::format("Look at {} first: {}, can be gained.", stage, amount)
                             : fmt::format("Look at {} first: {}, is at stake, but the input does not show the cause.",
                                           stage, amount);
}

bool is_about_computing(const Analysis& analysis, const WorkflowFinding& finding) {
    return (finding.kind == "one_task_stage" || finding.kind == "producer_consumer_mismatch") &&
           analysis.stages[finding.stages.back()].judgement.is_compute_bound();
}

std::string quiet_stages_in_words(const Analysis& analysis) {
    if (!analysis.is_one_run) {
        return "";
    }
    std::vector<std::string> sentences;
    const std::vector<Index> computing = stages_where(
        analysis, [](Index /*index*/, const StageResult& stage) { return stage.judgement.is_compute_bound(); });
    if (!computing.empty()) {
        sentences.push_back(computing_in_words(analysis, computing));
    }
    const std::vector<Index> busy = stages_where(analysis, [&](Index index, const StageResult& stage) {
        return !stage.judgement.is_determined() && stage.busy_cores >= busy_core &&
               stage.task_seconds > least_gain * analysis.task_seconds.value_or(0) &&
               std::ranges::count(analysis.gains, std::optional(index), &Gain::stage) == 0;
    });
    if (!busy.empty()) {
        sentences.push_back(
            fmt::format("In {}, some cores are busy and others are not, and the input does not show why.",
                        labels_in_words(analysis, busy)));
    }
    return join(sentences, " ");
}

void write_run_budget(render::Document& page, const Analysis& analysis) {
    const RunBudget& budget = analysis.budget;
    const bool has_run = budget.command.seconds.has_value();
    const auto main_figure = [&](const NamedPart& named) {
        return has_run ? named.part->seconds : named.part->task_seconds;
    };
    std::vector<NamedPart> parts = parts_of(budget);
    std::erase_if(parts, [](const NamedPart& named) {
        return named.part->seconds.value_or(0) < 1e-3 && named.part->task_seconds.value_or(0) < 1e-3;
    });
    std::ranges::stable_sort(parts, std::greater(), main_figure);
    double whole = 0;
    for (const NamedPart& named : parts) {
        whole += main_figure(named).value_or(0);
    }
    // Sums over tasks would count commands that are not on the path.
    const bool has_sums = has_run && !budget.unexplained.seconds;
    render::Table table{{"Where the time goes", has_run ? "Of the run" : "Over all tasks", "Share"}, {}};
    if (has_sums) {
        table.header.insert(table.header.begin() + 1, "Over all tasks");
    }
    const auto shown = [](std::optional<double> seconds) { return seconds ? format_seconds(*seconds) : "-"; };
    for (const NamedPart& named : parts) {
        table.bars.push_back(share_of(main_figure(named).value_or(0), whole));
        std::vector<std::string>& row =
            table.rows.emplace_back(std::vector{std::string(named.words), shown(main_figure(named)),
                                                main_figure(named) ? format_share(table.bars.back()) : "-"});
        if (has_sums) {
            row.insert(row.begin() + 1, shown(named.part->task_seconds));
        }
    }
    if (parts.size() > 1) {
        page.table(table);
    }
    if (const std::string_view caveat = budget_caveat(analysis); !caveat.empty()) {
        page.paragraph(caveat);
    }
}

} // namespace iosage::workflow
