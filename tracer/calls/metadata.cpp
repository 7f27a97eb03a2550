#include <dirent.h>

#include <concepts>

#include "calls/wrap.h"

namespace iosage::tracer {
namespace {

template <class Signature, class... Arguments>
int on_two_paths(Wrapped<Signature>& call, Place from, Place to, Arguments... arguments) {
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    const int result = call.timed(arguments...);
    Name source;
    Name target;
    // Of two paths, the kernel may have refused one before it looked at the other.
    const int doubt = result == 0 ? 0 : EFAULT;
    if (resolve(from, doubt, source) && resolve(to, doubt, target) && target.is_on_storage()) {
        call.file = &source;
        call.target = &target;
        record(call);
        call.file = call.target = nullptr;
    }
    return result;
}

template <class Signature> auto on_listing(Wrapped<Signature>& call, DIR* folder) {
    const int fd = ::dirfd(folder);
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(folder);
    }
    const int before = errno;
    const auto entry = call.timed(folder);
    // Null is also the end of the list.
    call.error = errno == before ? 0 : call.error;
    call.record_on(*file, fd);
    return entry;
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
IOSAGE_WRAP_64(posix, int, stat, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, lstat, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, fstat, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP_64(posix, int, fstatat, (int at, Path path, void* out, int flags), on_path(call, {at, path}, at, path, out, flags))
IOSAGE_WRAP(posix, int, statx, (int at, Path path, int flags, unsigned mask, void* out), on_path(call, {at, path}, at, path, flags, mask, out))
// What programs built for glibc before 2.33 call.
IOSAGE_WRAP_64(posix, int, __xstat, (int layout, Path path, void* out), on_path(call, here(path), layout, path, out))
IOSAGE_WRAP_64(posix, int, __lxstat, (int layout, Path path, void* out), on_path(call, here(path), layout, path, out))
IOSAGE_WRAP_64(posix, int, __fxstat, (int layout, int fd, void* out), on_path(call, {fd, ""}, layout, fd, out))
IOSAGE_WRAP_64(posix, int, __fxstatat, (int layout, int at, Path path, void* out, int flags), on_path(call, {at, path}, layout, at, path, out, flags))
IOSAGE_WRAP(posix, int, __xmknod, (int layout, Path path, mode_t mode, dev_t* device), on_path(call, here(path), layout, path, mode, device))
IOSAGE_WRAP(posix, int, __xmknodat, (int layout, int at, Path path, mode_t mode, dev_t* device), on_path(call, {at, path}, layout, at, path, mode, device))

IOSAGE_WRAP(posix, int, access, (Path path, int mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, faccessat, (int at, Path path, int mode, int flags), on_path(call, {at, path}, at, path, mode, flags))
IOSAGE_WRAP_64(posix, int, statfs, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, statvfs, (Path path, void* out), on_path(call, here(path), path, out))
IOSAGE_WRAP_64(posix, int, fstatfs, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP_64(posix, int, fstatvfs, (int fd, void* out), on_descriptor(call, fd, out))
IOSAGE_WRAP(posix, ssize_t, readlink, (Path path, char* out, size_t room), on_path(call, here(path), path, out, room))
IOSAGE_WRAP(posix, ssize_t, readlinkat, (int at, Path path, char* out, size_t room), on_path(call, {at, path}, at, path, out, room))

IOSAGE_WRAP(posix, int, unlink, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, unlinkat, (int at, Path path, int flags), on_path(call, {at, path}, at, path, flags))
IOSAGE_WRAP(posix, int, remove, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, rename, (Path from, Path to), on_two_paths(call, here(from), here(to), from, to))
IOSAGE_WRAP(posix, int, renameat, (int at, Path from, int in, Path to), on_two_paths(call, {at, from}, {in, to}, at, from, in, to))
IOSAGE_WRAP(posix, int, renameat2, (int at, Path from, int in, Path to, unsigned flags), on_two_paths(call, {at, from}, {in, to}, at, from, in, to, flags))
IOSAGE_WRAP(posix, int, link, (Path from, Path to), on_two_paths(call, here(from), here(to), from, to))
IOSAGE_WRAP(posix, int, linkat, (int at, Path from, int in, Path to, int flags), on_two_paths(call, {at, from}, {in, to}, at, from, in, to, flags))
IOSAGE_WRAP(posix, int, symlink, (Path text, Path path), on_path(call, here(path), text, path))
IOSAGE_WRAP(posix, int, symlinkat, (Path text, int at, Path path), on_path(call, {at, path}, text, at, path))
IOSAGE_WRAP(posix, int, mknod, (Path path, mode_t mode, dev_t device), on_path(call, here(path), path, mode, device))
IOSAGE_WRAP(posix, int, mknodat, (int at, Path path, mode_t mode, dev_t device), on_path(call, {at, path}, at, path, mode, device))

IOSAGE_WRAP(posix, int, mkdir, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, mkdirat, (int at, Path path, mode_t mode), on_path(call, {at, path}, at, path, mode))
IOSAGE_WRAP(posix, char*, mkdtemp, (char* path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, int, rmdir, (Path path), on_path(call, here(path), path))
IOSAGE_WRAP(posix, DIR*, fdopendir, (int fd), on_descriptor(call, fd))
IOSAGE_WRAP_64(posix, void*, readdir, (DIR* folder), on_listing(call, folder))
IOSAGE_WRAP_64(posix, int, scandir, (Path path, void* out, void* filter, void* order), on_path(call, here(path), path, out, filter, order))
IOSAGE_WRAP(posix, ssize_t, getdents64, (int fd, void* out, size_t room), on_descriptor(call, fd, out, room))

IOSAGE_WRAP_64(posix, int, truncate, (Path path, off_t size), on_path(sized(call, size), here(path), path, size))
IOSAGE_WRAP_64(posix, int, ftruncate, (int fd, off_t size), on_descriptor(sized(call, size), fd, size))
IOSAGE_WRAP_64(posix, int, fallocate, (int fd, int mode, off_t at, off_t size), on_descriptor(sized(call, size), fd, mode, at, size))
IOSAGE_WRAP_64(posix, int, posix_fallocate, (int fd, off_t at, off_t size), on_advice(sized(call, size), fd, at, size))
IOSAGE_WRAP_64(posix, int, posix_fadvise, (int fd, off_t at, off_t size, int advice), on_advice(sized(call, size), fd, at, size, advice))
IOSAGE_WRAP(posix, int, flock, (int fd, int operation), on_descriptor(call, fd, operation))

IOSAGE_WRAP(posix, int, chmod, (Path path, mode_t mode), on_path(call, here(path), path, mode))
IOSAGE_WRAP(posix, int, fchmod, (int fd, mode_t mode), on_descriptor(call, fd, mode))
IOSAGE_WRAP(posix, int, fchmodat, (int at, Path path, mode_t mode, int flags), on_path(call, {at, path}, at, path, mode, flags))
IOSAGE_WRAP(posix, int, chown, (Path path, uid_t user, gid_t group), on_path(call, here(path), path, user, group))
IOSAGE_WRAP(posix, int, fchown, (int fd, uid_t user, gid_t group), on_descriptor(call, fd, user, group))
IOSAGE_WRAP(posix, int, fchownat, (int at, Path path, uid_t user, gid_t group, int flags), on_path(call, {at, path}, at, path, user, group, flags))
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
// clang-format on

} // namespace iosage::tracer
