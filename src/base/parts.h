#pragma once

#include <string>

namespace iosage::inline base {

/// What lives in libexec/iosage, and may be missing there.
enum class InstalledPart { tracer, server, workload, parquet };

/// The help for a missing part, which differs between a build folder and an installed program.
std::string how_to_get(InstalledPart part);

/// How the loader ends a program that lacks one of its libraries.
constexpr int status_without_libraries = 127;

} // namespace iosage::inline base
