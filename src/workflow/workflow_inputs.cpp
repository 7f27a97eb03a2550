#include "workflow/workflow_inputs.h"

#include <algorithm>
#include <filesystem>

#include "base/input_guard.h"
#include "base/paths.h"
#include "base/piped_input.h"
#include "formats/inputs/separate_runs.h"

namespace iosage::workflow {
namespace {

namespace fs = std::filesystem;

/// Returns false if the file is of no workflow format.
bool take(const std::string& path, FileKind kind, WorkflowInputs& inputs) {
    if (kind != FileKind::other) {
        (kind == FileKind::snakemake ? inputs.benchmarks
                                     : (kind == FileKind::snapshots ? inputs.snapshots : inputs.runs))
            .push_back(path);
        inputs.kinds[path] = kind;
    }
    return kind != FileKind::other;
}

/// Returns whether it holds a workflow file.
bool search_folder(const std::string& folder, WorkflowInputs& inputs) {
    std::vector<std::string> paths;
    std::error_code failure;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
         !failure && entry != fs::recursive_directory_iterator(); entry.increment(failure)) {
        std::error_code ignored;
        if (entry->path().filename().native().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(ignored) && !formats::has_log_name(entry->path().native())) {
            paths.push_back(entry->path());
        }
    }
    std::ranges::sort(paths);
    const Searching searching;
    bool has_any = false;
    for (const std::string& path : paths) {
        try {
            has_any = take(path, kind_of(InputFile::open(path)), inputs) || has_any;
        } catch (const Error& error) {
            inputs.errors.push_back(error);
        }
    }
    return has_any;
}

void add_logs(const std::vector<std::string>& arguments, bool may_hold_none, WorkflowInputs& inputs) {
    const formats::InputList found = formats::separate_runs(arguments).inputs;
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

FileKind kind_of_piped(const InputFile& file) {
    const FileKind kind = kind_of(file);
    if (kind == FileKind::other || kind == FileKind::snakemake) {
        throw Error(ErrorKind::foreign, file.name(),
                    "only WfFormat, a Nextflow trace or snapshots can come through a pipe", "name the file instead");
    }
    return kind;
}

} // namespace

std::shared_ptr<const InputFile> WorkflowInputs::open(const std::string& path) const {
    const auto kept = spooled.find(path);
    return kept != spooled.end() ? kept->second : std::make_shared<InputFile>(InputFile::open(path));
}

WorkflowInputs sort_workflow_inputs(const std::vector<std::string>& arguments) {
    WorkflowInputs inputs;
    std::vector<std::string> others;
    for (const std::string& argument : arguments) {
        std::error_code ignored;
        if (fs::is_directory(argument, ignored)) {
            add_logs({argument}, search_folder(argument, inputs), inputs);
            continue;
        }
        try {
            const std::shared_ptr<const InputFile> file =
                std::make_shared<InputFile>(open_checked(argument, kind_of_piped));
            const bool is_pipe = !fs::is_regular_file(argument, ignored);
            const FileKind kind = is_pipe ? kind_of_piped(*file) : kind_of(*file);
            if (is_pipe) {
                inputs.spooled[argument] = file;
            }
            if (!take(argument, kind, inputs)) {
                others.push_back(argument);
            }
        } catch (const Error& error) {
            inputs.errors.push_back(error);
        }
    }
    add_logs(others, false, inputs);
    for (std::vector<std::string>* paths : {&inputs.runs, &inputs.benchmarks, &inputs.snapshots, &inputs.logs.paths}) {
        drop_repeated_files(*paths);
    }
    return inputs;
}

} // namespace iosage::workflow
