#include "workflow/observed/recorded_tasks.h"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <set>

#include "base/text.h"
#include "core/command_name.h"
#include "workflow/observed/traced_accesses.h"

namespace iosage::workflow {
namespace {

constexpr std::size_t none = SIZE_MAX;

bool is_driver_program(const ProcessLifetime& process) {
    constexpr std::string_view drivers =
        "make gmake ninja xargs parallel snakemake nextflow cwltool makeflow flock setsid stdbuf sudo";
    return process.is_starter || is_among(name_command(process.command).program, drivers);
}

bool is_snakemake_itself(const ProcessLifetime& process) {
    return !process.is_fork && name_command(process.command).program == "snakemake";
}

bool is_mpi_launcher(const ProcessLifetime& process) {
    const std::string name = name_command(process.command).program;
    return name.starts_with("mpiexec") || name.starts_with("mpirun") || is_among(name, "aprun jsrun torchrun");
}

void append(std::vector<FileAccess>& to, std::vector<FileAccess>& from) {
    std::ranges::move(from, std::back_inserter(to));
    from = {};
}

double sum_of(const std::vector<FileAccess>& accesses, double FileAccess::* amount) {
    double sum = 0;
    for (const FileAccess& access : accesses) {
        sum += access.*amount;
    }
    return sum;
}

/// Turns the tree of a trace's processes into tasks.
class ProcessTree {
public:
    ProcessTree(std::vector<ProcessLifetime> lifetimes, TracedAccesses& traced)
        : lifetimes_(std::move(lifetimes)), places_(lifetimes_.size()) {
        std::map<std::pair<std::string_view, std::int64_t>, std::size_t> known;
        for (std::size_t index = 0; index < lifetimes_.size(); ++index) {
            const ProcessLifetime& lifetime = lifetimes_[index];
            if (const auto parent = known.find({lifetime.node, lifetime.parent}); parent != known.end()) {
                places_[index].parent = parent->second;
                ++places_[parent->second].children;
                places_[index].job = places_[parent->second].is_engine ? index : places_[parent->second].job;
            }
            places_[index].is_engine = contains(lifetime.command, "snakemake") && is_snakemake_itself(lifetime);
            known[{lifetime.node, lifetime.id}] = index;
        }
        for (std::size_t number = 0; number < traced.of_process.size(); ++number) {
            const Process& process = traced.scanned.names.processes[number];
            if (const auto found = known.find({process.node, process.id}); found != known.end()) {
                places_[found->second].accesses = std::move(traced.of_process[number]);
            }
        }
    }

    [[nodiscard]] std::vector<FileAccess> engine_writes() const {
        std::vector<FileAccess> writes;
        for (const Place& place : places_) {
            std::ranges::copy_if(place.accesses, std::back_inserter(writes),
                                 [&](const FileAccess& access) { return place.is_engine && access.bytes_written > 0; });
        }
        return writes;
    }

    std::vector<ObservedTask> tasks(bool is_whole_workflow) && {
        for (std::size_t index = 0; index < lifetimes_.size(); ++index) {
            Place& place = places_[index];
            forget_own_script(index);
            place.task = place.parent == none ? none : places_[place.parent].task;
            if (place.task != none) {
                add_to_task(index);
            } else if (place.children > 0 && drives(index, is_whole_workflow)) {
                add_own_work(index);
            } else {
                place.task = start_task(index);
                tasks_[place.task].processes = is_mpi_launcher(lifetimes_[index]) ? 0 : 1;
            }
        }
        mark_retried();
        return join_pipes();
    }

private:
    struct Place {
        std::size_t parent = none;
        std::size_t children = 0;
        std::size_t task = none;
        /// The process above it, or itself, that Snakemake started.
        std::size_t job = none;
        bool is_engine = false;
        std::vector<FileAccess> accesses{};
    };

    [[nodiscard]] bool drives(std::size_t index, bool is_whole_workflow) const {
        const ProcessLifetime& lifetime = lifetimes_[index];
        const bool spans_the_run = static_cast<double>(lifetime.end - lifetime.start) >
                                   0.9 * static_cast<double>(lifetimes_[0].end - lifetimes_[0].start);
        return is_driver_program(lifetime) || (is_whole_workflow && spans_the_run && places_[index].children > 1 &&
                                               !is_mpi_launcher(lifetime) && !lifetime.is_fork);
    }

    void forget_own_script(std::size_t index) {
        const std::string script = name_command(lifetimes_[index].command).script_path;
        std::erase_if(places_[index].accesses, [&](const FileAccess& access) {
            return !script.empty() && access.bytes_written == 0 && base_name(access.path) == base_name(script);
        });
    }

    /// The nearest script above a process, other than the one at the top.
    [[nodiscard]] std::string script_above(std::size_t index) const {
        for (std::size_t above = places_[index].parent; above != none && places_[above].parent != none;
             above = places_[above].parent) {
            const ProcessLifetime& lifetime = lifetimes_[above];
            const bool is_step = lifetime.is_starter && !lifetime.is_fork &&
                                 lifetime.end - lifetime.start < (lifetimes_[0].end - lifetimes_[0].start) / 100 * 99;
            if (is_step && lifetime.command != lifetimes_[index].command &&
                !name_command(lifetime.command).script_path.empty()) {
                return lifetime.command;
            }
        }
        return "";
    }

    static std::optional<double> cpu_seconds(const ProcessLifetime& lifetime, Nanoseconds added = 0) {
        return lifetime.cpu_time ? std::optional(to_seconds(*lifetime.cpu_time) + to_seconds(added)) : std::nullopt;
    }

    std::size_t start_task(std::size_t index) {
        const ProcessLifetime& lifetime = lifetimes_[index];
        ObservedTask& observed = tasks_.emplace_back();
        observed.command = lifetime.command;
        observed.script = script_above(index);
        if (const std::size_t job = places_[index].job; job != none) {
            observed.job = {to_seconds(lifetimes_[job].start), to_seconds(lifetimes_[job].end)};
        }
        observed.runnable_seconds = cpu_seconds(lifetime, lifetime.waited_for_core);
        observed.accesses = std::move(places_[index].accesses);
        observed.task = {.id = fmt::format("{}[{}]", name_command(lifetime.command).program, lifetime.id),
                         .start = to_seconds(lifetime.start),
                         .runtime = to_seconds(lifetime.end - lifetime.start),
                         .cpu_seconds = cpu_seconds(lifetime),
                         .node = lifetime.node};
        roots_.push_back(index);
        return tasks_.size() - 1;
    }

    void add_to_task(std::size_t index) {
        const ProcessLifetime& lifetime = lifetimes_[index];
        ObservedTask& observed = tasks_[places_[index].task];
        const bool is_launched = is_mpi_launcher(lifetimes_[roots_[places_[index].task]]);
        if (is_launched && lifetime.rank && places_[index].parent != none &&
            lifetimes_[places_[index].parent].rank != lifetime.rank) {
            observed.command = observed.processes == 0 ? lifetime.command : observed.command;
            ++observed.processes;
        }
        if (observed.task.cpu_seconds && observed.runnable_seconds) {
            *observed.task.cpu_seconds += cpu_seconds(lifetime).value_or(0);
            *observed.runnable_seconds += cpu_seconds(lifetime, lifetime.waited_for_core).value_or(0);
        }
        append(observed.accesses, places_[index].accesses);
    }

    /// A shell mostly waits, but its own commands, such as echo in a loop, can be a step as well.
    void add_own_work(std::size_t index) {
        constexpr std::size_t many_files = 50;
        const std::vector<FileAccess>& accesses = places_[index].accesses;
        TimeSpan span;
        std::size_t files = 0;
        for (const FileAccess& access : accesses) {
            span.cover(access.reading);
            span.cover(access.writing);
            files += access.bytes() > 0 ? 1 : 0;
        }
        if (files < many_files &&
            sum_of(accesses, &FileAccess::bytes_read) + sum_of(accesses, &FileAccess::bytes_written) < MiB) {
            return;
        }
        ObservedTask& observed = tasks_[start_task(index)];
        const double at_work =
            observed.runnable_seconds.value_or(span.length()) + sum_of(observed.accesses, &FileAccess::seconds);
        observed.task.start = span.first;
        observed.task.runtime = std::min(span.length(), at_work);
    }

    /// A status alone is no failure, as grep and diff show.
    void mark_retried() {
        std::set<std::string_view> succeeded_later;
        for (std::size_t task = tasks_.size(); task-- > 0;) {
            const ProcessLifetime& lifetime = lifetimes_[roots_[task]];
            if (lifetime.exit_status == 0) {
                succeeded_later.insert(lifetime.command);
            } else if (lifetime.exit_status && !lifetime.is_fork && succeeded_later.contains(lifetime.command)) {
                tasks_[task].task.state = TaskState::failed;
            }
            tasks_[task].processes = std::max(1.0, tasks_[task].processes);
        }
    }

    /// The tracer does not follow pipes. Their commands show in that a shell starts them one after the other without
    /// waiting, and that the first writes no file and the second reads none.
    [[nodiscard]] bool feeds(std::size_t first, std::size_t second) const {
        const ProcessLifetime& writer = lifetimes_[roots_[first]];
        const ProcessLifetime& reader = lifetimes_[roots_[second]];
        const std::size_t shell = places_[roots_[first]].parent;
        // The commands of a pipe start and end together, give or take the shell's own delay.
        constexpr Nanoseconds moment = nanoseconds_per_second / 10;
        return shell != none && shell == places_[roots_[second]].parent && lifetimes_[shell].is_starter &&
               reader.start < std::min(writer.end, writer.start + moment) && reader.end + moment > writer.end &&
               name_command(writer.command).full() != name_command(reader.command).full() &&
               sum_of(tasks_[first].accesses, &FileAccess::bytes_written) == 0 &&
               sum_of(tasks_[second].accesses, &FileAccess::bytes_read) == 0;
    }

    /// A pipe is one task, under the name of the command that computes most.
    std::vector<ObservedTask> join_pipes() {
        // Which process runs first is a matter of chance, but their ids are in the shell's order.
        std::vector<std::size_t> order(tasks_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](std::size_t task) {
            return std::pair(places_[roots_[task]].parent, lifetimes_[roots_[task]].id);
        });
        std::vector<bool> is_fed(order.size());
        for (std::size_t place = 1; place < order.size(); ++place) {
            is_fed[place] = feeds(order[place - 1], order[place]);
        }
        std::vector<ObservedTask> joined;
        for (std::size_t place = 0; place < order.size(); ++place) {
            ObservedTask& part = tasks_[order[place]];
            if (!is_fed[place]) {
                joined.push_back(std::move(part));
                continue;
            }
            ObservedTask& whole = joined.back();
            TimeSpan span;
            for (const Task* task : {&whole.task, &part.task}) {
                span.cover({task->start.value_or(0), task->start.value_or(0) + task->runtime.value_or(0)});
            }
            if (part.task.cpu_seconds > whole.task.cpu_seconds) {
                std::swap(whole, part);
            }
            append(whole.accesses, part.accesses);
            whole.task.start = span.first;
            whole.task.runtime = span.length();
        }
        return joined;
    }

    std::vector<ProcessLifetime> lifetimes_;
    std::vector<Place> places_;
    std::vector<ObservedTask> tasks_;
    std::vector<std::size_t> roots_;
};

std::vector<ObservedTask> tasks_without_tree(TracedAccesses& traced) {
    const ScanResult& scanned = traced.scanned;
    const std::vector<Process>& processes = scanned.names.processes;
    std::vector<ObservedTask> tasks;
    if (std::ranges::all_of(processes,
                            [&](const Process& process) { return process.application == processes[0].application; })) {
        const std::string program = processes.empty() ? "" : processes[0].application;
        ObservedTask& job = tasks.emplace_back();
        job.command = scanned.info.job.command.empty() ? program : scanned.info.job.command;
        job.processes = static_cast<double>(std::max<std::size_t>(processes.size(), 1));
        job.task = {
            .id = std::string(base_name(scanned.info.source)), .start = 0, .runtime = scanned.runtime_seconds()};
        for (std::vector<FileAccess>& accesses : traced.of_process) {
            append(job.accesses, accesses);
        }
        return tasks;
    }
    for (std::size_t number = 0; number < processes.size(); ++number) {
        const Process& process = processes[number];
        const TimeSpan span = traced.spans[number];
        if (!span.is_empty()) {
            tasks.push_back({.task = {.id = fmt::format("{}[{}]", process.application, process.id),
                                      .start = span.first,
                                      .runtime = span.length(),
                                      .node = process.node},
                             .command = process.application,
                             .accesses = std::move(traced.of_process[number])});
        }
    }
    return tasks;
}

} // namespace

TracedTasks tasks_of_trace(const Trace& trace, bool is_whole_workflow, unsigned threads) {
    TracedAccesses traced = read_accesses(trace, threads);
    const TraceInfo& info = traced.scanned.info;
    std::vector<ProcessLifetime> lifetimes = trace.processes();
    TracedTasks result{.command = lifetimes.empty() ? info.job.command : lifetimes[0].command,
                       .warnings = traced.scanned.warnings};
    if (lifetimes.empty()) {
        result.tasks = tasks_without_tree(traced);
    } else {
        ProcessTree tree(std::move(lifetimes), traced);
        result.engine_writes = tree.engine_writes();
        if (is_whole_workflow && !result.engine_writes.empty()) {
            result.engine_seconds = traced.scanned.runtime_seconds();
        }
        result.tasks = std::move(tree).tasks(is_whole_workflow);
    }
    // Commands such as mkdir and basename are no steps.
    const double negligible_seconds = std::max(0.01 * traced.scanned.runtime_seconds(), 0.02);
    std::erase_if(result.tasks, [&](const ObservedTask& observed) {
        return result.tasks.size() > 1 && observed.task.runtime < negligible_seconds &&
               std::ranges::none_of(observed.accesses, [](const FileAccess& access) { return access.bytes() > 0; });
    });
    const double origin = info.job.start_time.value_or(0);
    const auto shift = [&](TimeSpan& span) { span = {span.first + origin, span.last + origin}; };
    const auto shift_access = [&](FileAccess& access) {
        shift(access.reading);
        shift(access.writing);
    };
    for (ObservedTask& observed : result.tasks) {
        observed.task.start = origin + observed.task.start.value_or(0);
        observed.task.log = info.source;
        observed.task.job_id = info.job.id ? std::to_string(*info.job.id) : "";
        observed.has_durations = info.has_durations;
        shift(observed.job);
        std::ranges::for_each(observed.accesses, shift_access);
    }
    std::ranges::for_each(result.engine_writes, shift_access);
    return result;
}

} // namespace iosage::workflow
