// Calls within the C library do not pass through its symbols, so each function that changes a file needs a wrapper.
#include <algorithm>

#include "guard/check/marks.h"
#include "guard/preload/wrap.h"

namespace iosage::guard {
namespace {

using Path = const char*;
constexpr int here = AT_FDCWD;
constexpr int no_follow = AT_SYMLINK_NOFOLLOW;

Call opening(int folder, Path path, int flags, mode_t mode = 0) {
    return Call::of(SYS_openat, folder, path, flags, mode);
}

template <class Signature, class... Arguments>
int open_file(const Wrapped<Signature>& call, const Call& open, Arguments... arguments) {
    if ((open.words[2] & changing_flags) != 0) {
        return call.exactly(open, arguments...);
    }
    watch_open(open, false);
    return call.next(arguments...);
}

int flags_of(const char* mode) {
    const std::string_view letters(mode, std::strcspn(mode, ","));
    const bool updates = letters.find('+') != std::string_view::npos;
    if (!letters.starts_with('w') && !letters.starts_with('a')) {
        return updates ? O_RDWR : O_RDONLY;
    }
    return (updates ? O_RDWR : O_WRONLY) | O_CREAT | (letters[0] == 'w' ? O_TRUNC : O_APPEND) |
           (letters.find('x') == std::string_view::npos ? 0 : O_EXCL);
}

/// It has no wrapper. By its name we would call the tracer's, which would count a second open.
__attribute__((section("iosage_guarded"))) constinit Function function_fdopen{"fdopen", nullptr, {}, {}};

/// fopen's own open would have to wait for the filter's supervisor, which takes longer than making a local file.
template <class Signature> FILE* open_stream(const Wrapped<Signature>& call, Path path, const char* mode) {
    const Call open =
        opening(here, path, flags_of(mode) | (std::strchr(mode, 'e') == nullptr ? 0 : O_CLOEXEC), DEFFILEMODE);
    if (mode[0] != 'w' || mode[std::strspn(mode, "wbex+")] != '\0' || !call.can_make(open)) {
        return call.like(open, path, mode);
    }
    const long fd = make_checked(open, this_process().policy);
    FILE* stream = fd < 0 ? fail<FILE*>(static_cast<int>(-fd))
                          : Wrapped<FILE*(int, const char*)>{function_fdopen}.next(static_cast<int>(fd), mode);
    if (stream == nullptr && fd >= 0) {
        kernel(SYS_close, fd);
    }
    return stream;
}

/// Without a path, it opens the stream's own file again.
Call reopening(Path path, const char* mode, FILE* stream) {
    return opening(path == nullptr ? ::fileno(stream) : here, path, flags_of(mode));
}

/// For the functions that choose a new name themselves, and leave it in `pattern`.
template <class Signature, class... Arguments>
auto make_unique(const Wrapped<Signature>& call, char* pattern, Arguments... arguments) {
    const Process& process = this_process();
    if (process.variable == nullptr || process.is_filtered) {
        return call.next(pattern, arguments...);
    }
    const auto result = call.next(pattern, arguments...);
    if (const int error = errno; result != fail<std::remove_const_t<decltype(result)>>(error)) {
        const Caller caller{process.policy};
        with_real_path(caller, {here, pattern, false}, [&](const RealPath& path) {
            return process.policy.own_folder_of(path.text()).empty() ? set_mark(caller, path, Mark::made) : 0;
        });
    }
    return result;
}

/// Shared memory and semaphores are files in /dev/shm.
template <class Use> auto in_shm(std::string_view prefix, const char* name, const Use& use) {
    return with_joined({"/dev/shm/", prefix, name + std::strspn(name, "/")}, use);
}

/// sem_open tells its failure by a null pointer too.
template <class Signature, class... Arguments>
auto open_in_shm(const Wrapped<Signature>& call, std::string_view prefix, const char* name, int flags,
                 Arguments... rest) {
    const int access = prefix.empty() ? flags : flags | O_RDWR;
    return in_shm(prefix, name,
                  [&](Path path) { return call.like(opening(here, path, access), name, flags, rest...); });
}

template <class Signature>
int remove_in_shm(const Wrapped<Signature>& call, std::string_view prefix, const char* name) {
    return in_shm(prefix, name, [&](Path path) { return call.like(Call::of(SYS_unlinkat, here, path), name); });
}

/// The child opens the file later, out of our sight. Unlike the rest, this function returns its error.
template <class Signature>
int plan_open(const Wrapped<Signature>& call, void* actions, int fd, Path path, int flags, mode_t mode) {
    const Process& process = this_process();
    const bool is_checked_later = process.variable == nullptr || process.is_filtered;
    const int error = is_checked_later ? 0 : check(opening(here, path, flags), {process.policy}, true);
    return error != 0 ? error : call.next(actions, fd, path, flags, mode);
}

} // namespace

// On the 64-bit machines that we support, a variadic function takes its arguments where a plain one does.
// clang-format off
IOSAGE_GUARD_64(int, open, (Path path, int flags, mode_t mode), open_file(call, opening(here, path, flags, mode), path, flags, mode))
IOSAGE_GUARD_64(int, openat, (int at, Path path, int flags, mode_t mode), open_file(call, opening(at, path, flags, mode), at, path, flags, mode))
IOSAGE_GUARD_64(int, __open, (Path path, int flags, mode_t mode), open_file(call, opening(here, path, flags, mode), path, flags, mode))
IOSAGE_GUARD(int, __open_2, (Path path, int flags), open_file(call, opening(here, path, flags), path, flags))
IOSAGE_GUARD(int, __open64_2, (Path path, int flags), open_file(call, opening(here, path, flags), path, flags))
IOSAGE_GUARD(int, __openat_2, (int at, Path path, int flags), open_file(call, opening(at, path, flags), at, path, flags))
IOSAGE_GUARD(int, __openat64_2, (int at, Path path, int flags), open_file(call, opening(at, path, flags), at, path, flags))
IOSAGE_GUARD_64(int, creat, (Path path, mode_t mode), call.exactly(opening(here, path, O_WRONLY | O_CREAT | O_TRUNC, mode), path, mode))
IOSAGE_GUARD_64(FILE*, fopen, (Path path, const char* mode), open_stream(call, path, mode))
IOSAGE_GUARD_64(FILE*, freopen, (Path path, const char* mode, FILE* stream), call.like(reopening(path, mode, stream), path, mode, stream))
IOSAGE_GUARD(FILE*, setmntent, (Path path, const char* mode), call.like(opening(here, path, flags_of(mode)), path, mode))
IOSAGE_GUARD(int, posix_spawn_file_actions_addopen, (void* actions, int fd, Path path, int flags, mode_t mode), plan_open(call, actions, fd, path, flags, mode))
IOSAGE_GUARD_64(int, truncate, (Path path, off_t size), call.exactly(Call::of(SYS_truncate, path, size), path, size))

IOSAGE_GUARD_64(int, mkstemp, (char* pattern), make_unique(call, pattern))
IOSAGE_GUARD_64(int, mkostemp, (char* pattern, int flags), make_unique(call, pattern, flags))
IOSAGE_GUARD_64(int, mkstemps, (char* pattern, int suffix), make_unique(call, pattern, suffix))
IOSAGE_GUARD_64(int, mkostemps, (char* pattern, int suffix, int flags), make_unique(call, pattern, suffix, flags))
IOSAGE_GUARD(char*, mkdtemp, (char* pattern), make_unique(call, pattern))
IOSAGE_GUARD(int, shm_open, (const char* name, int flags, mode_t mode), open_in_shm(call, "", name, flags, mode))
IOSAGE_GUARD(void*, sem_open, (const char* name, int flags, mode_t mode, unsigned value), open_in_shm(call, "sem.", name, flags, mode, value))
IOSAGE_GUARD(int, shm_unlink, (const char* name), remove_in_shm(call, "", name))
IOSAGE_GUARD(int, sem_unlink, (const char* name), remove_in_shm(call, "sem.", name))

IOSAGE_GUARD(int, mkdir, (Path path, mode_t mode), call.exactly(Call::of(SYS_mkdirat, here, path, mode), path, mode))
IOSAGE_GUARD(int, mkdirat, (int at, Path path, mode_t mode), call.exactly(Call::of(SYS_mkdirat, at, path, mode), at, path, mode))
IOSAGE_GUARD(int, mkfifo, (Path path, mode_t mode), call.like(Call::of(SYS_mknodat, here, path), path, mode))
IOSAGE_GUARD(int, mkfifoat, (int at, Path path, mode_t mode), call.like(Call::of(SYS_mknodat, at, path), at, path, mode))
IOSAGE_GUARD(int, mknod, (Path path, mode_t mode, dev_t device), call.like(Call::of(SYS_mknodat, here, path), path, mode, device))
IOSAGE_GUARD(int, mknodat, (int at, Path path, mode_t mode, dev_t device), call.like(Call::of(SYS_mknodat, at, path), at, path, mode, device))
IOSAGE_GUARD(int, __xmknod, (int version, Path path, mode_t mode, dev_t* device), call.like(Call::of(SYS_mknodat, here, path), version, path, mode, device))
IOSAGE_GUARD(int, __xmknodat, (int version, int at, Path path, mode_t mode, dev_t* device), call.like(Call::of(SYS_mknodat, at, path), version, at, path, mode, device))
IOSAGE_GUARD(int, symlink, (Path target, Path path), call.exactly(Call::of(SYS_symlinkat, target, here, path), target, path))
IOSAGE_GUARD(int, symlinkat, (Path target, int at, Path path), call.exactly(Call::of(SYS_symlinkat, target, at, path), target, at, path))
IOSAGE_GUARD(int, link, (Path from, Path to), call.exactly(Call::of(SYS_linkat, here, from, here, to), from, to))
IOSAGE_GUARD(int, linkat, (int at, Path from, int to_at, Path to, int flags), call.exactly(Call::of(SYS_linkat, at, from, to_at, to, flags), at, from, to_at, to, flags))
IOSAGE_GUARD(int, bind, (int fd, const void* address, unsigned size), call.exactly(Call::of(SYS_bind, fd, address, size), fd, address, size))

IOSAGE_GUARD(int, unlink, (Path path), call.exactly(Call::of(SYS_unlinkat, here, path), path))
IOSAGE_GUARD(int, unlinkat, (int at, Path path, int flags), call.exactly(Call::of(SYS_unlinkat, at, path, flags), at, path, flags))
IOSAGE_GUARD(int, rmdir, (Path path), call.exactly(Call::of(SYS_unlinkat, here, path, AT_REMOVEDIR), path))
IOSAGE_GUARD(int, remove, (Path path), call.like(Call::of(SYS_unlinkat, here, path), path))
IOSAGE_GUARD(int, rename, (Path from, Path to), call.exactly(Call::of(SYS_renameat, here, from, here, to), from, to))
IOSAGE_GUARD(int, renameat, (int at, Path from, int to_at, Path to), call.exactly(Call::of(SYS_renameat, at, from, to_at, to), at, from, to_at, to))
IOSAGE_GUARD(int, renameat2, (int at, Path from, int to_at, Path to, unsigned flags), call.exactly(Call::of(SYS_renameat2, at, from, to_at, to, flags), at, from, to_at, to, flags))

IOSAGE_GUARD(int, chmod, (Path path, mode_t mode), call.exactly(Call::of(SYS_fchmodat, here, path, mode), path, mode))
IOSAGE_GUARD(int, fchmod, (int fd, mode_t mode), call.exactly(Call::of(SYS_fchmod, fd, mode), fd, mode))
IOSAGE_GUARD(int, lchmod, (Path path, mode_t mode), call.like(Call::of(newer::fchmodat2, here, path, mode, no_follow), path, mode))
IOSAGE_GUARD(int, fchmodat, (int at, Path path, mode_t mode, int flags), call.like(Call::of(newer::fchmodat2, at, path, mode, flags), at, path, mode, flags))
IOSAGE_GUARD(int, chown, (Path path, uid_t user, gid_t group), call.exactly(Call::of(SYS_fchownat, here, path, user, group), path, user, group))
IOSAGE_GUARD(int, lchown, (Path path, uid_t user, gid_t group), call.exactly(Call::of(SYS_fchownat, here, path, user, group, no_follow), path, user, group))
IOSAGE_GUARD(int, fchown, (int fd, uid_t user, gid_t group), call.exactly(Call::of(SYS_fchown, fd, user, group), fd, user, group))
IOSAGE_GUARD(int, fchownat, (int at, Path path, uid_t user, gid_t group, int flags), call.exactly(Call::of(SYS_fchownat, at, path, user, group, flags), at, path, user, group, flags))
IOSAGE_GUARD(int, utime, (Path path, const void* times), call.like(Call::of(SYS_utimensat, here, path), path, times))
IOSAGE_GUARD(int, utimes, (Path path, const void* times), call.like(Call::of(SYS_utimensat, here, path), path, times))
IOSAGE_GUARD(int, lutimes, (Path path, const void* times), call.like(Call::of(SYS_utimensat, here, path, 0, no_follow), path, times))
IOSAGE_GUARD(int, futimes, (int fd, const void* times), call.like(Call::of(SYS_utimensat, fd), fd, times))
IOSAGE_GUARD(int, futimesat, (int at, Path path, const void* times), call.like(Call::of(SYS_utimensat, at, path), at, path, times))
IOSAGE_GUARD(int, futimens, (int fd, const void* times), call.exactly(Call::of(SYS_utimensat, fd, 0, times), fd, times))
IOSAGE_GUARD(int, utimensat, (int at, Path path, const void* times, int flags), call.exactly(Call::of(SYS_utimensat, at, path, times, flags), at, path, times, flags))
IOSAGE_GUARD(int, setxattr, (Path path, const char* name, const void* value, size_t size, int flags), call.like(Call::of(SYS_setxattr, path), path, name, value, size, flags))
IOSAGE_GUARD(int, lsetxattr, (Path path, const char* name, const void* value, size_t size, int flags), call.like(Call::of(SYS_lsetxattr, path), path, name, value, size, flags))
IOSAGE_GUARD(int, fsetxattr, (int fd, const char* name, const void* value, size_t size, int flags), call.like(Call::of(SYS_fsetxattr, fd), fd, name, value, size, flags))
IOSAGE_GUARD(int, removexattr, (Path path, const char* name), call.like(Call::of(SYS_removexattr, path), path, name))
IOSAGE_GUARD(int, lremovexattr, (Path path, const char* name), call.like(Call::of(SYS_lremovexattr, path), path, name))
IOSAGE_GUARD(int, fremovexattr, (int fd, const char* name), call.like(Call::of(SYS_fremovexattr, fd), fd, name))
// clang-format on

IOSAGE_GUARD_DEFINE(int, ioctl, (int fd, unsigned long request, void* argument)) {
    const Wrapped<int(int, unsigned long, void*)> call{function_ioctl};
    const bool changes = std::count(changing_requests.begin(), changing_requests.end(), request) > 0;
    return changes ? call.like(Call::of(SYS_ioctl, fd, request), fd, request, argument)
                   : call.next(fd, request, argument);
}

// On other machines `kernel` goes through this very function.
#ifdef __x86_64__
IOSAGE_GUARD_DEFINE(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
    if (const Process& process = this_process(); process.variable != nullptr && !process.is_filtered) {
        if (const int error = check(Call::of(number, a, b, c, d, e), {process.policy}, true); error != 0) {
            return fail<long>(error);
        }
    }
    // A tail call, so that a clone or a vfork finds the stack as it would without us.
    return reinterpret_cast<decltype(&guard_syscall)>(function_syscall.find_next())(number, a, b, c, d, e, f);
}
#endif

} // namespace iosage::guard
