#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "base/text.h"
#include "base/units.h"
#include "workflow/observed/assembly.h"

namespace iosage::workflow {
namespace {

/// Its runs of letters and digits, which is what is left of a name once it has been made a file's.
std::vector<std::string> tokens_of(std::string_view text) {
    std::string plain(text);
    std::ranges::replace_if(plain, [](char c) { return !is_word_byte(c); }, ' ');
    const std::vector<std::string_view> words = split_words(plain);
    return {words.begin(), words.end()};
}

/// Nextflow's trace gives only so much of a working folder: "09/f496c9".
std::string folder_key_of(std::string_view above, std::string_view name) {
    constexpr std::size_t known_digits = 6;
    const bool is_hash = above.size() == 2 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    return std::string(above) + '/' + std::string(is_hash ? name.substr(0, known_digits) : name);
}

/// A key that several tasks have stands for none.
using Keys = std::unordered_map<std::string, std::optional<Index>>;

void add(Keys& keys, std::string key, Index task) {
    if (const auto [entry, is_new] = keys.try_emplace(std::move(key), task);
        entry->first.empty() || (!is_new && entry->second != task)) {
        entry->second.reset();
    }
}

std::optional<Index> look_up(const Keys& keys, const std::string& key) {
    const auto found = keys.find(key);
    return found == keys.end() ? std::nullopt : found->second;
}

/// The task to which most of a log's written bytes point.
template <class Find> std::optional<Index> by_writes(const ObservedTask& log, const Find& find) {
    std::map<Index, double> bytes;
    for (const FileAccess& access : log.accesses) {
        if (const std::optional<Index> task = access.bytes_written > 0 ? find(access.path) : std::nullopt) {
            bytes[*task] += access.bytes_written;
        }
    }
    const auto most = std::ranges::max_element(bytes, {}, [](const auto& entry) { return entry.second; });
    return most == bytes.end() ? std::nullopt : std::optional(most->first);
}

/// Finds the task of a workflow file that a log belongs to.
class TaskFinder {
public:
    explicit TaskFinder(const Workflow& workflow) {
        for (Index index = 0; index < workflow.tasks.size(); ++index) {
            const Task& task = workflow.tasks[index];
            if (task.state == TaskState::failed) {
                continue;
            }
            add(ids_, join(tokens_of(task.id), " "), index);
            add(jobs_, task.job_id, index);
            if (const std::vector<std::string_view> parts = split(task.folder, '/'); parts.size() > 1) {
                add(folders_, folder_key_of(parts.end()[-2], parts.back()), index);
            }
            for (const Index file : task.outputs) {
                add(outputs_, std::string(base_name(workflow.files[file].name)), index);
            }
        }
    }

    /// By the task's working folder in the paths, else its job's number, else its id in the log's path, else its
    /// outputs. Empty if none of those points to exactly one task.
    [[nodiscard]] std::optional<Index> find(const ObservedTask& log) const {
        std::optional<Index> task = by_folder(log.task.log);
        task = task ? task : by_writes(log, [&](std::string_view path) { return by_folder(path); });
        task = task ? task : look_up(jobs_, log.task.job_id);
        task = task ? task : by_id(log.task.log);
        return task ? task : by_writes(log, [&](std::string_view path) {
            return look_up(outputs_, std::string(base_name(path)));
        });
    }

private:
    [[nodiscard]] std::optional<Index> by_id(std::string_view path) const {
        // The longest id wins, and then the last: "align 1 2" is not "align 1", and a folder is less telling than a
        // name.
        const std::vector<std::string> tokens = tokens_of(path);
        for (std::size_t length = tokens.size(); length > 0; --length) {
            for (std::size_t first = tokens.size() - length + 1; first-- > 0;) {
                const std::string id = join(std::span(tokens).subspan(first, length), " ");
                const bool is_telling =
                    std::ranges::any_of(id, is_letter) || id == base_name(path).substr(0, base_name(path).find('.'));
                if (const std::optional<Index> task = is_telling ? look_up(ids_, id) : std::nullopt) {
                    return task;
                }
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Index> by_folder(std::string_view path) const {
        const std::vector<std::string_view> parts =
            folders_.empty() ? std::vector<std::string_view>() : split(path, '/');
        for (std::size_t index = 1; index < parts.size(); ++index) {
            if (const std::optional<Index> task = look_up(folders_, folder_key_of(parts[index - 1], parts[index]))) {
                return task;
            }
        }
        return std::nullopt;
    }

    Keys ids_;
    Keys folders_;
    Keys jobs_;
    Keys outputs_;
};

/// The commands of one task follow one another, so they count as one worker.
void absorb(ObservedTask& whole, ObservedTask part) {
    std::map<std::int64_t, std::int64_t> workers;
    for (FileAccess& access : part.accesses) {
        if (access.worker >= 0 && access.bytes() > 0) {
            workers.try_emplace(access.worker, static_cast<std::int64_t>(workers.size()));
        }
    }
    for (FileAccess& access : part.accesses) {
        access.worker = access.worker < 0 ? access.worker : workers[access.worker];
        whole.accesses.push_back(std::move(access));
    }
    const auto add = [](std::optional<double>& sum, std::optional<double> more) {
        sum = more ? sum.value_or(0) + *more : sum;
    };
    add(whole.runnable_seconds, part.runnable_seconds);
    add(whole.task.runtime, part.task.runtime);
    whole.task.log = part.task.log;
    whole.processes = std::max(whole.processes, part.processes);
    whole.clock_error = std::max(whole.clock_error, part.clock_error);
    whole.lacks_records = whole.lacks_records || part.lacks_records;
    whole.has_durations = whole.has_durations && part.has_durations;
}

void take_metrics(Task& task, ObservedTask& observed, bool takes_graph) {
    Task& logged = observed.task;
    if (!observed.lacks_records) {
        task.bytes_read = logged.bytes_read;
        task.bytes_written = logged.bytes_written;
        task.requests = logged.requests;
        task.calls = logged.calls;
    }
    task.log = logged.log;
    task.runtime = task.runtime ? task.runtime : logged.runtime;
    if (takes_graph) {
        task.parents = std::move(logged.parents);
        task.inputs = std::move(logged.inputs);
        task.outputs = std::move(logged.outputs);
    }
}

/// The commands in a trace of Snakemake that no benchmark covers. It runs some short ones itself, such as its solver.
struct Unbenchmarked {
    double seconds = 0;
    double longest = 0;
    std::string example;

    void add(const ObservedTask& observed) {
        const double runtime = observed.task.runtime.value_or(0);
        seconds += runtime;
        example = runtime > longest ? observed.task.id : example;
        longest = std::max(longest, runtime);
    }

    void warn(Workflow& workflow) const {
        if (longest >= 1) {
            workflow.warnings.push_back(fmt::format("traced commands of {} in all, such as {}, belong to no benchmark "
                                                    "and are left out; give each rule a benchmark",
                                                    format_seconds(seconds), example));
        }
    }
};

} // namespace

void join_logs(Workflow& workflow, std::vector<ObservedTask> logs, std::span<const FileAccess> engine_writes) {
    const TaskFinder finder(workflow);
    const std::map<JobKey, Index> jobs = match_benchmarked_jobs(workflow, logs, engine_writes);
    std::vector<ObservedTask> joined(workflow.tasks.size());
    std::vector<std::string> strays;
    Unbenchmarked others;
    for (ObservedTask& log : logs) {
        if (const auto job = jobs.find(key_of_job(log)); job != jobs.end()) {
            workflow.tasks[job->second].start = log.job.first;
            absorb(joined[job->second], std::move(log));
        } else if (!jobs.empty()) {
            others.add(log);
        } else if (const std::optional<Index> task = finder.find(log)) {
            absorb(joined[*task], std::move(log));
        } else if (strays.empty() || strays.back() != log.task.log) {
            strays.push_back(log.task.log);
        }
    }
    others.warn(workflow);
    const auto has_log = [](const ObservedTask& observed) { return !observed.task.log.empty(); };
    const auto found = static_cast<std::size_t>(std::ranges::count_if(joined, has_log));
    const auto done = static_cast<std::size_t>(
        std::ranges::count_if(workflow.tasks, [](const Task& task) { return task.state != TaskState::failed; }));
    const bool takes_graph = !workflow.has_dependencies && found == done;
    if (takes_graph) {
        workflow.files = derive_dataflow(joined);
        workflow.has_dependencies =
            std::ranges::any_of(joined, [](const ObservedTask& observed) { return !observed.task.parents.empty(); });
    }
    total_all_calls(joined);
    for (std::size_t index = 0; index < joined.size(); ++index) {
        if (has_log(joined[index])) {
            take_metrics(workflow.tasks[index], joined[index], takes_graph);
        }
    }
    if (!strays.empty()) {
        workflow.warnings.push_back(
            fmt::format("no one task was found for {}, such as {}; put the task's name in the log's name or folder",
                        format_count(strays.size(), "log"), strays[0]));
    }
    if (found < done) {
        workflow.warnings.push_back(fmt::format("only {} of {} have a log", found, format_count(done, "task")));
    }
}

} // namespace iosage::workflow
