#include "base/parts.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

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

namespace fs = std::filesystem;

fs::path own_binary() {
    static const char anchor = 0;
    Dl_info info{};
    link_map* object = nullptr;
    // The loader has no name for the program itself.
    const bool is_library =
        ::dladdr1(&anchor, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 && object->l_name[0] != '\0';
    std::error_code ignored;
    return is_library ? fs::absolute(object->l_name, ignored) : fs::read_symlink("/proc/self/exe", ignored);
}

fs::path components_folder(const fs::path& binary) {
    // PREFIX/bin/iosage, or PREFIX/iosage/MODULE after "pip install --target".
    const fs::path above = binary.parent_path().parent_path();
    // PREFIX/lib/python3.N/site-packages/iosage/MODULE.
    const bool is_in_environment = (above.filename() == "site-packages" || above.filename() == "dist-packages") &&
                                   !path_exists(above / "libexec/iosage");
    return (is_in_environment ? above.parent_path().parent_path().parent_path() : above) / "libexec/iosage";
}

} // namespace iosage::inline base
