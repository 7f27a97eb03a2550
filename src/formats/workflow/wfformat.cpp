#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/wfformat_entries.h"

namespace iosage::workflow {
namespace {

using Entries = WfFormatEntries;
constexpr Index none = Entries::none;
constexpr Index several = none - 1;

void remove_repeats(std::vector<Index>& list) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// Follows the references of a file's entries.
class Linker {
public:
    Linker(Entries entries, const std::string& source) : entries_(std::move(entries)) {
        workflow_.source = source;
        workflow_.name = entries_.name.empty() ? base_name(source) : entries_.name;
        if (contains(entries_.engine, "nextflow")) {
            workflow_.engine = Engine::nextflow;
        }
        workflow_.format = entries_.version.empty() ? "WfFormat" : "WfFormat " + entries_.version;
        workflow_.has_dependencies = true;
        // Generated workflows state a makespan of 0.
        workflow_.makespan = entries_.makespan > 0 ? entries_.makespan : std::nullopt;
    }

    Workflow link() {
        if (entries_.tasks.empty()) {
            throw Error(ErrorKind::invalid, workflow_.source, "there is no task in workflow.specification.tasks",
                        "check that this is a WfFormat instance, and that it was written in full");
        }
        name_tasks();
        link_tasks();
        link_files();
        add_executions();
        form_stages(entries_, programs_, workflow_);
        warn();
        return std::move(workflow_);
    }

private:
    [[nodiscard]] std::string quoted(Index word) const {
        return fmt::format("\"{}\"", printable(entries_.words[word].substr(0, 200)));
    }

    [[nodiscard]] Error error(std::size_t line, std::string_view cause, std::string_view help) const {
        return {ErrorKind::invalid, fmt::format("{}:{}", workflow_.source, line), cause, help};
    }

    /// For each word, the task that has it as its name or id.
    [[nodiscard]] std::vector<Index> owners(Index Entries::Specified::* key) const {
        std::vector<Index> owner(entries_.words.size(), none);
        for (Index task = 0; task < entries_.tasks.size(); ++task) {
            if (const Index word = entries_.tasks[task].*key; word != none) {
                owner[word] = owner[word] == none ? task : several;
            }
        }
        return owner;
    }

    void name_tasks() {
        const std::vector<Index> by_name = owners(&Entries::Specified::name);
        const std::vector<Index> by_id = owners(&Entries::Specified::id);
        const bool go_by_name = entries_.is_one_list && std::ranges::count(by_name, several) == 0;
        task_of_.assign(entries_.words.size(), none);
        workflow_.tasks.resize(entries_.tasks.size());
        for (Index task = 0; task < entries_.tasks.size(); ++task) {
            const Entries::Specified& entry = entries_.tasks[task];
            const Index word = entry.id == none || (go_by_name && entry.name != none) ? entry.name : entry.id;
            if (task_of_[word] != none) {
                throw error(entry.line, fmt::format("two tasks have the id {}", quoted(word)),
                            "give each task an id of its own");
            }
            task_of_[word] = task;
            workflow_.tasks[task].id = entries_.words[word];
        }
        for (std::size_t word = 0; entries_.is_one_list && word < task_of_.size(); ++word) {
            if (task_of_[word] == none) {
                task_of_[word] = std::min(by_name[word], by_id[word]);
            }
        }
    }

    [[nodiscard]] Index relative(Index task, Index word, std::string_view role) const {
        if (task_of_[word] >= several) {
            throw error(entries_.tasks[task].line,
                        fmt::format("task \"{}\" has the {} {}, which is {}", printable(workflow_.tasks[task].id), role,
                                    quoted(word), task_of_[word] == none ? "not a task" : "the name of several tasks"),
                        "give the id of a task there, or add the task that is missing");
        }
        return task_of_[word];
    }

    void link_tasks() {
        for (Index task = 0; task < entries_.tasks.size(); ++task) {
            std::vector<Index>& parents = workflow_.tasks[task].parents = std::move(entries_.tasks[task].parents);
            std::ranges::transform(parents, parents.begin(),
                                   [&](Index word) { return relative(task, word, "parent"); });
            remove_repeats(parents);
        }
        // Most files state each edge at both its ends.
        std::vector<std::pair<Index, Index>> unstated;
        for (const auto& [task, word] : std::exchange(entries_.children, {})) {
            const Index child = relative(task, word, "child");
            if (!std::ranges::binary_search(workflow_.tasks[child].parents, task)) {
                unstated.emplace_back(child, task);
            }
        }
        for (const auto& [child, parent] : unstated) {
            workflow_.tasks[child].parents.push_back(parent);
        }
        for (Task& task : workflow_.tasks) {
            remove_repeats(task.parents);
        }
    }

    /// Files are numbered as the tasks use them, wherever the list of them stands. Those that none uses are left out.
    void link_files() {
        std::vector<Index> places(entries_.files.size(), none);
        workflow_.files.reserve(places.size());
        const auto renumbered = [&](std::vector<Index> files) {
            for (Index& file : files) {
                if (places[file] == none) {
                    places[file] = static_cast<Index>(workflow_.files.size());
                    workflow_.files.push_back({std::string(entries_.files[file]), entries_.file_bytes[file]});
                }
                file = places[file];
            }
            remove_repeats(files);
            return files;
        };
        for (Index task = 0; task < entries_.tasks.size(); ++task) {
            workflow_.tasks[task].inputs = renumbered(std::move(entries_.tasks[task].inputs));
            workflow_.tasks[task].outputs = renumbered(std::move(entries_.tasks[task].outputs));
        }
        entries_.files = {};
    }

    void add_executions() {
        programs_.assign(workflow_.tasks.size(), none);
        for (const Entries::Executed& run : entries_.executed_in_place) {
            add_execution(run, run.task);
        }
        std::vector<bool> seen(workflow_.tasks.size());
        for (const Entries::Executed& run : entries_.executed) {
            const Index task = task_of_[run.task];
            if (task >= several) {
                throw error(
                    run.line,
                    fmt::format("the execution has the task {}, which the specification lacks", quoted(run.task)),
                    "give a task the same id in both");
            }
            if (seen[task]) {
                throw error(run.line, fmt::format("the execution has the task {} twice", quoted(run.task)),
                            "keep the attempt that succeeded");
            }
            seen[task] = true;
            add_execution(run, task);
        }
    }

    void add_execution(const Entries::Executed& run, Index place) {
        // The old keys count thousands of bytes, except as Pegasus wrote them.
        const auto bytes = [&](std::optional<double> count, bool is_old) {
            return count && is_old && !contains(entries_.engine, "pegasus") ? *count * 1000 : count;
        };
        Task& task = workflow_.tasks[place];
        task.start = entries_.bad_date.empty() && entries_.dates.is_usable() ? run.start : std::nullopt;
        task.runtime = run.runtime;
        task.cores = run.cores > 0 ? run.cores : std::nullopt;
        task.bytes_read = bytes(run.read, run.old_read);
        task.bytes_written = bytes(run.written, run.old_written);
        if (run.runtime && run.cpu_percent) {
            task.cpu_seconds = *run.cpu_percent / 100 * *run.runtime;
        }
        if (run.node != none) {
            task.node = entries_.words[run.node];
        }
        programs_[place] = run.program;
        // Nextflow counts pipes too, and Makeflow's monitor misses much.
        if ((run.read || run.written) &&
            (contains(entries_.engine, "nextflow") || contains(entries_.engine, "makeflow"))) {
            workflow_.volumes_are_estimates = true;
        }
    }

    void warn() {
        constexpr std::uint64_t newest_minor = 6;
        std::vector<std::string>& warnings = workflow_.warnings;
        if (entries_.version.starts_with("1.") && parse_unsigned(entries_.version.substr(2)) > newest_minor) {
            warnings.push_back(fmt::format("version {} is read as version 1.{}", entries_.version, newest_minor));
        }
        const auto untimed = std::ranges::count_if(workflow_.tasks, [](const Task& task) { return !task.runtime; });
        if (untimed == std::ssize(workflow_.tasks)) {
            warnings.emplace_back("the file records no execution, so the tasks have no runtimes");
        } else if (untimed > 0) {
            warnings.push_back("the file has no runtime for " + format_count(untimed, "task"));
        }
        const auto unsized = std::ranges::count_if(workflow_.files, [](const File& file) { return !file.bytes; });
        if (unsized > 0) {
            warnings.push_back("no size is given for " + format_count(unsized, "file"));
        }
        if (!entries_.bad_date.empty()) {
            warnings.push_back(fmt::format("start times are left out, because executedAt \"{}\" is no date and time",
                                           printable(entries_.bad_date.substr(0, 80))));
        } else if (!entries_.dates.ambiguous.empty()) {
            warnings.push_back(entries_.dates.ambiguity_warning(workflow_.source));
        }
    }

    Entries entries_;
    Workflow workflow_;
    std::vector<Index> task_of_;
    std::vector<Index> programs_;
};

} // namespace

Workflow read_wfformat(const InputFile& file) {
    Entries entries = read_entries(file, /*is_day_first=*/false);
    if (entries.dates.is_day_first) {
        entries = {};
        entries = read_entries(file, /*is_day_first=*/true);
    }
    return Linker(std::move(entries), file.name()).link();
}

} // namespace iosage::workflow
