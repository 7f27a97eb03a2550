#pragma once

#include <span>
#include <string_view>

namespace iosage::inline base {

struct EmbeddedFile {
    std::string_view path; ///< Relative to the folder that was embedded.
    std::string_view content;
};

/// The files of knowledge/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> embedded_files();

} // namespace iosage::inline base
