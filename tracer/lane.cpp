#include "lane.h"

#include <sys/stat.h>

#include <algorithm>

#include "kernel.h"

namespace iosage::tracer {

int Lane::save() {
    std::uint64_t from = saved.load(std::memory_order_acquire);
    const std::uint64_t to = filled.load(std::memory_order_acquire);
    // Beyond a ring's length, the owner has saved and gone on since `from` was read.
    if (to <= from || to - from > ring_bytes) {
        return 0;
    }
    const std::uint64_t first = from % ring_bytes;
    const std::uint64_t unwrapped = std::min(to - from, ring_bytes - first);
    const int failure = append_frame(trace.c_str(), {.process = process, .lane = id, .position = from},
                                     {ring + first, unwrapped}, {ring, to - from - unwrapped});
    while (failure == 0 && from < to && !saved.compare_exchange_weak(from, to)) {
    }
    return failure;
}

LanePath lane_folder_prefix() {
    // Containers may share /dev/shm, and yet number their processes apart.
    struct stat numbering{};
    kernel(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &numbering, 0);
    LanePath path;
    path << "/dev/shm/iosage-" << kernel(SYS_geteuid) << "-" << static_cast<std::int64_t>(numbering.st_ino) << "-";
    return path;
}

LanePath lane_folder(const TracePath& trace) {
    return lane_folder_prefix() << static_cast<std::int64_t>(hash_of(trace.view()) >> 1U);
}

bool is_own_folder(long fd) {
    struct stat status{};
    return kernel(SYS_fstat, fd, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == kernel(SYS_geteuid);
}

} // namespace iosage::tracer
