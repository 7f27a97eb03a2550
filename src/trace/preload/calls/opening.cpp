#include <dirent.h>

#include "trace/preload/calls/wrap.h"
#include "trace/preload/streams.h"

namespace iosage::trace {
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
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
        return on_duplicate(call, fd, command, argument);
    }
    const int result = on_descriptor(call, fd, command, argument);
    if (command == F_SETFL && call.file != nullptr) {
        forget_append_modes();
    }
    return result;
}

void before_closing_range(unsigned first, unsigned last, int flags) {
    constexpr int only_on_exec = 4; // CLOSE_RANGE_CLOEXEC
    if ((flags & only_on_exec) == 0) {
        forget_descriptors(first, last);
    }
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
    if (fd >= 0 && is_tracing()) {
        Recorder::lend([fd](Recorder& recorder) {
            recorder.names[0].set(nullptr, "/memfd:shared");
            bind_descriptor(fd, &recorder.names[0]);
        });
    }
    return fd;
}

constexpr int creating = O_CREAT | O_TRUNC;

} // namespace

#ifdef __x86_64__
// On other machines `kernel` goes through this very function.
IOSAGE_FUNCTION function_openat2{"openat2", "syscall", iotrace::Layer::posix};

__attribute__((noinline)) long open_with_options(long number, long at, const char* path, const std::uint64_t* options,
                                                 long size) {
    Wrapped<long(long, ...)> call(function_openat2);
    const long fd = call.timed(number, at, path, options, size);
    // Only now are the options known to be readable. They start with the flags.
    const int flags = fd < 0 ? 0 : static_cast<int>(*options);
    call.open_bits = open_bits_of(flags);
    const Place place = makes_unnamed_file(flags) ? here(nullptr) : Place{static_cast<int>(at), path};
    record_open(call, place, static_cast<int>(fd));
    return fd;
}

IOSAGE_DEFINE_EXPORTED(no_file, long, syscall, (long number, long a, long b, long c, long d, long e, long f), syscall) {
    // Old headers lack these numbers.
    constexpr long io_uring_setup = 425;
    constexpr long close_range = 436;
    constexpr long openat2 = 437;
    if (number == SYS_io_setup || number == io_uring_setup) {
        note_queue(number == SYS_io_setup ? "libaio" : "io_uring");
    } else if (number == SYS_close || number == SYS_dup2 || number == SYS_dup3) {
        bind_descriptor(static_cast<int>(number == SYS_close ? a : b), nullptr);
    } else if (number == close_range) {
        before_closing_range(static_cast<unsigned>(a), static_cast<unsigned>(b), static_cast<int>(c));
    } else if (number == openat2 && is_tracing()) {
        return open_with_options(number, a, pointer<const char>(b), pointer<const std::uint64_t>(c), d);
    }
    // A tail call, so that a clone or a vfork finds the stack as it would without us.
    return reinterpret_cast<decltype(&wrap_syscall)>(function_syscall.find_next())(number, a, b, c, d, e, f);
}
#endif

// clang-format off
#define IOSAGE_WRAP_OPENS(suffix, way_of_fcntl) \
    IOSAGE_WRAP_VARIADIC(posix, open##suffix, (const char* path, int flags, ...), flags, open##suffix, (const char*, int, ...), \
        on_open(call, here(path), flags, path, flags, mode_among(rest, flags))) \
    IOSAGE_WRAP_VARIADIC(posix, openat##suffix, (int at, const char* path, int flags, ...), flags, openat##suffix, (int, const char*, int, ...), \
        on_open(call, {at, path}, flags, at, path, flags, mode_among(rest, flags))) \
    IOSAGE_WRAP(posix, int, __open##suffix##_2, (const char* path, int flags), on_open(call, here(path), flags, path, flags)) \
    IOSAGE_WRAP(posix, int, __openat##suffix##_2, (int at, const char* path, int flags), on_open(call, {at, path}, flags, at, path, flags)) \
    IOSAGE_WRAP_VARIADIC_AS(way_of_fcntl, posix, fcntl##suffix, (int fd, int command, ...), command, fcntl##suffix, (int, int, ...), \
        on_control(call, fd, command, va_arg(rest, void*)))
IOSAGE_WRAP_OPENS(, EXPORTED)
IOSAGE_WRAP_OPENS(64, HOOKED)
IOSAGE_WRAP_64(posix, int, creat, (const char* path, mode_t mode), on_open(call, here(path), creating, path, mode))
IOSAGE_WRAP_64(posix, int, mkstemp, (char* path), on_open(call, here(path), creating, path))
IOSAGE_WRAP_64(posix, int, mkstemps, (char* path, int suffix), on_open(call, here(path), creating, path, suffix))
IOSAGE_WRAP_64(posix, int, mkostemp, (char* path, int flags), on_open(call, here(path), creating | flags, path, flags))
IOSAGE_WRAP_64(posix, int, mkostemps, (char* path, int suffix, int flags), on_open(call, here(path), creating | flags, path, suffix, flags))
IOSAGE_WRAP(posix, DIR*, opendir, (const char* path), on_open(call, here(path), 0, path))
IOSAGE_HOOK(no_file, int, shm_open, (const char* name, int flags, mode_t mode), as_memory(call.untimed(name, flags, mode)))
IOSAGE_WRAP(no_file, int, socket, (int domain, int type, int protocol), on_socket(call, domain, type, protocol))

IOSAGE_WRAP(posix, int, dup, (int fd), on_duplicate(call, fd))
IOSAGE_WRAP(posix, int, dup2, (int fd, int copy), on_duplicate(call, fd, copy))
IOSAGE_WRAP(posix, int, dup3, (int fd, int copy, int flags), on_duplicate(call, fd, copy, flags))

IOSAGE_WRAP(posix, int, close, (int fd), on_close(call, fd, fd))
IOSAGE_WRAP(posix, int, closedir, (DIR* folder), on_close(call, descriptor_of(folder), folder))
IOSAGE_WRAP(posix, int, pclose, (FILE* stream), (fresh(descriptor_of(stream)), call.untimed(stream)))
IOSAGE_HOOK(posix, int, close_range, (unsigned first, unsigned last, int flags), (before_closing_range(first, last, flags), call.untimed(first, last, flags)))
IOSAGE_HOOK(posix, void, closefrom, (int first), (forget_descriptors(static_cast<unsigned>(first), UINT32_MAX), call.untimed(first)))
// clang-format on

} // namespace iosage::trace
