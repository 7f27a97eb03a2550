#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "workflow/findings.h"
#include "workflow/settings/engine_settings.h"

namespace iosage::workflow {
namespace {

/// In single quotes Groovy fills in no variable.
std::string groovy_text(std::string_view text) {
    std::string quoted = "'";
    for (const char c : printable(text)) {
        quoted.append(c == '\\' || c == '\'' ? "\\" : "").append(1, c);
    }
    return quoted + '\'';
}

/// withName takes a regular expression that must match the whole name, and that a leading ! turns around.
std::string selector_of(const Workflow& workflow, Index stage) {
    // WfFormat has dots for the colons between nested workflows.
    const bool has_dots = workflow.format.starts_with("WfFormat");
    std::string pattern;
    for (const char c : workflow.stages[stage]) {
        if (c == ':' || (c == '.' && has_dots)) {
            pattern += ':';
        } else {
            pattern += is_word_byte(c) || c == '_' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<int>(c));
        }
    }
    return groovy_text(pattern);
}

class NextflowAdviser {
public:
    NextflowAdviser(const Analysis& analysis, const advise::Site& site)
        : analysis_(analysis), site_(site), tasks_(tasks_by_stage(analysis.workflow)) {}

    std::vector<EngineSetting> advise() && {
        for (const Gain& gain : analysis_.gains) {
            if (gain.stage) {
                run_locally(*gain.stage);
            }
        }
        for (std::size_t finding = 0; finding < analysis_.findings.size(); ++finding) {
            const std::string& kind = analysis_.findings[finding].kind;
            if (kind == "staging_time") {
                stage_less(finding);
            } else if (kind == "queue_time") {
                submit_arrays(finding);
            } else if (kind == "idle_cores") {
                ask_for_fewer_cores(finding);
            }
        }
        return std::move(settings_);
    }

private:
    /// The directives for a stage, a line each. Empty if the setting does not fit it.
    using Directives = std::function<std::string(Index stage)>;

    void add(EngineSetting setting, const std::vector<Index>& stages, const Directives& directives_of) {
        std::string blocks;
        for (const Index stage : stages) {
            const std::string directives =
                setting.stages.size() < most_stages_in_setting ? directives_of(stage) : std::string();
            if (directives.empty()) {
                continue;
            }
            setting.stages.push_back(stage);
            blocks += fmt::format("    withName: {} {{\n", selector_of(analysis_.workflow, stage));
            for (const std::string_view line : split(directives, '\n')) {
                blocks += fmt::format("        {}\n", line);
            }
            blocks += "    }\n";
        }
        if (!blocks.empty()) {
            setting.file = "nextflow.config";
            setting.snippet = fmt::format("process {{\n{}}}", blocks);
            settings_.push_back(std::move(setting));
        }
    }

    template <class Test> [[nodiscard]] bool any_task(Index stage, const Test& test) const {
        return std::ranges::any_of(tasks_[stage], [&](Index task) { return test(analysis_.workflow.tasks[task]); });
    }

    /// There every task runs on a local disk already, and no input can be linked.
    [[nodiscard]] bool is_in_cloud(Index stage) const {
        return any_task(stage, [](const Task& task) { return contains(task.folder, "://"); });
    }

    [[nodiscard]] bool uses_scratch(Index stage) const { return any_task(stage, std::mem_fn(&Task::uses_scratch)); }

    [[nodiscard]] bool has_setting(Index stage) const {
        return std::ranges::any_of(
            settings_, [&](const EngineSetting& setting) { return std::ranges::count(setting.stages, stage) > 0; });
    }

    /// Those with a twentieth of an overhead or more, the greatest first.
    [[nodiscard]] std::vector<Index> stages_by(std::optional<double> StageResult::* seconds,
                                               const BudgetPart& all) const {
        const auto own = [&](Index stage) { return (analysis_.stages[stage].*seconds).value_or(0); };
        std::vector<Index> stages(analysis_.stages.size());
        std::iota(stages.begin(), stages.end(), 0);
        std::erase_if(stages, [&](Index stage) { return own(stage) <= least_gain * all.task_seconds.value_or(0); });
        std::ranges::stable_sort(stages, std::greater(), own);
        return stages;
    }

    void run_locally(Index stage) {
        const LocalFiles files = local_files_for(analysis_, stage);
        if (files == LocalFiles::none || is_in_cloud(stage) || (files == LocalFiles::written && uses_scratch(stage))) {
            return;
        }
        const bool copies = files == LocalFiles::inputs_too;
        const std::string condition = fmt::format(
            "the work folder is on a shared file system, a task runs on one node, and each node's {} is a disk of its "
            "own with {}. Only declared outputs are copied back. It gains if {}.",
            site_.local_scratch.empty() ? "$TMPDIR" : site_.local_scratch, room_in_words(analysis_, stage, files),
            copies ? "the command reads its inputs at random or more than once"
                   : "the command writes temporary files or small pieces");
        add({.name = copies ? "stageInMode" : "scratch", .condition = condition}, {stage}, [&](Index /*stage*/) {
            const std::string place = site_.local_scratch.empty() ? "true" : groovy_text(site_.local_scratch);
            const std::string scratch = uses_scratch(stage) ? "" : "scratch = " + place;
            return copies ? scratch + (scratch.empty() ? "" : "\n") + "stageInMode = 'copy'" : scratch;
        });
    }

    void stage_less(std::size_t finding) {
        std::vector<Index> stages = stages_by(&StageResult::staging_seconds, analysis_.budget.staging);
        // A command that waits for I/O would wait longer on shared storage.
        std::erase_if(stages, [&](Index stage) {
            const Snapshot& snapshot = analysis_.stages[stage].snapshot;
            return snapshot["staging_time_s"].number < polling_seconds || is_in_cloud(stage) || has_setting(stage) ||
                   bytes_of_a_task(snapshot).value_or(0) < much_to_stage;
        });
        const auto mostly_reads = [&](Index stage) {
            return analysis_.stages[stage].snapshot["read_share"].number >= 0.5;
        };
        add({.name = "stageInMode",
             .finding = finding,
             .condition = "your configuration has stageInMode = 'copy' now, the work folder is on a shared file "
                          "system, and the command never changes its inputs. Through a link it would change the "
                          "originals."},
            stages, [&](Index stage) { return mostly_reads(stage) ? "stageInMode = 'symlink'" : ""; });
        add({.name = "scratch",
             .finding = finding,
             .condition = "the command writes its outputs once and in large pieces, and few temporary files. They "
                          "then go straight to the work folder, and are not copied there."},
            stages, [&](Index stage) { return !mostly_reads(stage) && uses_scratch(stage) ? "scratch = false" : ""; });
    }

    /// Nextflow fails or hangs on an array above queueSize or maxForks. Both allowed what this run had submitted at
    /// once.
    [[nodiscard]] double array_size(Index stage) const {
        constexpr double largest = 50;
        std::vector<Interval> submitted;
        for (const Index index : tasks_[stage]) {
            if (const Task& task = analysis_.workflow.tasks[index]; task.start && task.state == TaskState::done) {
                submitted.push_back({*task.start - task.queue_seconds.value_or(0), *task.start + task.held_seconds()});
            }
        }
        return submitted.empty() ? 0 : std::min(largest, concurrency(submitted));
    }

    void submit_arrays(std::size_t finding) {
        constexpr double fewest = 10;
        add({.name = "array",
             .finding = finding,
             .condition = "Nextflow is 24.04 or later, with Slurm, LSF, PBS, SGE, AWS Batch or Google Batch as the "
                          "executor, and all tasks of the process ask for the same cpus, memory, time and queue. It "
                          "gains if the scheduler is slow to take in many jobs, and not if its nodes are full. An "
                          "array is submitted once it has filled."},
            stages_by(&StageResult::queue_seconds, analysis_.budget.queue), [&](Index stage) {
                const StageResult& result = analysis_.stages[stage];
                const bool are_alike = !any_task(stage, [&](const Task& task) { return task.cores != result.cores; });
                const bool waits_long = result.queue_seconds > result.task_seconds.value_or(0) / 4;
                const double size = are_alike && waits_long ? array_size(stage) : 0;
                return size >= fewest ? fmt::format("array = {:.0f}", size) : "";
            });
    }

    void ask_for_fewer_cores(std::size_t finding) {
        add({.name = "cpus",
             .finding = finding,
             .condition = "the command takes its threads from task.cpus and has no long phase that uses them all, and "
                          "its memory does not come with the cores. A resumed run repeats the tasks whose script "
                          "changes."},
            analysis_.findings[finding].stages, [&](Index stage) {
                return fmt::format("cpus = {:.0f}", cores_needed(analysis_.stages[stage]).value_or(1));
            });
    }

    const Analysis& analysis_;
    const advise::Site& site_;
    std::vector<std::vector<Index>> tasks_;
    std::vector<EngineSetting> settings_;
};

} // namespace

std::vector<EngineSetting> nextflow_settings(const Analysis& analysis, const advise::Site& site) {
    return NextflowAdviser(analysis, site).advise();
}

} // namespace iosage::workflow
