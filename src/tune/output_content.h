#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace iosage::tune {

/// What a file or a zarr store holds, whatever its chunks, compression and indexes.
struct DataDigest {
    std::int64_t size = 0;
    std::uint64_t checksum = 0;

    bool operator==(const DataDigest&) const = default;
};

/// Whether a file with this name and start is in a format that has more than one layout.
bool has_layouts(std::string_view path, std::string_view head);

/// The top folder of the zarr store that holds a file; empty if none does. `stores` remembers the folders seen.
std::string zarr_store_of(const std::string& path, std::map<std::string, std::string>& stores);

/// By iosage-content. A path that cannot be read so is left out, with a warning.
std::map<std::string, DataDigest> digest_data(const std::vector<std::string>& paths,
                                              std::vector<std::string>& warnings);

} // namespace iosage::tune
