#include "workflow/settings/engine_settings.h"

#include "base/text.h"
#include "base/units.h"
#include "workflow/findings.h"

namespace iosage::workflow {
namespace {

/// Other nodes cannot see a local disk, and a checkpoint on it is lost with the job.
bool needs_shared_storage(const Analysis& analysis, Index stage) {
    const Snapshot& snapshot = analysis.stages[stage].snapshot;
    return snapshot["writers_per_shared_file"].number > 1 || snapshot["checkpoint_share"].number > 0.1 ||
           std::ranges::any_of(analysis.workflow.tasks, [&](const Task& task) {
               return task.stage == stage && task.calls && task.calls->processes > 1;
           });
}

/// Where I/O time was not measured, a task that idles beside little I/O is more likely asleep or on the network.
bool may_wait_for_storage(const StageResult& stage) {
    const Snapshot& snapshot = stage.snapshot;
    // Large requests gain nothing, as the copy to shared storage makes the same ones.
    if (snapshot["avg_io_size_kb"].number >= 256) {
        return false;
    }
    if (snapshot.has("io_time_ratio")) {
        return snapshot["io_time_ratio"].number >= 0.25;
    }
    const auto each_second = [&](MetricName name) {
        return share_of(snapshot[name].number, stage.task_seconds.value_or(0));
    };
    const bool waits = stage.judgement.is_determined() || snapshot.number("cpu_util_pct").value_or(100) < 50;
    return waits && (each_second("aggregate_size_mb") >= 1 || each_second("op_count") >= 100 ||
                     bytes_of_a_task(snapshot) >= much_to_stage);
}

/// Whether the stage's many files are mostly its results, which would have to be copied back one by one.
bool writes_many_results(const Analysis& analysis, Index stage) {
    constexpr double many_files = 50;
    const Workflow& workflow = analysis.workflow;
    double temporary = 0;
    double results = 0;
    for (const Task& task : workflow.tasks) {
        if (task.stage == stage) {
            std::vector<Index> inputs = task.inputs;
            std::ranges::sort(inputs);
            for (const Index file : task.outputs) {
                ++(std::ranges::binary_search(inputs, file) ? temporary : results);
            }
        }
    }
    // Between the programs of one job, even temporary files are handed on.
    return !workflow.stages_are_programs &&
           results > std::max(temporary, many_files * analysis.stages[stage].snapshot["num_tasks"].number);
}

} // namespace

LocalFiles local_files_for(const Analysis& analysis, Index stage) {
    const Snapshot& snapshot = analysis.stages[stage].snapshot;
    const std::string& bottleneck = analysis.stages[stage].judgement.bottleneck;
    const std::optional<double> request_kib = snapshot.number("avg_io_size_kb");
    const bool is_by_storage = is_among(bottleneck, "metadata_contention staging_inefficiency io_interference "
                                                    "network_io_bottleneck storage_bandwidth_saturation");
    const bool may_be_by_storage = is_among(bottleneck, "stalled_tasks serialized_io undetermined") &&
                                   may_wait_for_storage(analysis.stages[stage]);
    if ((!is_by_storage && !may_be_by_storage) || !snapshot.has("read_share") ||
        needs_shared_storage(analysis, stage)) {
        return LocalFiles::none;
    }
    // To copy many small files takes as long as to read them.
    const bool has_few_files = snapshot["num_files"].number < 50 * snapshot["num_tasks"].number;
    if (snapshot["read_share"].number > 0.9) {
        const bool reads_badly = bottleneck == "staging_inefficiency" || (request_kib && *request_kib < 16);
        return reads_badly && has_few_files ? LocalFiles::inputs_too : LocalFiles::none;
    }
    return writes_many_results(analysis, stage) ? LocalFiles::none : LocalFiles::written;
}

std::string room_in_words(const Analysis& analysis, Index stage, LocalFiles files) {
    double most = 0;
    for (const Task& task : analysis.workflow.tasks) {
        if (task.stage == stage) {
            const double read = files == LocalFiles::inputs_too ? task.bytes_read.value_or(0) : 0;
            most = std::max(most, read + task.bytes_written.value_or(0));
        }
    }
    return files == LocalFiles::inputs_too
               ? "room for the inputs and outputs of each task that runs on it (one moved " + format_bytes(most) + ")"
               : "room for what each task on it writes (up to " + format_bytes(most) + " in this run)";
}

std::vector<EngineSetting> settings_for(const Analysis& analysis, const advise::Site& site) {
    switch (analysis.workflow.engine) {
    case Engine::nextflow:
        return nextflow_settings(analysis, site);
    case Engine::snakemake:
        return snakemake_settings(analysis, site);
    default:
        return {};
    }
}

} // namespace iosage::workflow
