#include "formats/inputs/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/input_guard.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "core/merge.h"
#include "formats/recorder/trace.h"
#include "formats/syscalls/trace.h"

namespace iosage::formats {
namespace {

namespace fs = std::filesystem;

struct FolderContent {
    std::vector<std::string> logs;
    std::vector<std::string> texts;
};

/// Returns whether the file is a part of a trace.
bool recognise(std::string path, FolderContent& content) {
    if (is_trace_part(path)) {
        return true;
    }
    try {
        const Source source = Source::open(path);
        // A sampler's file by itself is no job.
        if (source.trace() != nullptr && !source.trace()->info().has_durations && source.trace()->part_count() == 0) {
            return false;
        }
        (source.darshan_log() != nullptr || source.trace() != nullptr ? content.logs : content.texts)
            .push_back(std::move(path));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // A folder may hold anything beside its logs.
    }
    return false;
}

/// Links to folders are not followed, since they can form a loop.
void list_folder(const fs::path& folder, FolderContent& content, std::vector<Error>& errors) {
    std::error_code failure;
    std::vector<fs::directory_entry> others;
    const std::size_t known_logs = content.logs.size();
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
        std::error_code ignored;
        const std::string& path = entry->path().native();
        if (base_name(path).starts_with('.')) {
            continue;
        }
        if (has_log_name(path) && !entry->is_directory(ignored) && !entry->is_other(ignored)) {
            content.logs.push_back(path);
        } else {
            others.push_back(*entry);
        }
    }
    if (failure) {
        errors.push_back(system_error(folder.native(), "list the folder", failure.value()));
    }
    if (content.logs.size() == known_logs && (recorder::is_trace(folder) || syscalls::is_run_folder(folder))) {
        content.logs.push_back(folder);
        return;
    }
    bool has_trace = false;
    for (const fs::directory_entry& entry : others) {
        std::error_code ignored;
        if (entry.is_regular_file(ignored)) {
            has_trace = recognise(entry.path(), content) || has_trace;
        } else if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
            list_folder(entry.path(), content, errors);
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
        std::error_code ignored;
        if (arguments.size() == 1 || has_log_name(argument) || !fs::is_regular_file(argument, ignored) ||
            !is_trace_part(argument)) {
            left.push_back(argument);
            continue;
        }
        const auto [first, is_new] = first_of_folder.try_emplace(fs::path(argument).parent_path(), argument);
        if (is_new) {
            left.push_back(argument);
        }
        if (std::vector<std::string>& parts = inputs.trace_parts[first->second];
            std::count(parts.begin(), parts.end(), argument) == 0) {
            parts.push_back(argument);
        }
    }
    return left;
}

std::string name_of_merged(const std::vector<std::string>& paths) {
    const fs::path folder = fs::path(paths.at(0)).parent_path();
    const bool one_folder = std::all_of(
        paths.begin(), paths.end(), [&](const std::string& path) { return fs::path(path).parent_path() == folder; });
    if (paths.size() == 1) {
        return paths[0];
    }
    return one_folder && !folder.empty() ? folder.string() : fmt::format("{} and {} more", paths[0], paths.size() - 1);
}

} // namespace

Source InputList::open(std::size_t index) const {
    const auto parts = trace_parts.find(paths[index]);
    return parts == trace_parts.end() ? Source::open(paths[index])
                                      : Source::open_parts(parts->second, name_of_merged(parts->second));
}

InputList expand_inputs(const std::vector<std::string>& arguments) {
    const Searching searching;
    InputList inputs;
    const std::vector<std::string> gathered = gather_trace_parts(arguments, inputs);
    inputs.is_plural = gathered.size() > 1;
    for (const std::string& argument : gathered) {
        std::error_code ignored;
        if (argument == "-" || !fs::is_directory(argument, ignored)) {
            inputs.paths.push_back(argument);
            continue;
        }
        FolderContent content;
        const std::size_t known_errors = inputs.errors.size();
        list_folder(argument, content, inputs.errors);
        std::vector<std::string>& found = content.logs.empty() ? content.texts : content.logs;
        const bool is_one_trace = found.size() == 1 && fs::is_directory(found[0], ignored) && found[0] == argument;
        inputs.is_plural = inputs.is_plural || !is_one_trace;
        if (found.empty() && inputs.errors.size() == known_errors) {
            inputs.errors.emplace_back(ErrorKind::not_found, argument, "the folder holds no Darshan logs and no traces",
                                       "check the path; iosage --last searches the site's log folder");
        }
        std::sort(found.begin(), found.end());
        std::move(found.begin(), found.end(), std::back_inserter(inputs.paths));
    }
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
