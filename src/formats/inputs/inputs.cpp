#include "formats/inputs/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/folders.h"
#include "base/input_guard.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/units.h"
#include "core/profile.h"

namespace iosage::formats {
namespace {

namespace fs = std::filesystem;

struct FolderContent {
    std::vector<std::string> logs;
    std::vector<std::string> texts;
};

/// For a file that its name does not give away.
void add_by_content(const std::string& path, FolderContent& content) try {
    InputFile file = InputFile::open(path);
    const InputFormat* format = recognise(file, job_contents);
    if (format == nullptr) {
        return;
    }
    // A sampler's file by itself is no job.
    const Source source(std::move(file));
    if (source.trace() == nullptr || source.trace()->info().has_durations || source.trace()->part_count() > 0) {
        (format->content == Content::log_text ? content.texts : content.logs).push_back(path);
    }
} catch (const Error&) { // NOLINT(bugprone-empty-catch)
    // A folder may hold anything beside its logs.
}

void search_folder(const std::string& folder, FolderContent& content, std::vector<Error>& errors) {
    const auto note = [&](const Error& error) { errors.push_back(error); };
    const std::size_t known_logs = content.logs.size();
    std::vector<FolderEntry> others;
    for (FolderEntry& entry : list_folder(folder, {.skips_hidden = true, .on_error = note})) {
        // A broken link to a log must be reported, not passed over.
        if (has_log_name(entry.path) && (entry.is_file() || !path_exists(entry.path))) {
            content.logs.push_back(std::move(entry.path));
        } else {
            others.push_back(std::move(entry));
        }
    }
    if (content.logs.size() == known_logs && recognise_folder(folder) != nullptr) {
        content.logs.push_back(folder);
        return;
    }
    bool has_trace = false;
    for (const FolderEntry& entry : others) {
        if (entry.is_subfolder()) {
            search_folder(entry.path, content, errors);
        } else if (entry.is_file() && is_trace_part(entry.path)) {
            has_trace = true;
        } else if (entry.is_file()) {
            add_by_content(entry.path, content);
        }
    }
    if (has_trace) {
        content.logs.push_back(folder);
    }
}

/// Makes one input of the trace files that are named from one folder, as a shell's *.pfw names them.
std::vector<std::string> gather_trace_parts(const std::vector<std::string>& arguments, InputList& inputs) {
    std::map<fs::path, std::string> first_of_folder;
    std::vector<std::string> left;
    for (const std::string& argument : arguments) {
        if (arguments.size() == 1 || !is_file(argument) || !is_trace_part(argument)) {
            left.push_back(argument);
            continue;
        }
        const auto [first, is_new] = first_of_folder.try_emplace(fs::path(argument).parent_path(), argument);
        if (is_new) {
            left.push_back(argument);
        }
        if (std::vector<std::string>& parts = inputs.trace_parts[first->second];
            std::ranges::count(parts, argument) == 0) {
            parts.push_back(argument);
        }
    }
    return left;
}

std::string name_of_merged(const std::vector<std::string>& paths) {
    const fs::path folder = fs::path(paths.at(0)).parent_path();
    const bool one_folder =
        std::ranges::all_of(paths, [&](const std::string& path) { return fs::path(path).parent_path() == folder; });
    if (paths.size() == 1) {
        return paths[0];
    }
    return one_folder && !folder.empty() ? folder.string() : fmt::format("{} and {} more", paths[0], paths.size() - 1);
}

using FilesByRun = std::map<std::string, std::vector<std::string>>;

/// Those of the files that an input stands for whose names tell their run.
FilesByRun files_by_run(const InputList& inputs, const std::string& path) {
    const auto named = inputs.trace_parts.find(path);
    std::vector<std::string> files = named != inputs.trace_parts.end() ? named->second : files_in(path);
    std::ranges::sort(files);
    FilesByRun runs;
    for (const std::string& file : files) {
        if (const InputFormat* format = format_by_name(file, job_contents);
            format != nullptr && format->run_of != nullptr) {
            runs[std::string(format->run_of(file))].push_back(file);
        }
    }
    return runs;
}

} // namespace

Source InputList::open(std::size_t index) const {
    const auto parts = trace_parts.find(paths[index]);
    return parts == trace_parts.end() ? Source::open(paths[index])
                                      : Source::open_parts(parts->second, name_of_merged(parts->second));
}

InputList expand_inputs(const std::vector<std::string>& arguments) {
    const SearchScope searching;
    InputList inputs;
    const std::vector<std::string> gathered = gather_trace_parts(arguments, inputs);
    inputs.is_plural = gathered.size() > 1;
    for (const std::string& argument : gathered) {
        if (argument == "-" || !is_folder(argument)) {
            inputs.paths.push_back(argument);
            continue;
        }
        FolderContent content;
        const std::size_t known_errors = inputs.errors.size();
        search_folder(argument, content, inputs.errors);
        std::vector<std::string>& found = content.logs.empty() ? content.texts : content.logs;
        const bool is_one_trace = found.size() == 1 && found[0] == argument;
        inputs.is_plural = inputs.is_plural || !is_one_trace;
        if (found.empty() && inputs.errors.size() == known_errors) {
            inputs.errors.emplace_back(ErrorKind::not_found, argument, "the folder holds no Darshan logs and no traces",
                                       "check the path; iosage --last searches the site's log folder");
        }
        std::ranges::sort(found);
        std::move(found.begin(), found.end(), std::back_inserter(inputs.paths));
    }
    return inputs;
}

InputList separate_runs(const std::vector<std::string>& arguments) {
    InputList inputs = expand_inputs(arguments);
    for (const std::string& path : std::exchange(inputs.paths, {})) {
        const FilesByRun runs = files_by_run(inputs, path);
        if (runs.size() < 2) {
            inputs.paths.push_back(path);
            continue;
        }
        inputs.is_plural = true;
        for (const auto& [name, files] : runs) {
            inputs.paths.push_back(files[0]);
            inputs.trace_parts[files[0]] = files;
            inputs.run_names[files[0]] = name;
        }
    }
    drop_repeated_files(inputs.paths);
    return inputs;
}

Error current_input_error(const std::string& path) {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorKind::limit, path, "there is not enough memory to read it",
                "use a machine or a limit with more memory"};
    }
}

MergedInputs read_merged(const InputList& inputs, ModuleSet wanted, unsigned threads) {
    InputList distinct = inputs;
    std::vector<std::string>& paths = distinct.paths;
    // A log that is named twice is still one process.
    drop_repeated_files(paths);
    MergedInputs merged;
    std::vector<Profile> parts;
    run_in_order(paths.size(), threads, [&](std::size_t index) -> Completion {
        try {
            const auto part = std::make_shared<Profile>(distinct.open(index).read_profile(wanted, threads));
            return [&parts, part] { parts.push_back(std::move(*part)); };
        } catch (...) {
            return [&merged, error = current_input_error(paths[index])] { merged.errors.push_back(error); };
        }
    });
    if (!parts.empty()) {
        Profile& profile = merged.profile.emplace(merge_profiles(std::move(parts), name_of_merged(paths)));
        if (!merged.errors.empty()) {
            profile.ranks_are_comparable = false;
            profile.warnings.push_back(fmt::format("{} could not be read, so the job is incomplete",
                                                   format_count(merged.errors.size(), "log")));
        }
    }
    return merged;
}

} // namespace iosage::formats
