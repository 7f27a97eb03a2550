#include <concepts>

#include "trace/preload/calls/wrap.h"

namespace iosage::trace {
namespace {

template <class Signature, class... Arguments>
int on_two_paths(Wrapped<Signature>& call, Place from, Place to, Arguments... arguments) {
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    const int result = call.timed(arguments...);
    Recorder::lend([&](Recorder& recorder) {
        auto& [source, target] = recorder.names;
        // Of two paths, the kernel may have refused one before it looked at the other.
        const int doubt = result == 0 ? 0 : EFAULT;
        if (resolve(from, doubt, source) && resolve(to, doubt, target) && target.is_on_storage()) {
            call.file = &source;
            call.target = &target;
            recorder.record(call);
        }
    });
    return result;
}

template <class Signature> Wrapped<Signature>& sized(Wrapped<Signature>& call, std::integral auto size) {
    call.requested = static_cast<std::int64_t>(size);
    return call;
}

/// The posix_ functions return their error.
template <class Signature, class... Arguments> int on_advice(Wrapped<Signature>& call, int fd, Arguments... arguments) {
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(fd, arguments...);
    }
    call.error = call.timed(fd, arguments...);
    call.record_on(*file, fd);
    return call.error;
}

using Path = const char*;

} // namespace

// clang-format off
// These came with glibc 2.33, and a library that is built for it runs on no older one. Unlike a hook, an export also
// sees the constructors that run before ours.
#if __GLIBC_PREREQ(2, 33)
#define IOSAGE_WRAP_STAT IOSAGE_WRAP
#define IOSAGE_WRAP_STAT_64 IOSAGE_WRAP_64
#else
#define IOSAGE_WRAP_STAT IOSAGE_HOOK
#define IOSAGE_WRAP_STAT_64 IOSAGE_HOOK_64
#endif
IOSAGE_WRAP_STAT_64(posix, int, stat, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_STAT_64(posix, int, lstat, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_STAT_64(posix, int, fstat, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP_STAT_64(posix, int, fstatat, (int at, Path path, void* out, int flags), on_path(call, {at, path}, at, path, out, flags))
IOSAGE_WRAP_STAT(posix, int, mknod, (Path path, mode_t mode, dev_t device), on_path(call, here(path), path, mode, device))
IOSAGE_WRAP_STAT(posix, int, mknodat, (int at, Path path, mode_t mode, dev_t device), on_path(call, {at, path}, at, path, mode, device))
IOSAGE_HOOK(posix, int, statx, (int at, Path path, int flags, unsigned mask, void* out), on_path(call, {at, path}, at, path, flags, mask, out))
// What programs built for glibc before 2.33 call.
IOSAGE_HOOK_64(posix, int, __xstat, (int layout, Path path, void* out), on_path(call, here(path), layout, path, out))
IOSAGE_HOOK_64(posix, int, __lxstat, (int layout, Path path, void* out), on_path(call, here(path), layout, path, out))
IOSAGE_HOOK_64(posix, int, __fxstat, (int layout, int fd, void* out), on_path(call, {fd, ""}, layout, fd, out))
IOSAGE_HOOK_64(posix, int, __fxstatat, (int layout, int at, Path path, void* out, int flags), on_path(call, {at, path}, layout, at, path, out, flags))
IOSAGE_HOOK(posix, int, __xmknod, (int layout, Path path, mode_t mode, dev_t* device), on_path(call, here(path), layout, path, mode, device))
IOSAGE_HOOK(posix, int, __xmknodat, (int layout, int at, Path path, mode_t mode, dev_t* device), on_path(call, {at, path}, layout, at, path, mode, device))

IOSAGE_WRAP(posix, int, access, (Path path, int mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, faccessat, (int at, Path path, int mode, int flags), on_path(call, {at, path}, at, path, mode, flags))
IOSAGE_WRAP(posix, int, euidaccess, (Path path, int mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, eaccess, (Path path, int mode), on_path(call, here(path), path, mode))
IOSAGE_HOOK(posix, char*, realpath, (Path path, char* out), on_path(call, here(path), path, out))
IOSAGE_WRAP(posix, char*, __realpath_chk, (Path path, char* out, size_t room), on_path(call, here(path), path, out, room))
IOSAGE_WRAP(posix, char*, canonicalize_file_name, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP_64(posix, int, statfs, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, statvfs, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, fstatfs, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP_64(posix, int, fstatvfs, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP(posix, ssize_t, readlink, (Path path, char* out, size_t room), on_path(call, here(path), path, out, room))
IOSAGE_WRAP(posix, ssize_t, readlinkat, (int at, Path path, char* out, size_t room), on_path(call, {at, path}, at, path, out, room))
IOSAGE_WRAP(posix, ssize_t, __readlink_chk, (Path path, char* out, size_t size, size_t room), on_path(call, here(path), path, out, size, room))
IOSAGE_WRAP(posix, ssize_t, __readlinkat_chk, (int at, Path path, char* out, size_t size, size_t room), on_path(call, {at, path}, at, path, out, size, room))

IOSAGE_WRAP(posix, int, unlink, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, unlinkat, (int at, Path path, int flags), on_path(call, {at, path}, at, path, flags))
IOSAGE_WRAP(posix, int, remove, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, rename, (Path from, Path to), on_two_paths(call, here(from), here(to), from, to))
IOSAGE_WRAP(posix, int, renameat, (int at, Path from, int in, Path to), on_two_paths(call, {at, from}, {in, to}, at, from, in, to))
IOSAGE_HOOK(posix, int, renameat2, (int at, Path from, int in, Path to, unsigned flags), on_two_paths(call, {at, from}, {in, to}, at, from, in, to, flags))
IOSAGE_WRAP(posix, int, link, (Path from, Path to), on_two_paths(call, here(from), here(to), from, to))
IOSAGE_WRAP(posix, int, linkat, (int at, Path from, int in, Path to, int flags), on_two_paths(call, {at, from}, {in, to}, at, from, in, to, flags))
IOSAGE_WRAP(posix, int, symlink, (Path text, Path path), on_path(call, here(path), text, path))
IOSAGE_WRAP(posix, int, symlinkat, (Path text, int at, Path path), on_path(call, {at, path}, text, at, path))
IOSAGE_WRAP(posix, int, mkfifo, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, mkfifoat, (int at, Path path, mode_t mode), on_path(call, {at, path}, at, path, mode))

IOSAGE_WRAP(posix, int, mkdir, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, mkdirat, (int at, Path path, mode_t mode), on_path(call, {at, path}, at, path, mode))
IOSAGE_WRAP(posix, char*, mkdtemp, (char* path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, rmdir, (Path path), on_path(call, here(path), path))

IOSAGE_WRAP_64(posix, int, truncate, (Path path, off_t size), on_path(sized(call, size), here(path), path, size))
IOSAGE_WRAP_64(posix, int, ftruncate, (int fd, off_t size), on_descriptor(sized(call, size), fd, size))
IOSAGE_WRAP_64(posix, int, fallocate, (int fd, int mode, off_t at, off_t size), on_descriptor(sized(call, size), fd, mode, at, size))
IOSAGE_WRAP_64(posix, int, posix_fallocate, (int fd, off_t at, off_t size), on_advice(sized(call, size), fd, at, size))
IOSAGE_WRAP_64(posix, int, posix_fadvise, (int fd, off_t at, off_t size, int advice), on_advice(sized(call, size), fd, at, size, advice))
IOSAGE_WRAP(posix, ssize_t, readahead, (int fd, off_t at, size_t size), on_descriptor(sized(call, size), fd, at, size))
IOSAGE_WRAP_64(posix, int, lockf, (int fd, int command, off_t size), on_descriptor(call, fd, command, size))
IOSAGE_WRAP(posix, int, flock, (int fd, int operation), on_descriptor(call, fd, operation))

IOSAGE_WRAP(posix, int, chmod, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, fchmod, (int fd, mode_t mode), on_descriptor(call, fd, mode))
IOSAGE_WRAP(posix, int, fchmodat, (int at, Path path, mode_t mode, int flags), on_path(call, {at, path}, at, path, mode, flags))
IOSAGE_WRAP(posix, int, chown, (Path path, uid_t user, gid_t group), on_path(call, here(path), path, user, group))
IOSAGE_WRAP(posix, int, fchown, (int fd, uid_t user, gid_t group), on_descriptor(call, fd, user, group))
IOSAGE_WRAP(posix, int, fchownat, (int at, Path path, uid_t user, gid_t group, int flags), on_path(call, {at, path}, at, path, user, group, flags))
IOSAGE_WRAP(posix, int, lchmod, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, lchown, (Path path, uid_t user, gid_t group), on_path(call, here(path), path, user, group))
IOSAGE_WRAP(posix, int, utime, (Path path, const void* times), on_path(call, here(path), path, times))
IOSAGE_WRAP(posix, int, utimes, (Path path, const void* times), on_path(call, here(path), path, times))
IOSAGE_WRAP(posix, int, lutimes, (Path path, const void* times), on_path(call, here(path), path, times))
IOSAGE_WRAP(posix, int, futimes, (int fd, const void* times), on_descriptor(call, fd, times))
IOSAGE_WRAP(posix, int, futimesat, (int at, Path path, const void* times), on_path(call, {at, path}, at, path, times))
IOSAGE_WRAP(posix, int, futimens, (int fd, const void* times), on_descriptor(call, fd, times))
IOSAGE_WRAP(posix, int, utimensat, (int at, Path path, const void* times, int flags), on_path(call, {at, path}, at, path, times, flags))

IOSAGE_WRAP(posix, ssize_t, getxattr, (Path path, Path key, void* out, size_t size), on_path(sized(call, size), here(path), path, key, out, size))
IOSAGE_WRAP(posix, ssize_t, lgetxattr, (Path path, Path key, void* out, size_t size), on_path(sized(call, size), here(path), path, key, out, size))
IOSAGE_WRAP(posix, ssize_t, fgetxattr, (int fd, Path key, void* out, size_t size), on_descriptor(sized(call, size), fd, key, out, size))
IOSAGE_WRAP(posix, int, setxattr, (Path path, Path key, void* value, size_t size, int flags), on_path(sized(call, size), here(path), path, key, value, size, flags))
IOSAGE_WRAP(posix, int, lsetxattr, (Path path, Path key, void* value, size_t size, int flags), on_path(sized(call, size), here(path), path, key, value, size, flags))
IOSAGE_WRAP(posix, int, fsetxattr, (int fd, Path key, void* value, size_t size, int flags), on_descriptor(sized(call, size), fd, key, value, size, flags))
IOSAGE_WRAP(posix, ssize_t, listxattr, (Path path, char* out, size_t size), on_path(sized(call, size), here(path), path, out, size))
IOSAGE_WRAP(posix, ssize_t, llistxattr, (Path path, char* out, size_t size), on_path(sized(call, size), here(path), path, out, size))
IOSAGE_WRAP(posix, ssize_t, flistxattr, (int fd, char* out, size_t size), on_descriptor(sized(call, size), fd, out, size))
IOSAGE_WRAP(posix, int, removexattr, (Path path, Path key), on_path(call, here(path), path, key))
IOSAGE_WRAP(posix, int, lremovexattr, (Path path, Path key), on_path(call, here(path), path, key))
IOSAGE_WRAP(posix, int, fremovexattr, (int fd, Path key), on_descriptor(call, fd, key))
// clang-format on

} // namespace iosage::trace
