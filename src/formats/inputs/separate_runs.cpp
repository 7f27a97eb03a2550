#include "formats/inputs/separate_runs.h"

#include <algorithm>
#include <filesystem>

#include "base/paths.h"
#include "formats/iotrace/file_name.h"

namespace iosage::formats {
namespace {

using FilesByRun = std::map<std::string, std::vector<std::string>>;

/// The tracer's files among those that an input stands for.
FilesByRun files_by_run(const InputList& inputs, const std::string& path) {
    std::vector<std::string> files;
    if (const auto named = inputs.trace_parts.find(path); named != inputs.trace_parts.end()) {
        files = named->second;
    }
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(path, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        files.push_back(entry->path());
    }
    std::ranges::sort(files);
    FilesByRun runs;
    for (const std::string& file : files) {
        if (iotrace::has_file_name(file) && !base_name(file).starts_with('.')) {
            runs[std::string(iotrace::run_of(file))].push_back(file);
        }
    }
    return runs;
}

} // namespace

SeparateRuns separate_runs(const std::vector<std::string>& arguments) {
    SeparateRuns result{expand_inputs(arguments)};
    InputList& inputs = result.inputs;
    std::vector<std::string> paths;
    for (const std::string& path : inputs.paths) {
        const FilesByRun runs = files_by_run(inputs, path);
        if (runs.size() < 2) {
            paths.push_back(path);
            continue;
        }
        inputs.is_plural = true;
        for (const auto& [name, files] : runs) {
            paths.push_back(files[0]);
            inputs.trace_parts[files[0]] = files;
            result.sharing_a_folder.insert(files[0]);
        }
    }
    drop_repeated_files(paths);
    inputs.paths = std::move(paths);
    return result;
}

} // namespace iosage::formats
