#include "app/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/source.h"
#include "model/merge.h"

namespace iosage {
namespace {

namespace fs = std::filesystem;

struct FolderContent {
    std::vector<std::string> logs;
    std::vector<std::string> texts;
};

void recognise(std::string path, FolderContent& content) {
    try {
        const bool is_log = Source::open(path).darshan_log() != nullptr;
        (is_log ? content.logs : content.texts).push_back(std::move(path));
    } catch (const Error&) {
        // A folder may hold anything beside its logs.
        return;
    }
}

/// Links to folders are not followed, since they can form a loop.
void list_folder(const fs::path& folder, FolderContent& content, std::vector<Error>& errors) {
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
        std::error_code ignored;
        const std::string& path = entry->path().native();
        if (base_name(path).starts_with('.')) {
            continue;
        }
        if (entry->is_directory(ignored)) {
            if (!entry->is_symlink(ignored)) {
                list_folder(entry->path(), content, errors);
            }
        } else if (has_log_name(path) && !entry->is_other(ignored)) {
            content.logs.push_back(path);
        } else if (entry->is_regular_file(ignored)) {
            recognise(path, content);
        }
    }
    if (failure) {
        errors.push_back(system_error(folder.native(), "list the folder", failure.value()));
    }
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

bool has_log_name(std::string_view path) {
    return path.ends_with(".darshan") || path.ends_with(".darshan.gz") || path.ends_with(".darshan.bz2") ||
           path.ends_with(".darshan_partial");
}

InputList expand_inputs(const std::vector<std::string>& arguments) {
    InputList inputs;
    inputs.is_plural = arguments.size() > 1;
    for (const std::string& argument : arguments) {
        std::error_code ignored;
        if (argument == "-" || !fs::is_directory(argument, ignored)) {
            inputs.paths.push_back(argument);
            continue;
        }
        inputs.is_plural = true;
        FolderContent content;
        const std::size_t known_errors = inputs.errors.size();
        list_folder(argument, content, inputs.errors);
        std::vector<std::string>& found = content.logs.empty() ? content.texts : content.logs;
        if (found.empty() && inputs.errors.size() == known_errors) {
            inputs.errors.emplace_back(ErrorKind::not_found, argument, "the folder holds no Darshan logs",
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

MergedInputs read_merged(std::vector<std::string> paths, ModuleSet wanted, unsigned threads) {
    // A log that is named twice is still one process.
    std::set<fs::path> seen;
    std::erase_if(paths, [&](const std::string& path) {
        std::error_code failure;
        const fs::path real = fs::canonical(path, failure);
        return !failure && !seen.insert(real).second;
    });
    MergedInputs merged;
    std::vector<Profile> parts;
    run_in_order(paths.size(), threads, [&](std::size_t index) -> Completion {
        try {
            const auto part = std::make_shared<Profile>(Source::open(paths[index]).read_profile(wanted));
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
                                                   format_count(static_cast<double>(merged.errors.size()), "log")));
        }
    }
    return merged;
}

} // namespace iosage
