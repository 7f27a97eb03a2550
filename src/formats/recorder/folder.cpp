#include "formats/recorder/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "base/limits.h"
#include "base/text.h"

namespace iosage::recorder {

std::string path_in(const std::string& folder, std::string_view name) {
    return (std::filesystem::path(folder) / name).string();
}

std::vector<std::string> files_ending_in(const std::string& folder, std::initializer_list<std::string_view> extensions,
                                         std::size_t entries) {
    std::vector<std::string> paths;
    for (const FolderEntry& entry :
         FolderReader(folder, {.skips_hidden = true, .on_error = throw_error}).next(entries)) {
        if (std::ranges::any_of(extensions,
                                [&](std::string_view extension) { return entry.path.ends_with(extension); }) &&
            entry.is_file()) {
            paths.push_back(entry.path);
        }
    }
    return paths;
}

bool has_file_like(const std::string& folder, std::string_view extension, bool (*test)(const std::string&)) {
    // A trace's folder holds little else, and another folder may hold millions of files.
    constexpr std::size_t entries_tried = 64;
    constexpr std::size_t files_tried = 4;
    std::vector<std::string> files = files_ending_in(folder, {extension}, entries_tried);
    files.resize(std::min(files.size(), files_tried));
    return std::ranges::any_of(files, test);
}

std::optional<std::int64_t> rank_of_file(std::string_view path) {
    const std::string_view name = base_name(path);
    const auto rank = parse_integer(name.substr(0, name.rfind('.')));
    return rank && *rank >= 0 && *rank < limits::processes ? rank : std::nullopt;
}

std::vector<std::int64_t> ranks_to_read(std::vector<std::int64_t> present, TraceInfo& info) {
    constexpr std::size_t most_reported = 1000;
    const auto total = static_cast<std::size_t>(info.job.processes);
    std::erase_if(present, [&](std::int64_t rank) { return rank >= info.job.processes; });
    std::ranges::sort(present);
    present.erase(std::unique(present.begin(), present.end()), present.end());
    if (total - present.size() > most_reported) {
        info.warnings.push_back(
            fmt::format("only {} of the job's {} ranks have their files here", present.size(), total));
        return present;
    }
    std::vector<std::int64_t> all(total);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

} // namespace iosage::recorder
