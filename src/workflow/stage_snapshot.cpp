#include "workflow/stage_snapshot.h"

#include <cmath>
#include <map>
#include <set>

#include "base/paths.h"
#include "base/statistics.h"
#include "base/units.h"
#include "workflow/graph.h"
#include "workflow/stalls.h"

namespace iosage::workflow {
namespace {

using Amount = std::optional<double>;

Origin origin_if(bool is_measured) {
    return is_measured ? Origin::measured : Origin::estimated;
}

Amount over(Amount part, Amount whole) {
    return part && whole ? ratio(*part, *whole) : std::nullopt;
}

/// How much of the time a task keeps its cores busy.
Amount cpu_share(const Task& task) {
    const Amount cores = over(busy_seconds(task), task.runtime);
    if (!cores) {
        return std::nullopt;
    }
    // A program with one thread computes all the time, however many cores it was given.
    const bool has_one_thread = *cores > busy_core && *cores < 1.1;
    const double allotted =
        std::max(has_one_thread ? 1 : task.cores.value_or(1), task.calls ? task.calls->processes : 1);
    return std::min(1.0, *cores / allotted);
}

class StageMeter {
public:
    StageMeter(const Workflow& workflow, const std::vector<Index>& tasks, Snapshot& snapshot)
        : workflow_(workflow), tasks_(tasks), count_(static_cast<double>(tasks.size())), snapshot_(snapshot) {}

    void measure_time(const TaskGraph& graph) {
        std::set<std::string_view> nodes;
        std::vector<Interval> intervals;
        std::map<Index, std::pair<double, double>> levels;
        for (const Index index : tasks_) {
            const Task& task = workflow_.tasks[index];
            nodes.insert(task.node);
            if (task.start && task.runtime) {
                intervals.push_back({*task.start, *task.start + *task.runtime});
            }
            auto& [width, longest] = levels[graph.depth(index)];
            ++width;
            longest = std::max(longest, task.runtime.value_or(0));
        }
        snapshot_.set("num_nodes", nodes.contains("") ? std::nullopt : Amount(nodes.size()));
        snapshot_.set("queue_time_s", median(values([](const Task& task) { return task.queue_seconds; })));
        snapshot_.set("staging_time_s", median(values([](const Task& task) { return task.staging_seconds; })));
        const bool is_timed = !values([](const Task& task) { return task.runtime; }).empty();
        if (intervals.size() * 2 > tasks_.size()) {
            std::ranges::sort(intervals, {}, &Interval::start);
            snapshot_.set("total_time_s", covered_seconds(intervals), origin_if(intervals.size() == tasks_.size()));
            snapshot_.set("parallelism", concurrency(intervals), origin_if(intervals.size() == tasks_.size()));
        } else if (workflow_.has_dependencies || count_ == 1) {
            // As if there were cores for all that the graph allows.
            double widest = 0;
            double seconds = 0;
            for (const auto& [depth, level] : levels) {
                widest = std::max(widest, level.first);
                seconds += level.second;
            }
            snapshot_.set("total_time_s", is_timed ? Amount(seconds) : std::nullopt, origin_if(count_ == 1));
            snapshot_.set("parallelism", widest, origin_if(count_ == 1));
        }
    }

    void measure_cpu() {
        const auto [share, is_whole] = share_of_time(cpu_share);
        const bool is_traced = std::ranges::all_of(tasks_, [&](Index task) {
            return workflow_.tasks[task].calls && workflow_.tasks[task].calls->runnable_seconds;
        });
        snapshot_.set("cpu_util_pct", share ? Amount(*share * 100) : std::nullopt,
                      origin_if(is_whole && (is_traced || !workflow_.cpu_times_are_estimates)));
    }

    void measure_calls() {
        const auto [io_share, is_whole] = share_of_time([](const Task& task) {
            const Amount share = task.calls ? over(task.calls->seconds, task.runtime) : std::nullopt;
            return share ? std::min(1.0, *share) : share;
        });
        const Origin origin = origin_if(is_whole);
        snapshot_.set("io_time_ratio", io_share, origin);
        if (const Amount total = snapshot_.number("total_time_s"); total && io_share) {
            snapshot_.set("io_time_s", *io_share * *total, std::min(origin, snapshot_["total_time_s"].origin));
            snapshot_.set("compute_time_s", (1 - *io_share) * *total, snapshot_["io_time_s"].origin);
        }
        snapshot_.set("metadata_time_ratio",
                      over(of_calls(&CallTotals::metadata_seconds), of_calls(&CallTotals::seconds)), origin);
        const double at_once = snapshot_.number("parallelism").value_or(count_);
        if (const Amount workers = over(of_calls(&CallTotals::io_processes), count_)) {
            snapshot_.set("io_parallelism", std::round(*workers * at_once),
                          std::min(origin, std::max(snapshot_["parallelism"].origin, Origin::estimated)));
            snapshot_.set("possible_parallelism", of_calls(&CallTotals::processes));
            const double checkpoints = std::round(of_calls(&CallTotals::checkpoints).value_or(0) / at_once);
            const Amount checkpoint_mib = over(of_calls(&CallTotals::checkpoint_bytes), MiB);
            snapshot_.set("num_checkpoints", checkpoints, Origin::estimated);
            snapshot_.set("total_checkpoint_io_mb", checkpoint_mib, Origin::estimated);
            snapshot_.set("checkpoint_size_mb", over(checkpoint_mib, checkpoints), Origin::estimated);
        }
    }

    void measure_traffic() {
        const Amount read = total([&](const Task& task) { return bytes_of(task, task.bytes_read, task.inputs); });
        const Amount written =
            total([&](const Task& task) { return bytes_of(task, task.bytes_written, task.outputs); });
        const Origin origin = volume_origin();
        const Amount requests = total([](const Task& task) { return task.requests; });
        const MetricName time = snapshot_.has("io_time_s") ? MetricName("io_time_s") : "total_time_s";
        const Origin of_rates =
            snapshot_.has("io_time_s") ? std::min(origin, snapshot_[time].origin) : Origin::estimated;
        snapshot_.set("op_count", requests, origin);
        snapshot_.set("iops",
                      over(requests ? Amount(*requests + of_calls(&CallTotals::metadata_calls).value_or(0)) : requests,
                           snapshot_.number(time)),
                      of_rates);
        if (!read || !written) {
            return;
        }
        const double bytes = *read + *written;
        snapshot_.set("aggregate_size_mb", bytes / MiB, origin);
        snapshot_.set("read_share", over(read, bytes), origin);
        snapshot_.set("read_bw_mb_s", over(*read / MiB, snapshot_.number(time)), of_rates);
        snapshot_.set("write_bw_mb_s", over(*written / MiB, snapshot_.number(time)), of_rates);
        if (std::min(*read, *written) > 0.1 * bytes) {
            snapshot_.set_text("operation", "mixed");
        } else if (bytes > 0) {
            snapshot_.set_text("operation", *read > *written ? "read" : "write");
        }
    }

    void measure_skew() {
        const Task& slowest = workflow_.tasks[*std::ranges::max_element(
            tasks_, {}, [&](Index task) { return workflow_.tasks[task].runtime; })];
        if (count_ == 1 && slowest.calls) {
            snapshot_.set("io_imbalance_ratio", slowest.calls->imbalance);
            snapshot_.set("straggler_share", slowest.calls->seconds
                                                 ? over(slowest.calls->straggler_seconds, slowest.runtime)
                                                 : std::nullopt);
            return;
        }
        const auto typical = [&](const auto& amount) {
            return median(values([&](const Task& task) { return &task == &slowest ? std::nullopt : amount(task); }));
        };
        const auto volume = [&](const Task& task) {
            const Amount read = bytes_of(task, task.bytes_read, task.inputs);
            const Amount written = bytes_of(task, task.bytes_written, task.outputs);
            return read && written ? Amount(*read + *written) : std::nullopt;
        };
        snapshot_.set("io_imbalance_ratio", count_ == 1 ? 1 : over(volume(slowest), typical(volume)), volume_origin());
        const Amount usual = typical([](const Task& task) { return task.runtime; });
        snapshot_.set("runtime_imbalance_ratio", over(slowest.runtime, usual));
        const Origin of_cpu = origin_if(!workflow_.cpu_times_are_estimates || slowest.calls);
        snapshot_.set("cpu_imbalance_ratio", over(busy_seconds(slowest), typical(busy_seconds)), of_cpu);
        measure_stalls(slowest, volume(slowest) ? of_cpu : Origin::estimated);
        if (snapshot_.number("parallelism") == 1) {
            // Nobody waits for a task that has no others beside it.
            snapshot_.set("straggler_share", 0);
        } else if (usual && slowest.runtime) {
            snapshot_.set("straggler_share",
                          over(*slowest.runtime - *usual, snapshot_.number("total_time_s").value_or(*slowest.runtime)),
                          origin_if(snapshot_["total_time_s"].origin == Origin::measured));
        }
    }

    void measure_files() {
        if (workflow_.files.empty()) {
            return;
        }
        const std::vector<Index> files = distinct_files(false);
        const double empty = of_calls(&CallTotals::empty_files).value_or(0);
        const double count = static_cast<double>(files.size()) + empty;
        const double uses =
            total([](const Task& task) { return Amount(task.inputs.size() + task.outputs.size()); }).value_or(0);
        snapshot_.set("num_files", count);
        snapshot_.set("avg_file_size_kb", over(over(size_of(files), KiB), count));
        snapshot_.set("files_per_s", over(uses + empty, total([](const Task& task) { return task.runtime; })));

        std::vector<Index> shared = distinct_files(true);
        const Amount output_bytes = size_of(shared);
        if (std::ranges::any_of(shared, [&](Index file) { return workflow_.files[file].concurrent_writers > 0; })) {
            std::erase_if(shared, [&](Index file) { return workflow_.files[file].concurrent_writers < 2; });
            double writers = 0;
            for (const Index file : shared) {
                writers += workflow_.files[file].concurrent_writers / static_cast<double>(shared.size());
            }
            // A log that all tasks add a line to holds nobody up.
            snapshot_.set("num_shared_files", static_cast<double>(shared.size()));
            snapshot_.set("writers_per_shared_file", over(size_of(shared), output_bytes) > 0.5 ? writers : 1);
        }
    }

    void apply_limits(const advise::Site& site) {
        const SiteFileSystem* storage = main_storage(site);
        if (storage == nullptr) {
            return;
        }
        snapshot_.set_text("type", storage->type);
        snapshot_.set("peak_storage_bw_mb_s", over(storage->bandwidth, MiB));
        snapshot_.set("network_peak_bw_mb_s", over(storage->network_bandwidth, MiB));
        if (storage->network_bandwidth && snapshot_.has("read_bw_mb_s")) {
            snapshot_.set("network_bw_mb_s", snapshot_["read_bw_mb_s"].number + snapshot_["write_bw_mb_s"].number,
                          Origin::estimated);
        }
        snapshot_.set("remote_access_latency_ms", over(storage->latency_seconds, 1e-3));
        if (!site.local_scratch.empty()) {
            snapshot_.set_text("intended_staging_tier", site.local_scratch);
            snapshot_.set("data_staged", lies_in(storage->path, site.local_scratch) ? 1 : 0);
        }
    }

private:
    /// Stalls weigh by the task time that they take, or by how long the worst keeps the whole stage waiting.
    void measure_stalls(const Task& slowest, Origin origin) {
        const std::optional<std::vector<Stall>> stalls = find_stalls(workflow_, tasks_);
        if (!stalls) {
            return;
        }
        double all = 0;
        double longest = 0;
        for (const Stall& stall : *stalls) {
            all += stall.seconds;
            longest = std::max(longest, stall.seconds);
        }
        const double elapsed = std::max(snapshot_["total_time_s"].number, slowest.runtime.value_or(0));
        const Amount task_seconds = all > 0 ? total([](const Task& task) { return task.runtime; }) : std::nullopt;
        snapshot_.set("num_stalled_tasks", static_cast<double>(stalls->size()));
        snapshot_.set("stall_share", std::max(share_of(all, task_seconds.value_or(0)), share_of(longest, elapsed)),
                      origin);
    }

    template <class Get> [[nodiscard]] std::vector<double> values(const Get& get) const {
        std::vector<double> known;
        known.reserve(tasks_.size());
        for (const Index task : tasks_) {
            if (const Amount value = get(workflow_.tasks[task])) {
                known.push_back(*value);
            }
        }
        return known;
    }

    /// Tasks that lack the metric are taken to be like the others.
    template <class Get> [[nodiscard]] Amount total(const Get& get) const {
        const Amount each = mean(values(get));
        return each ? Amount(*each * count_) : std::nullopt;
    }

    template <class Field> [[nodiscard]] Amount of_calls(Field CallTotals::* field) const {
        return total([&](const Task& task) { return task.calls ? Amount(*task.calls.*field) : std::nullopt; });
    }

    /// The mean of a share, weighted by runtime, and whether all tasks that take time have it.
    template <class Get> [[nodiscard]] std::pair<Amount, bool> share_of_time(const Get& get) const {
        double part = 0;
        double whole = 0;
        bool is_whole = true;
        for (const Index index : tasks_) {
            const Task& task = workflow_.tasks[index];
            const Amount share = get(task);
            part += share.value_or(0) * task.runtime.value_or(0);
            whole += share ? task.runtime.value_or(0) : 0;
            is_whole = is_whole && (share || task.runtime == 0);
        }
        return {over(part, whole), is_whole};
    }

    [[nodiscard]] Amount size_of(const std::vector<Index>& files) const {
        double bytes = 0;
        for (const Index file : files) {
            bytes += workflow_.files[file].bytes.value_or(NAN);
        }
        return std::isnan(bytes) ? std::nullopt : Amount(bytes);
    }

    [[nodiscard]] Amount bytes_of(const Task& task, Amount counted, const std::vector<Index>& files) const {
        return counted || (task.inputs.empty() && task.outputs.empty()) ? counted : size_of(files);
    }

    [[nodiscard]] Origin volume_origin() const {
        return origin_if(std::ranges::all_of(tasks_, [&](Index index) {
            const Task& task = workflow_.tasks[index];
            return task.calls || (task.bytes_read && task.bytes_written && !workflow_.volumes_are_estimates);
        }));
    }

    [[nodiscard]] std::vector<Index> distinct_files(bool only_outputs) const {
        std::vector<Index> files;
        for (const Index index : tasks_) {
            const Task& task = workflow_.tasks[index];
            files.insert(files.end(), task.outputs.begin(), task.outputs.end());
            files.insert(files.end(), task.inputs.begin(), only_outputs ? task.inputs.begin() : task.inputs.end());
        }
        std::ranges::sort(files);
        files.erase(std::unique(files.begin(), files.end()), files.end());
        return files;
    }

    /// The one that holds most of the stage's bytes. Where the input has no real paths, the first with limits.
    [[nodiscard]] const SiteFileSystem* main_storage(const advise::Site& site) const {
        if (site.file_systems.empty()) {
            return nullptr;
        }
        const Task& first = workflow_.tasks[tasks_[0]];
        std::map<const SiteFileSystem*, double> bytes;
        for (const Index file : distinct_files(false)) {
            bytes[site.file_system_of(workflow_.files[file].name)] += workflow_.files[file].bytes.value_or(0);
        }
        const auto most = std::ranges::max_element(bytes, {}, [](const auto& entry) { return entry.second; });
        const SiteFileSystem* holder = most == bytes.end() ? site.file_system_of(first.folder) : most->first;
        if (holder != nullptr || first.calls || first.folder.starts_with('/')) {
            return holder;
        }
        const auto limited = std::ranges::find_if(site.file_systems, [](const SiteFileSystem& storage) {
            return storage.bandwidth || storage.network_bandwidth;
        });
        return limited == site.file_systems.end() ? nullptr : &*limited;
    }

    const Workflow& workflow_;
    const std::vector<Index>& tasks_;
    double count_;
    Snapshot& snapshot_;
};

} // namespace

std::vector<std::vector<Index>> tasks_by_stage(const Workflow& workflow) {
    std::vector<std::vector<Index>> stages(workflow.stages.size());
    for (Index task = 0; task < workflow.tasks.size(); ++task) {
        if (workflow.tasks[task].state != TaskState::failed) {
            stages[workflow.tasks[task].stage].push_back(task);
        }
    }
    return stages;
}

std::vector<Snapshot> snapshots_of(const Workflow& workflow, const TaskGraph& graph, const advise::Site& site) {
    const std::vector<std::vector<Index>> stages = tasks_by_stage(workflow);
    std::vector<Snapshot> snapshots(stages.size());
    double widest = 0;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        Snapshot& snapshot = snapshots[stage];
        snapshot.workflow = workflow.name;
        snapshot.stage = workflow.stages[stage];
        snapshot.set("num_tasks", static_cast<double>(stages[stage].size()));
        if (!stages[stage].empty()) {
            StageMeter meter(workflow, stages[stage], snapshot);
            meter.measure_time(graph);
            meter.measure_cpu();
            meter.measure_calls();
            meter.measure_traffic();
            meter.measure_skew();
            meter.measure_files();
            meter.apply_limits(site);
        }
        widest = std::max({widest, snapshot["parallelism"].number, snapshot["io_parallelism"].number});
    }
    for (Snapshot& snapshot : snapshots) {
        snapshot.set("possible_parallelism",
                     std::max({widest, snapshot["num_tasks"].number, snapshot["possible_parallelism"].number}));
        snapshot.complete();
    }
    return snapshots;
}

} // namespace iosage::workflow
