#include <dirent.h>

#include "calls/wrap.h"
#include "streams.h"

namespace iosage::tracer {
namespace {

std::uint8_t open_bits_of(int flags) {
    using namespace iotrace;
    const auto bit = [flags](int flag, OpenBits value) { return (flags & flag) != 0 ? value : 0; };
    return static_cast<std::uint8_t>(bit(O_APPEND, appends) | bit(O_CREAT, creates) | bit(O_TRUNC, truncates) |
                                     bit(O_DSYNC, syncs_writes) | bit(O_DIRECT, bypasses_cache));
}

bool makes_unnamed_file(int flags) {
    return (flags & O_TMPFILE) == O_TMPFILE;
}

int mode_among(va_list rest, int flags) {
    return (flags & O_CREAT) != 0 || makes_unnamed_file(flags) ? va_arg(rest, int) : 0;
}

int descriptor_of(int fd) {
    return fd;
}
int descriptor_of(DIR* folder) {
    return folder == nullptr ? -1 : ::dirfd(folder);
}

template <class Signature, class... Arguments>
auto on_open(Wrapped<Signature>& call, Place place, int flags, Arguments... arguments) {
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    const auto result = call.timed(arguments...);
    call.open_bits = open_bits_of(flags);
    record_open(call, makes_unnamed_file(flags) && call.error == 0 ? here(nullptr) : place, descriptor_of(result));
    return result;
}

template <class Signature, class... Arguments>
int on_duplicate(Wrapped<Signature>& call, int fd, Arguments... arguments) {
    const OpenFile* file = owns_its_memory() ? traced_file(fd) : nullptr;
    const int copy = file == nullptr ? call.untimed(fd, arguments...) : call.timed(fd, arguments...);
    if (copy >= 0 && copy != fd) {
        bind_descriptor(copy, file == nullptr ? nullptr : &file->name);
    }
    if (file != nullptr) {
        call.record_on(*file, copy);
    }
    return copy;
}

template <class Signature> int on_control(Wrapped<Signature>& call, int fd, int command, void* argument) {
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? on_duplicate(call, fd, command, argument)
                                                            : on_descriptor(call, fd, command, argument);
}

/// For descriptors that are no files. An entry may be left from one that libc closed by itself.
int fresh(int fd) {
    bind_descriptor(fd, nullptr);
    return fd;
}

template <class Signature> int on_socket(Wrapped<Signature>& call, int domain, int type, int protocol) {
    if (!is_tracing()) {
        return call.untimed(domain, type, protocol);
    }
    call.descriptor = fresh(call.timed(domain, type, protocol));
    record(call);
    return call.descriptor;
}

/// MPI libraries fill such memory through write, which is no I/O of the job.
int as_memory(int fd) {
    if (Name name; fd >= 0 && is_tracing()) {
        name.set(nullptr, "/memfd:shared");
        bind_descriptor(fd, &name);
    }
    return fd;
}

constexpr int creating = O_CREAT | O_TRUNC;

} // namespace

void record_open(Call& call, Place place, int fd) {
    if (fd >= 0 && is_special(fd)) {
        bind_descriptor(fd, nullptr);
        return;
    }
    Name name;
    // /dev/stdout and /proc/self/fd/N lead to files on storage.
    const bool is_named = resolve(place, call.error, name) && name.is_on_storage();
    const bool is_found = is_named || (fd >= 0 && name.set_to_open_file(fd));
    bind_descriptor(fd, is_found ? &name : nullptr);
    if (is_found && name.is_on_storage()) {
        call.file = &name;
        call.descriptor = fd;
        record(call);
        call.file = nullptr;
    }
}

// clang-format off
#define IOSAGE_WRAP_OPENS(suffix) \
    IOSAGE_WRAP_VARIADIC(posix, open##suffix, (const char* path, int flags, ...), flags, open##suffix, (const char*, int, ...), \
        on_open(call, here(path), flags, path, flags, mode_among(rest, flags))) \
    IOSAGE_WRAP_VARIADIC(posix, openat##suffix, (int at, const char* path, int flags, ...), flags, openat##suffix, (int, const char*, int, ...), \
        on_open(call, {at, path}, flags, at, path, flags, mode_among(rest, flags))) \
    IOSAGE_WRAP(posix, int, __open##suffix##_2, (const char* path, int flags), on_open(call, here(path), flags, path, flags)) \
    IOSAGE_WRAP(posix, int, __openat##suffix##_2, (int at, const char* path, int flags), on_open(call, {at, path}, flags, at, path, flags)) \
    IOSAGE_WRAP_VARIADIC(posix, fcntl##suffix, (int fd, int command, ...), command, fcntl##suffix, (int, int, ...), \
        on_control(call, fd, command, va_arg(rest, void*)))
IOSAGE_WRAP_OPENS()
IOSAGE_WRAP_OPENS(64)
IOSAGE_WRAP_64(posix, int, creat, (const char* path, mode_t mode), on_open(call, here(path), creating, path, mode))
IOSAGE_WRAP_64(posix, int, mkstemp, (char* path), on_open(call, here(path), creating, path))
IOSAGE_WRAP_64(posix, int, mkstemps, (char* path, int ending), on_open(call, here(path), creating, path, ending))
IOSAGE_WRAP_64(posix, int, mkostemp, (char* path, int flags), on_open(call, here(path), creating | flags, path, flags))
IOSAGE_WRAP_64(posix, int, mkostemps, (char* path, int ending, int flags), on_open(call, here(path), creating | flags, path, ending, flags))
IOSAGE_WRAP(posix, DIR*, opendir, (const char* path), on_open(call, here(path), 0, path))
IOSAGE_WRAP(no_file, int, shm_open, (const char* name, int flags, mode_t mode), as_memory(call.untimed(name, flags, mode)))
IOSAGE_WRAP(no_file, int, socket, (int domain, int type, int protocol), on_socket(call, domain, type, protocol))

IOSAGE_WRAP(posix, int, dup, (int fd), on_duplicate(call, fd))
IOSAGE_WRAP(posix, int, dup2, (int fd, int copy), on_duplicate(call, fd, copy))
IOSAGE_WRAP(posix, int, dup3, (int fd, int copy, int flags), on_duplicate(call, fd, copy, flags))

IOSAGE_WRAP(posix, int, close, (int fd), on_close(call, fd, fd))
IOSAGE_WRAP(posix, int, closedir, (DIR* folder), on_close(call, descriptor_of(folder), folder))
IOSAGE_WRAP(posix, int, pclose, (FILE* stream), (fresh(tracer::descriptor_of(stream)), call.untimed(stream)))
IOSAGE_WRAP(posix, int, close_range, (unsigned first, unsigned last, int flags), (forget_descriptors(first, last), call.untimed(first, last, flags)))
IOSAGE_WRAP(posix, void, closefrom, (int first), (forget_descriptors(static_cast<unsigned>(first), UINT32_MAX), call.untimed(first)))
// clang-format on

} // namespace iosage::tracer
