#include "tune/output_content.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "base/folders.h"
#include "base/text.h"
#include "tune/process/timed_run.h"

namespace iosage::tune {

bool has_layouts(std::string_view path, std::string_view head) {
    constexpr auto signatures = std::to_array<std::string_view>(
        {"\x89HDF\r\n", "SQLite format 3", "\x1F\x8B", "BZh", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "PK\3\4"});
    return path.ends_with(".json") ||
           std::ranges::any_of(signatures, [&](auto sign) { return head.starts_with(sign); });
}

std::string zarr_store_of(const std::string& path, std::map<std::string, std::string>& stores) {
    const std::string folder = std::filesystem::path(path).parent_path();
    if (const auto known = stores.find(folder); known != stores.end() || folder == path) {
        return folder == path ? "" : known->second;
    }
    std::string store = zarr_store_of(folder, stores);
    const auto has = [&](const char* name) { return is_file(folder + name); };
    if (store.empty() && std::ranges::any_of(std::array{"/zarr.json", "/.zarray", "/.zgroup"}, has)) {
        store = folder;
    }
    return stores[folder] = store;
}

std::map<std::string, DataDigest> digest_data(const std::vector<std::string>& paths,
                                              std::vector<std::string>& warnings) {
    // Only the end of what a program prints is kept.
    constexpr std::size_t batch = 100;
    const std::string program = paths.empty() ? "" : component_path("iosage-content");
    std::map<std::string, DataDigest> digests;
    std::string failure = paths.empty() || is_file(program) ? "" : "IOSage was built without HDF5, zstd, blosc or xz";
    for (std::size_t first = 0; first < paths.size() && is_file(program); first += batch) {
        const auto some = std::span(paths).subspan(first, std::min(batch, paths.size() - first));
        std::vector<std::string> words{program};
        words.insert(words.end(), some.begin(), some.end());
        const process::TimedRun run = process::run_timed({words}, process::Purpose::helper, std::nullopt);
        const std::vector<std::string_view> lines = split(run.output, '\n');
        for (std::size_t index = 0; index < some.size(); ++index) {
            const std::string_view line =
                run.is_success() && index < lines.size() ? lines[index] : "- iosage-content failed";
            const std::vector<std::string_view> cells = split_words(line);
            if (cells.size() != 3 || cells[0] == "-") {
                failure = fmt::format("of {}, {}", base_name(some[index]),
                                      line.substr(std::min<std::size_t>(2, line.size())));
                continue;
            }
            DataDigest& digest = digests[some[index]] = {parse_integer(cells[1]).value_or(0)};
            std::from_chars(cells[2].begin(), cells[2].end(), digest.checksum, 16);
        }
    }
    if (!failure.empty()) {
        warnings.push_back("some outputs are compared by their bytes, not by their content: " + failure);
    }
    return digests;
}

} // namespace iosage::tune
