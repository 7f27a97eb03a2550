#pragma once

#include <filesystem>
#include <string>

namespace iosage::inline base {

/// What lives in libexec/iosage, and may be missing there.
enum class InstalledPart { tracer, server, workload, parquet };

/// The help for a missing part, which differs between a build folder and an installed program.
std::string how_to_get(InstalledPart part);

/// How the loader ends a program that lacks one of its libraries.
constexpr int status_without_libraries = 127;

/// The file that this code was loaded from: the program, or the Python module.
std::filesystem::path own_binary();

/// The libexec/iosage that was installed with this program or Python module.
std::filesystem::path components_folder(const std::filesystem::path& binary);

} // namespace iosage::inline base
