#pragma once

#include <cstdint>
#include <string_view>

namespace iosage::guard {

/// How a program has work done by processes that are not its children, and so inherit no guard.
enum class Launcher : std::uint8_t {
    none,
    srun,
    sbatch,
    sbcast,
    remote_shell,
    mpi,   ///< It uses fork, ssh or srun, unless another scheduler starts its ranks.
    other, ///< The guard cannot follow it.
};

Launcher launcher_named(std::string_view program);

/// What keeps the library from seeing a program's calls, to follow "it is"; null if nothing does.
const char* obstacle_in(const char* path);

/// Whether only the kernel's filter can guard a program with this obstacle, and does so without hindering it.
bool suits_filter(std::string_view obstacle);

} // namespace iosage::guard
