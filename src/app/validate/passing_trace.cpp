#include "app/validate/passing_trace.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "detect/families.h"
#include "formats/source.h"
#include "record/traced_run.h"

namespace iosage {

PassingTrace trace_in_passing(ProgramStart start, const std::function<Ending(ProgramStart)>& run) {
    const ScratchFolder folder;
    const record::RunResult result = record::run_traced({std::move(start), folder.path(), false, run});
    if (result.obstacle || result.files.empty()) {
        return {std::nullopt, result.obstacle ? result.obstacle->what() : "iosage itself was started as a rank"};
    }
    try {
        return {Source::open_parts(result.files, "the traced run").read_profile(diagnosed_modules), ""};
    } catch (const Error& error) {
        return {std::nullopt, error.cause()};
    }
}

std::string written_outside(const Profile& profile, const std::string& folder) {
    constexpr std::size_t most_names = 5;
    const Activity activity = join_files(profile);
    std::vector<std::string> names;
    for (Family& family : group_families(activity)) {
        std::erase_if(family.files, [&](std::uint32_t index) {
            const FileUse& file = activity.files[index];
            std::error_code gone;
            // The real path, as a link in the folder may lead out of it.
            return file.amounts[Amount::bytes_written] == 0 || !file.name.starts_with('/') ||
                   is_system_file(file.name) || lies_in(std::filesystem::canonical(file.name, gone).native(), folder) ||
                   gone;
        });
        if (!family.files.empty()) {
            names.push_back(std::filesystem::weakly_canonical(display_name(activity, family.files)));
        }
    }
    if (names.size() > most_names) {
        names.resize(most_names);
        names.emplace_back("and others");
    }
    return join(names, ", ");
}

void move_files(Profile& profile, const std::string& from, const std::string& to) {
    NameTable moved;
    profile.names.for_each([&](RecordId id, std::string_view name) { moved.add(id, move_paths(name, from, to)); });
    profile.names = std::move(moved);
    profile.job.command = move_paths(profile.job.command, from, to);
}

} // namespace iosage
