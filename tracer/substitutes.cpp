#include "substitutes.h"

#include <sys/resource.h>
#include <sys/types.h>

#include "kernel.h"

namespace iosage::tracer {
namespace {

long as_libc_result(long result) {
    if (result < 0) {
        errno = static_cast<int>(-result);
        return -1;
    }
    return result;
}

int own_fstatat(int at, const char* path, void* out, int flags) {
    return static_cast<int>(as_libc_result(kernel(SYS_newfstatat, at, path, out, flags)));
}
int own_stat(const char* path, void* out) {
    return own_fstatat(AT_FDCWD, path, out, 0);
}
int own_lstat(const char* path, void* out) {
    return own_fstatat(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}
int own_fstat(int fd, void* out) {
    return static_cast<int>(as_libc_result(kernel(SYS_fstat, fd, out)));
}
int own_mknodat(int at, const char* path, mode_t mode, dev_t device) {
    return static_cast<int>(as_libc_result(kernel(SYS_mknodat, at, path, mode, device)));
}
int own_mknod(const char* path, mode_t mode, dev_t device) {
    return own_mknodat(AT_FDCWD, path, mode, device);
}
ssize_t own_getdents(int fd, void* out, std::size_t room) {
    return as_libc_result(kernel(SYS_getdents64, fd, out, room));
}

void own_closefrom(int first) {
    // Headers as old as those that this is for lack the number, which all architectures share.
    constexpr long close_range = 436;
    first = first < 0 ? 0 : first;
    if (kernel(close_range, first, UINT32_MAX, 0) == 0) {
        return;
    }
    rlimit limit{};
    kernel(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    for (auto fd = static_cast<rlim_t>(first); fd < limit.rlim_cur; ++fd) {
        kernel(SYS_close, fd);
    }
}

} // namespace

void* substitute_for(std::string_view name) {
    name.remove_suffix(name.ends_with("64") ? 2 : 0);
    const struct {
        std::string_view name;
        void* function;
    } substitutes[] = {
        {"stat", reinterpret_cast<void*>(own_stat)},         {"lstat", reinterpret_cast<void*>(own_lstat)},
        {"fstat", reinterpret_cast<void*>(own_fstat)},       {"fstatat", reinterpret_cast<void*>(own_fstatat)},
        {"mknod", reinterpret_cast<void*>(own_mknod)},       {"mknodat", reinterpret_cast<void*>(own_mknodat)},
        {"getdents", reinterpret_cast<void*>(own_getdents)}, {"closefrom", reinterpret_cast<void*>(own_closefrom)},
    };
    for (const auto& substitute : substitutes) {
        if (substitute.name == name) {
            return substitute.function;
        }
    }
    return nullptr;
}

} // namespace iosage::tracer
