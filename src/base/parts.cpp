#include "base/parts.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/child_process.h"
#include "base/folders.h"

namespace iosage::inline base {
namespace {

namespace fs = std::filesystem;

std::string how_to_build(InstalledPart part) {
    if (part == InstalledPart::workload) {
        return "in IOSage's source folder, load your site's MPI or run scripts/setup sweep; then: make build";
    }
    return fmt::format("in IOSage's source folder, run: {}make build",
                       part == InstalledPart::parquet ? "scripts/setup parquet && " : "");
}

std::string how_to_compile_workload(const fs::path& prefix) {
    if (!path_exists(prefix / "share/iosage/workloads")) {
        return "load your site's MPI, and build and install IOSage again";
    }
    return fmt::format("load your site's MPI, and in {} run:\n"
                       "  mpicxx -std=c++20 -O2 share/iosage/workloads/*.cpp -o libexec/iosage/iosage-workload",
                       prefix.native());
}

} // namespace

std::string how_to_get(InstalledPart part) {
    const fs::path prefix = fs::path(component_path("part")).parent_path().parent_path().parent_path();
    if (path_exists(prefix / "CMakeCache.txt")) {
        return how_to_build(part);
    }
    if (part == InstalledPart::parquet) {
        return "use IOSage's tarball, which includes Arrow, or install from source after scripts/setup parquet";
    }
    return part == InstalledPart::workload ? how_to_compile_workload(prefix)
                                           : "install IOSage again, and keep its libexec/ beside bin/";
}

} // namespace iosage::inline base
