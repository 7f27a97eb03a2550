#include "workflow/workflow_inputs.h"

#include <fmt/format.h>

#include <ranges>

#include "base/folders.h"
#include "base/input_file.h"
#include "base/input_guard.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/units.h"
#include "core/file_family.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {
namespace {

constexpr formats::Contents workflow_contents{formats::Content::workflow, formats::Content::snapshots};

/// Adds the workflow files below a folder to `files`, and returns whether there are any.
bool search_folder(const std::string& folder, std::vector<std::string>& files, WorkflowInputs& inputs) {
    const SearchScope searching;
    const std::size_t known = files.size();
    for (const std::string& path : files_in_tree(folder, {.skips_hidden = true})) {
        try {
            if (const formats::InputFormat* format =
                    formats::has_log_name(path) ? nullptr
                                                : formats::recognise(InputFile::open(path), workflow_contents)) {
                files.push_back(path);
                inputs.format_of[path] = format;
                inputs.found.insert(path);
            }
        } catch (const Error& error) {
            inputs.errors.push_back(error);
        }
    }
    return files.size() > known;
}

void add_logs(const std::vector<std::string>& arguments, bool may_hold_none, WorkflowInputs& inputs) {
    const formats::InputList found = formats::separate_runs(arguments);
    inputs.logs.paths.insert(inputs.logs.paths.end(), found.paths.begin(), found.paths.end());
    inputs.logs.trace_parts.insert(found.trace_parts.begin(), found.trace_parts.end());
    for (const Error& error : found.errors) {
        if (error.kind() != ErrorKind::not_found) {
            inputs.errors.push_back(error);
        } else if (!may_hold_none) {
            inputs.errors.emplace_back(error.kind(), error.subject(), "the folder holds no workflow file, log or trace",
                                       "check the path");
        }
    }
}

const formats::InputFormat* format_of_piped(const InputFile& file) {
    const formats::InputFormat* format = formats::recognise(file, workflow_contents);
    if (format == nullptr || format->read_workflow_parts != nullptr) {
        throw Error(ErrorKind::foreign, file.name(),
                    "only WfFormat, a Nextflow trace or report, or snapshots can come through a pipe",
                    "name the file instead");
    }
    return format;
}

void group_into_runs(const std::vector<std::string>& files, WorkflowInputs& inputs) {
    std::map<const formats::InputFormat*, std::vector<std::string>> parts;
    for (const std::string& path : files) {
        if (const formats::InputFormat* format = inputs.format_of.at(path); format->read_workflow != nullptr) {
            inputs.runs.push_back({path});
        } else {
            (format->read_workflow_parts != nullptr ? parts[format] : inputs.snapshots).push_back(path);
        }
    }
    for (auto& [format, paths] : parts) {
        inputs.runs.push_back(std::move(paths));
    }
}

TracedTasks read_log(const formats::Source& source, bool is_alone, unsigned threads) {
    if (source.trace() != nullptr) {
        return tasks_of_trace(*source.trace(), is_alone, is_alone ? threads : 1);
    }
    const Profile profile = source.read_profile(diagnosed_modules);
    TracedTasks read{{task_of_log(profile)}, profile.job.command, profile.warnings};
    if (profile.resolution == Resolution::totals) {
        read.warnings.emplace_back("totals name no files, so the job has no place in the graph");
    }
    return read;
}

} // namespace

std::shared_ptr<const InputFile> WorkflowInputs::open(const std::string& path) const {
    const auto kept = spooled.find(path);
    return kept != spooled.end() ? kept->second : std::make_shared<InputFile>(InputFile::open(path));
}

Workflow WorkflowInputs::read(const std::vector<std::string>& run) const {
    const formats::InputFormat& format = *format_of.at(run[0]);
    return format.read_workflow != nullptr ? format.read_workflow(*open(run[0])) : format.read_workflow_parts(run);
}

WorkflowInputs sort_workflow_inputs(const std::vector<std::string>& arguments) {
    WorkflowInputs inputs;
    std::vector<std::string> files;
    std::vector<std::string> others;
    for (const std::string& argument : arguments) {
        if (is_folder(argument)) {
            add_logs({argument}, search_folder(argument, files, inputs), inputs);
            continue;
        }
        try {
            const auto file = std::make_shared<const InputFile>(open_checked(argument, format_of_piped));
            const bool is_pipe = !is_file(argument);
            inputs.format_of[argument] =
                is_pipe ? format_of_piped(*file) : formats::recognise(*file, workflow_contents);
            if (is_pipe) {
                inputs.spooled[argument] = file;
            }
            (inputs.format_of[argument] != nullptr ? files : others).push_back(argument);
        } catch (const Error& error) {
            inputs.errors.push_back(error);
        }
    }
    add_logs(others, false, inputs);
    drop_repeated_files(inputs.logs.paths);
    drop_repeated_files(files);
    group_into_runs(files, inputs);
    return inputs;
}

std::vector<ReadRun> read_runs(const WorkflowInputs& inputs) {
    std::vector<ReadRun> runs;
    for (const std::vector<std::string>& files : inputs.runs) {
        try {
            runs.push_back({files[0], inputs.read(files)});
        } catch (...) {
            runs.push_back({.path = files[0], .error = formats::current_input_error(files[0])});
        }
    }
    const auto is_report = [&](const ReadRun& run) {
        return inputs.format_of.at(run.path)->read_workflow == read_nextflow_report;
    };
    std::set<std::string> dropped;
    for (const ReadRun& report : runs | std::views::filter(is_report)) {
        const bool may_be_left_out = report.error && inputs.found.contains(report.path);
        const std::string cause(report.error ? report.error->cause() : "");
        for (ReadRun& trace : runs) {
            if (is_report(trace) || trace.workflow.engine != Engine::nextflow) {
                continue;
            }
            // The report has every field. That of a large run has no tasks, and then the trace beside it must do.
            if (trace.workflow.digest && trace.workflow.digest == report.workflow.digest) {
                dropped.insert(trace.path);
            } else if (may_be_left_out && folder_of_path(trace.path) == folder_of_path(report.path) &&
                       dropped.insert(report.path).second) {
                trace.workflow.warnings.push_back(fmt::format("{} is left out: {}", report.path, cause));
            }
        }
    }
    std::erase_if(runs, [&](const ReadRun& run) { return dropped.contains(run.path); });
    return runs;
}

TracedTasks read_workflow_logs(const formats::InputList& logs, unsigned threads, std::vector<Error>& errors) {
    constexpr std::size_t most_warnings = 5;
    TracedTasks all;
    std::size_t warnings = 0;
    run_in_order(logs.paths.size(), threads, [&](std::size_t index) -> Completion {
        try {
            const auto read =
                std::make_shared<TracedTasks>(read_log(logs.open(index), logs.paths.size() == 1, threads));
            return [&, read, index] {
                std::ranges::move(read->tasks, std::back_inserter(all.tasks));
                std::ranges::move(read->engine_writes, std::back_inserter(all.engine_writes));
                all.engine_seconds = read->engine_seconds;
                all.command = read->command;
                for (const std::string& warning : read->warnings) {
                    if (++warnings <= most_warnings) {
                        all.warnings.push_back(
                            logs.paths.size() == 1 ? warning : fmt::format("{}: {}", logs.paths[index], warning));
                    }
                }
            };
        } catch (...) {
            const Error error = formats::current_input_error(logs.paths[index]);
            using formats::Content;
            const Error unknown(error.kind(), error.subject(), "this is no workflow file, log or trace",
                                fmt::format("name {}, or Darshan logs or traces",
                                            formats::names_of({Content::workflow, Content::snapshots})));
            return [&errors, shown = error.kind() == ErrorKind::foreign ? unknown : error] { errors.push_back(shown); };
        }
    });
    if (warnings > most_warnings) {
        all.warnings.push_back(
            fmt::format("the logs have {} more notes, which iosage diagnose shows", warnings - most_warnings));
    }
    if (!errors.empty() && !all.tasks.empty()) {
        all.warnings.push_back(format_count(errors.size(), "input") + " could not be read, so tasks may be missing");
    }
    return all;
}

} // namespace iosage::workflow
