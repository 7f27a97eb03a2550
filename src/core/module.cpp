#include "core/module.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::inline core {
namespace {

#define IOSAGE_NAME(name) std::string_view(#name),
constexpr std::array posix_counters{IOSAGE_POSIX_COUNTERS(IOSAGE_NAME)};
constexpr std::array mpiio_counters{IOSAGE_MPIIO_COUNTERS(IOSAGE_NAME)};
constexpr std::array h5f_counters{IOSAGE_H5F_COUNTERS(IOSAGE_NAME)};
constexpr std::array h5d_counters{IOSAGE_H5D_COUNTERS(IOSAGE_NAME)};
constexpr std::array pnetcdf_file_counters{IOSAGE_PNETCDF_FILE_COUNTERS(IOSAGE_NAME)};
constexpr std::array pnetcdf_var_counters{IOSAGE_PNETCDF_VAR_COUNTERS(IOSAGE_NAME)};
constexpr std::array stdio_counters{IOSAGE_STDIO_COUNTERS(IOSAGE_NAME)};
constexpr std::array dfs_counters{IOSAGE_DFS_COUNTERS(IOSAGE_NAME)};
constexpr std::array daos_counters{IOSAGE_DAOS_COUNTERS(IOSAGE_NAME)};

constexpr std::array<ModuleInfo, all_modules.size()> modules{{
    {"POSIX", "POSIX_", posix_counters},
    {"MPI-IO", "MPIIO_", mpiio_counters},
    {"H5F", "H5F_", h5f_counters},
    {"H5D", "H5D_", h5d_counters},
    {"PNETCDF_FILE", "PNETCDF_FILE_", pnetcdf_file_counters},
    {"PNETCDF_VAR", "PNETCDF_VAR_", pnetcdf_var_counters},
    {"LUSTRE", "LUSTRE_", {}},
    {"STDIO", "STDIO_", stdio_counters},
    {"DXT_POSIX", "DXT_POSIX_", {}},
    {"DXT_MPIIO", "DXT_MPIIO_", {}},
    {"HEATMAP", "HEATMAP_", {}},
    {"DFS", "DFS_", dfs_counters, uuid_pair_words},
    {"DAOS", "DAOS_", daos_counters, uuid_pair_words + object_id_words},
}};

} // namespace

std::optional<std::size_t> ModuleInfo::word_of(std::string_view counter) const {
    const auto found = std::ranges::find(counters, counter);
    if (found == counters.end()) {
        return std::nullopt;
    }
    return first_counter_word + static_cast<std::size_t>(found - counters.begin());
}

const ModuleInfo& info(Module module) {
    return modules[static_cast<std::size_t>(module)];
}

std::optional<Module> module_named(std::string_view name) {
    const std::string wanted = lower_case(name);
    for (const Module module : all_modules) {
        if (wanted == lower_case(info(module).name) || wanted + "_" == lower_case(info(module).prefix)) {
            return module;
        }
    }
    return std::nullopt;
}

CounterType type_of(std::string_view counter) {
    if (counter.starts_with("F_")) {
        return CounterType::real;
    }
    return counter == "RENAMED_FROM" || counter == "FILE_REC_ID" ? CounterType::record_id : CounterType::integer;
}

} // namespace iosage::inline core
