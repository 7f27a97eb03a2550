#pragma once

#include <filesystem>

namespace iosage::inline base {

/// The file that this code was loaded from: the program, or the Python module.
std::filesystem::path own_binary();

/// The libexec/iosage that was installed with this program or Python module.
std::filesystem::path components_folder(const std::filesystem::path& binary);

} // namespace iosage::inline base
