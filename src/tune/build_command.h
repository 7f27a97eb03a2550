#pragma once

#include "advise/job_setup.h"

namespace iosage::tune {

bool is_compiled_source(std::string_view path);

/// For sh, in the job's folder.
struct BuildCommand {
    std::string text;
    /// For people.
    std::string description;
    /// CMake's cache, whose paths must lead into the copy; empty for other builds.
    std::string cache{};
};

/// How the project itself builds that source: with a configured CMake folder, with a makefile in the source's folder or
/// above it, or with the compiler's commands in one of its scripts.
std::optional<BuildCommand> find_build_command(const advise::JobFolder& folder, const std::string& source);

} // namespace iosage::tune
