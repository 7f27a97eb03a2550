#include <fmt/format.h>

#include <ranges>
#include <set>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "workflow/findings.h"

namespace iosage::workflow {
namespace {

/// Some of a workflow's files, of which a few are named.
struct FileSet {
    double count = 0;
    double bytes = 0;
    std::vector<const File*> largest;

    void add(const File& file) {
        constexpr std::size_t most_named = 3;
        ++count;
        bytes += file.bytes.value_or(0);
        largest.insert(std::ranges::find_if(largest, [&](const File* other) { return other->bytes < file.bytes; }),
                       &file);
        largest.resize(std::min(largest.size(), most_named));
    }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> result;
        std::ranges::transform(largest, std::back_inserter(result), &File::name);
        return result;
    }

    [[nodiscard]] std::string words() const {
        const std::string_view name = base_name(largest.at(0)->name);
        return count == 1 ? std::string(name) : fmt::format("{}, such as \"{}\"", format_count(count, "file"), name);
    }
};

/// How often each file is read in whole. A log shows if its readers take only a part each.
std::vector<double> passes_over(const Workflow& workflow, const std::vector<FileFlow>& flows) {
    std::vector<double> passes(flows.size());
    for (Index index = 0; index < workflow.tasks.size(); ++index) {
        const Task& task = workflow.tasks[index];
        const double offered = input_bytes(workflow, task);
        const double part = task.calls ? std::min(1.0, share_of(task.bytes_read.value_or(0), offered)) : 1;
        for (const Index file : task.inputs) {
            passes[file] += flows[file].writer == index ? 0 : part;
        }
    }
    return passes;
}

/// What a stage writes for others to read.
struct HandedOn {
    FileSet files;
    std::optional<Index> consumer;
    /// Each task hands one file to one task of one stage, which gets no other from it. Both go through it once.
    bool is_one_to_one = true;
};

bool is_one_pass(std::optional<double> moved, double size) {
    return moved && *moved < 1.1 * size + MiB;
}

std::vector<HandedOn> handed_on_by_stage(const Workflow& workflow, const std::vector<FileFlow>& flows) {
    std::vector<HandedOn> stages(workflow.stages.size());
    const auto is_handed_on = [&](Index file) { return flows[file].readers > 0 && flows[file].writer; };
    for (Index index = 0; index < workflow.tasks.size(); ++index) {
        const Task& task = workflow.tasks[index];
        HandedOn& own = stages[task.stage];
        for (const Index file : task.outputs | std::views::filter(is_handed_on)) {
            own.files.add(workflow.files[file]);
            own.is_one_to_one = own.is_one_to_one && flows[file].readers == 1 && !flows[file].is_read_by_writer &&
                                is_one_pass(task.bytes_written, workflow.files[file].bytes.value_or(0));
        }
        own.is_one_to_one = own.is_one_to_one && std::ranges::count_if(task.outputs, is_handed_on) <= 1;
        std::set<Index> producers;
        const bool reads_once = is_one_pass(task.bytes_read, input_bytes(workflow, task));
        for (const Index file : task.inputs | std::views::filter(is_handed_on)) {
            const Index producer = workflow.tasks[flows[file].writer.value_or(0)].stage;
            HandedOn& other = stages[producer];
            other.is_one_to_one = other.is_one_to_one && producers.insert(producer).second && reads_once &&
                                  producer != task.stage && other.consumer.value_or(task.stage) == task.stage;
            other.consumer = task.stage;
        }
        // A consumer that also waits for another stage would hold the producer up, or never start.
        for (const Index producer : producers) {
            stages[producer].is_one_to_one = stages[producer].is_one_to_one && producers.size() == 1;
        }
    }
    return stages;
}

} // namespace

double input_bytes(const Workflow& workflow, const Task& task) {
    double bytes = 0;
    for (const Index file : task.inputs) {
        bytes += workflow.files[file].bytes.value_or(0);
    }
    return bytes;
}

void find_widely_read(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings) {
    // Lower bounds would report ordinary workflows, where a change gains little.
    constexpr std::size_t many_readers = 4;
    const Workflow& workflow = analysis.workflow;
    const std::vector<double> passes = passes_over(workflow, flows);
    const auto is_wide = [&](std::size_t file) { return flows[file].readers >= many_readers && passes[file] > 2; };
    FileSet wide;
    double all = 0;
    double repeated = 0;
    std::size_t top = 0;
    const auto bytes_read = [&](std::size_t file) { return workflow.files[file].bytes.value_or(0) * passes[file]; };
    for (std::size_t file = 0; file < flows.size(); ++file) {
        all += bytes_read(file);
        if (is_wide(file)) {
            top = wide.count == 0 || bytes_read(file) > bytes_read(top) ? file : top;
            wide.add(workflow.files[file]);
            repeated += bytes_read(file) - workflow.files[file].bytes.value_or(0);
        }
    }
    if (repeated < MiB || repeated < 0.2 * all) {
        return;
    }
    std::vector<Index> stages;
    for (const Task& task : workflow.tasks) {
        if (std::ranges::count(task.inputs, top) > 0 && std::ranges::count(stages, task.stage) == 0) {
            stages.push_back(task.stage);
        }
    }
    findings.push_back(
        {"widely_read_file", "Many tasks read the same file", stages, wide.names(),
         fmt::format("{} ({}) is read by {}{}. Up to {} are read again, {} of all input.",
                     base_name(workflow.files[top].name), format_bytes(workflow.files[top].bytes.value_or(0)),
                     format_count(flows[top].readers, "task"),
                     wide.count > 1
                         ? fmt::format(", and {} more by {} or more each", format_count(wide.count - 1), many_readers)
                         : "",
                     format_bytes(repeated), format_share(repeated / all)),
         "Copy it to each node once, run its readers on the same nodes, or give each only its part.", std::nullopt,
         repeated});
}

void find_in_outputs(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings) {
    constexpr double many_files = 50;
    struct Outputs {
        FileSet small;
        FileSet unread;
        double bytes = 0;
        bool feeds_others = false;
    };
    const Workflow& workflow = analysis.workflow;
    std::vector<Outputs> stages(analysis.stages.size());
    for (std::size_t index = 0; index < flows.size(); ++index) {
        const File& file = workflow.files[index];
        if (const FileFlow& flow = flows[index]; flow.writer && file.bytes) {
            Outputs& outputs = stages[workflow.tasks[*flow.writer].stage];
            outputs.bytes += *file.bytes;
            outputs.feeds_others = outputs.feeds_others || flow.readers > 0;
            if (flow.readers > 0 && *file.bytes < 64 * KiB) {
                outputs.small.add(file);
            } else if (flow.readers == 0 && !flow.is_read_by_writer) {
                outputs.unread.add(file);
            }
        }
    }
    double written = 0;
    for (const Outputs& outputs : stages) {
        written += outputs.bytes;
    }
    for (Index stage = 0; stage < stages.size(); ++stage) {
        const auto& [small, unread, bytes, feeds_others] = stages[stage];
        if (small.count >= many_files) {
            findings.push_back(
                {"small_intermediates",
                 "Many small files pass between stages",
                 {stage},
                 small.names(),
                 fmt::format("{} hands on {}, of {} on average.", analysis.labels[stage], small.words(),
                             format_bytes(small.bytes / small.count)),
                 "Pack them into one file for each task, or join the two stages so that they stay on a local disk.",
                 std::nullopt,
                 small.bytes});
        }
        // What a stage at the end writes is the workflow's result, and checkpoints are not meant to be read.
        const bool are_checkpoints =
            analysis.stages[stage].snapshot["total_checkpoint_io_mb"].number * MiB > unread.bytes / 2;
        if (feeds_others && !are_checkpoints && unread.bytes >= 4 * KiB && unread.bytes >= 0.05 * written) {
            findings.push_back(
                {"unread_output",
                 "Output that no task reads",
                 {stage},
                 unread.names(),
                 fmt::format("{} writes {} that no task reads, {} of its output: {}.", analysis.labels[stage],
                             format_bytes(unread.bytes), format_share(share_of(unread.bytes, bytes)), unread.words()),
                 "Unless it is a result that you keep, stop writing it.",
                 std::nullopt,
                 unread.bytes});
        }
    }
}

void find_handed_on(const Analysis& analysis, const std::vector<FileFlow>& flows, Findings& findings) {
    // Only Snakemake leaves it to a rule whether its output is kept, and the stages must be its rules.
    if (analysis.workflow.engine != Engine::snakemake || analysis.workflow.stages_are_programs) {
        return;
    }
    const auto io_seconds = [&](Index stage) {
        return analysis.stages[stage].snapshot["io_time_ratio"].number *
               analysis.stages[stage].task_seconds.value_or(0);
    };
    const std::vector<HandedOn> stages = handed_on_by_stage(analysis.workflow, flows);
    for (Index stage = 0; stage < stages.size(); ++stage) {
        const auto& [files, consumer, is_one_to_one] = stages[stage];
        if (!consumer || files.bytes < MiB) {
            continue;
        }
        const std::string what =
            fmt::format("{} hands on {} in {}", analysis.labels[stage], format_bytes(files.bytes), files.words());
        if (is_one_to_one && io_seconds(stage) > 0.1 * analysis.task_seconds.value_or(0)) {
            findings.push_back({"streamable_files",
                                "Files are written only to be read once",
                                {stage, *consumer},
                                files.names(),
                                fmt::format("{}, and spends {} on I/O. One job of {} reads each, once.", what,
                                            format_seconds(io_seconds(stage)), analysis.labels[*consumer]),
                                "Pass the data through a pipe, so that it never reaches the storage.",
                                io_seconds(stage),
                                files.bytes});
        } else if (files.bytes >= GiB) {
            findings.push_back({"large_intermediates",
                                "Large files pass between stages",
                                {stage},
                                files.names(),
                                what + '.',
                                "Unless they are results or are deleted already, delete them once they have been read.",
                                std::nullopt,
                                files.bytes});
        }
    }
}

} // namespace iosage::workflow
