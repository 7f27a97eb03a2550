#pragma once

#include <filesystem>

namespace iosage::inline base {

/// Where writing to a path would write, even if that file is still to be made.
inline std::filesystem::path behind_links(std::filesystem::path path) {
    // As many as the kernel follows, since links can form a loop.
    constexpr int most_links = 40;
    std::error_code failure;
    for (int followed = 0; followed < most_links; ++followed) {
        const std::filesystem::path next = std::filesystem::read_symlink(path, failure);
        if (failure) {
            break;
        }
        path = path.parent_path() / next;
    }
    return path;
}

} // namespace iosage::inline base
