#include "tune/variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/input_file.h"
#include "detect/file_use.h"
#include "tune/job_changes.h"

namespace iosage::tune {

void VariantMaker::note_files_read(const Profile& profile) {
    for (const detect::FileUse& file : detect::join_files(profile).files) {
        if (is_compiled_source(file.name) && file.amounts[detect::Amount::bytes] > 0) {
            read_.insert(std::filesystem::path(file.name).lexically_relative(copy_.original()));
        }
    }
}

std::vector<std::size_t> VariantMaker::sources_to_build(const advise::JobFolder& one,
                                                        const advise::JobFolder& other) const {
    std::vector<std::size_t> sources;
    for (std::size_t index = 0; index < original_.files.size() && runner_.rules().setup.empty(); ++index) {
        const jobfiles::JobFile& file = original_.files[index];
        if (is_compiled_source(file.path) && !read_.contains(file.path) &&
            (one.files[index].text != file.text || other.files[index].text != file.text)) {
            sources.push_back(index);
        }
    }
    return sources;
}

std::string VariantMaker::obstacle_to(const advise::JobFolder& changed) const {
    for (const std::size_t index : sources_to_build(changed, changed)) {
        if (const std::string& path = original_.files[index].path; !find_build_command(original_, path)) {
            return fmt::format(
                "no makefile, CMake folder or script shows how to build {}; give the command with --setup", path);
        }
    }
    return "";
}

VariantMaker::Result VariantMaker::make(const advise::JobFolder& folder, const advise::JobFolder& other,
                                        std::string description) {
    Result result{{job_.words, std::move(description), overlay_of(original_, folder, copy_)}};
    process::Overlay files = result.variant.files;
    std::optional<BuildCommand> command;
    for (const std::size_t index : sources_to_build(folder, other)) {
        // Written anew, it is newer than what was built from it.
        files.try_emplace(folder.files[index].path, process::FileVersion{folder.files[index].text});
        command = command ? command : find_build_command(original_, folder.files[index].path);
    }
    if (!command) {
        return result;
    }
    if (!command->cache.empty()) {
        files[command->cache] = {read_file(copy_.original() + '/' + command->cache)};
    }
    auto build = std::ranges::find(builds_, files, [](const auto& entry) { return entry.first; });
    if (build == builds_.end()) {
        tell_("building with " + command->description);
        builds_.erase(builds_.begin(), builds_.end() - std::min<std::ptrdiff_t>(std::ssize(builds_), 2));
        build = builds_.emplace(builds_.end(), files, runner_.build(files, command->text));
    }
    result.variant.files.insert(build->second.products.begin(), build->second.products.end());
    result.fault =
        build->second.fault.empty() ? "" : fmt::format("the build ({}) {}", command->description, build->second.fault);
    result.output = build->second.output;
    return result;
}

} // namespace iosage::tune
