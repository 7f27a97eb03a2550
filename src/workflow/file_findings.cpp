#include <fmt/format.h>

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
                 fmt::format("{} hands on {}, of {} on average.", workflow.stages[stage], small.words(),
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
                 fmt::format("{} writes {} that no task reads, {} of its output: {}.", workflow.stages[stage],
                             format_bytes(unread.bytes), format_share(share_of(unread.bytes, bytes)), unread.words()),
                 "Unless it is a result that you keep, stop writing it.",
                 std::nullopt,
                 unread.bytes});
        }
    }
}

} // namespace iosage::workflow
