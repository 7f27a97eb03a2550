#include "formats/recorder/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace iosage::recorder {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool is_file(const std::string& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

std::string path_in(const std::string& folder, std::string_view name) {
    return (fs::path(folder) / name).string();
}

std::vector<std::string> files_in(const std::string& folder, std::initializer_list<std::string_view> endings,
                                  std::size_t entries) {
    std::vector<std::string> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator() && entries > 0;
         entry.increment(error), --entries) {
        const std::string& path = entry->path().native();
        std::error_code ignored;
        if (std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); }) &&
            !base_name(path).starts_with('.') && entry->is_regular_file(ignored)) {
            paths.push_back(path);
        }
    }
    if (error) {
        throw system_error(folder, "list", error.value());
    }
    std::ranges::sort(paths);
    return paths;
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
