#include <aio.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>

#include "trace/preload/calls/wrap.h"

namespace iosage::trace {
namespace {

constexpr off_t at_position = -1;
constexpr off_t at_end = -2;

/// The flags of pwritev2, which old headers lack.
constexpr int write_syncs = 2 | 4;
constexpr int write_appends = 16;
constexpr int write_does_not_append = 32;

__attribute__((noinline)) std::int64_t size_of_file(int fd) {
    struct stat status{};
    kernel(SYS_fstat, fd, &status);
    return status.st_size;
}

/// Asks the kernel, which is right even with O_APPEND or a position that processes share. A pipe that has taken a
/// file's number unseen shows itself here, and is ignored from now on.
bool place_transfer(Call& call, OpenFile& file, int fd, off_t offset) {
    call.effect = Effect::transfers;
    const long position = offset == at_position ? kernel(SYS_lseek, fd, 0, SEEK_CUR)
                          : offset == at_end    ? size_of_file(fd)
                                                : offset;
    if (position == -ESPIPE) {
        file.kind = OpenFile::Kind::ignored;
        return false;
    }
    call.offset = offset < 0 ? position - call.size : offset;
    return true;
}

std::int64_t bytes_in(std::size_t size, int /*error*/) {
    return static_cast<std::int64_t>(size);
}

struct Pieces {
    const iovec* first;
    int count;
    int flags = 0;
};

int flags_in(std::size_t /*size*/) {
    return 0;
}
int flags_in(Pieces pieces) {
    return pieces.flags;
}

/// After a failure, the list may be unreadable.
std::int64_t bytes_in(Pieces pieces, int error) {
    std::size_t size = 0;
    for (int index = 0; error == 0 && index < pieces.count; ++index) {
        size += pieces.first[index].iov_len;
    }
    return static_cast<std::int64_t>(size);
}

template <class Signature, class Request, class... Arguments>
auto on_transfer(Wrapped<Signature>& call, Request request, off_t offset, int fd, Arguments... arguments) {
    OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(fd, arguments...);
    }
    const auto result = call.timed(fd, arguments...);
    call.size = std::max<std::int64_t>(result, 0);
    call.requested = std::max(call.size, bytes_in(request, call.error));
    offset = std::max(offset, at_position);
    if (const int flags = flags_in(request); !call.function->reads && result >= 0) {
        call.open_bits = (flags & write_syncs) != 0 ? iotrace::syncs_writes : 0;
        const bool ignores_offset = offset >= 0 && (flags & write_does_not_append) == 0 &&
                                    ((flags & write_appends) != 0 || is_appending(*file, fd));
        offset = ignores_offset ? at_end : offset;
    }
    if (place_transfer(call, *file, fd, offset)) {
        call.record_on(*file, fd);
    }
    return result;
}

template <class Signature> off_t on_seek(Wrapped<Signature>& call, int fd, off_t offset, int whence) {
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(fd, offset, whence);
    }
    call.offset = call.timed(fd, offset, whence);
    call.record_on(*file, fd);
    return call.offset;
}

/// Only the request is seen: libc's own threads carry it out.
template <class Signature> int on_request(Wrapped<Signature>& call, aiocb* request) {
    const int fd = request->aio_fildes;
    OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(request);
    }
    call.effect = Effect::transfers;
    call.offset = !call.function->reads && is_appending(*file, fd) ? size_of_file(fd) : request->aio_offset;
    call.requested = static_cast<std::int64_t>(request->aio_nbytes);
    const int result = call.timed(request);
    call.size = result == 0 ? call.requested : 0;
    call.record_on(*file, fd);
    return result;
}

template <class Signature> int on_sync_request(Wrapped<Signature>& call, int kind, aiocb* request) {
    const int fd = request->aio_fildes;
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(kind, request);
    }
    const int result = call.timed(kind, request);
    call.record_on(*file, fd);
    return result;
}

struct CopyEnd {
    Function* function;
    int fd;
    /// Where it ended, after the call; null for the descriptor's position.
    const off_t* offset;
};

/// A copy is recorded as a read and a write, which share its time.
template <class Signature, class... Arguments>
ssize_t on_copy(Wrapped<Signature>& call, CopyEnd from, CopyEnd to, std::size_t size, Arguments... arguments) {
    OpenFile* const source = traced_file(from.fd);
    OpenFile* const sink = traced_file(to.fd);
    if (source == nullptr && sink == nullptr) {
        return call.untimed(arguments...);
    }
    const ssize_t result = call.timed(arguments...);
    call.size = std::max<ssize_t>(result, 0);
    call.requested = static_cast<std::int64_t>(size);
    const auto record_end = [&](CopyEnd side, OpenFile* file, std::int64_t start, std::int64_t end) {
        call.function = side.function;
        call.start = start;
        call.end = end;
        const off_t offset = side.offset != nullptr && result >= 0 ? *side.offset - result : at_position;
        if (file != nullptr && place_transfer(call, *file, side.fd, offset)) {
            call.record_on(*file, side.fd);
        }
    };
    const std::int64_t start = call.start;
    const std::int64_t end = call.end;
    const std::int64_t middle = (start + end) / 2;
    record_end(from, source, start, sink == nullptr ? end : middle);
    record_end(to, sink, source == nullptr ? start : middle, end);
    return result;
}

} // namespace

// clang-format off
IOSAGE_WRAP(posix, ssize_t, read, (int fd, void* data, size_t size), on_transfer(call, size, at_position, fd, data, size))
IOSAGE_WRAP(posix, ssize_t, write, (int fd, const void* data, size_t size), on_transfer(call, size, at_position, fd, data, size))
IOSAGE_WRAP(posix, ssize_t, __read_chk, (int fd, void* data, size_t size, size_t room), on_transfer(call, size, at_position, fd, data, size, room))
IOSAGE_WRAP_64(posix, ssize_t, pread, (int fd, void* data, size_t size, off_t at), on_transfer(call, size, at, fd, data, size, at))
IOSAGE_WRAP_64(posix, ssize_t, pwrite, (int fd, const void* data, size_t size, off_t at), on_transfer(call, size, at, fd, data, size, at))
IOSAGE_WRAP(posix, ssize_t, __pread_chk, (int fd, void* data, size_t size, off_t at, size_t room), on_transfer(call, size, at, fd, data, size, at, room))
IOSAGE_WRAP(posix, ssize_t, __pread64_chk, (int fd, void* data, size_t size, off_t at, size_t room), on_transfer(call, size, at, fd, data, size, at, room))

#define IOSAGE_WRAP_VECTORED(verb) \
    IOSAGE_WRAP(posix, ssize_t, verb##v, (int fd, const iovec* list, int count), on_transfer(call, Pieces{list, count}, at_position, fd, list, count)) \
    IOSAGE_WRAP_64(posix, ssize_t, p##verb##v, (int fd, const iovec* list, int count, off_t at), on_transfer(call, Pieces{list, count}, at, fd, list, count, at)) \
    IOSAGE_HOOK(posix, ssize_t, p##verb##v2, (int fd, const iovec* list, int count, off_t at, int flags), on_transfer(call, Pieces{list, count, flags}, at, fd, list, count, at, flags)) \
    IOSAGE_HOOK(posix, ssize_t, p##verb##v64v2, (int fd, const iovec* list, int count, off_t at, int flags), on_transfer(call, Pieces{list, count, flags}, at, fd, list, count, at, flags)) \
    IOSAGE_HOOK_64(posix, int, aio_##verb, (aiocb* request), on_request(call, request))
IOSAGE_WRAP_VECTORED(read)
IOSAGE_WRAP_VECTORED(write)

IOSAGE_WRAP(posix, int, vdprintf, (int fd, const char* format, va_list rest), on_transfer(call, size_t{0}, at_position, fd, format, rest))
IOSAGE_WRAP(posix, int, __vdprintf_chk, (int fd, int level, const char* format, va_list rest), on_transfer(call, size_t{0}, at_position, fd, level, format, rest))
IOSAGE_WRAP_VARIADIC(posix, dprintf, (int fd, const char* format, ...), format, vdprintf, (int, const char*, va_list), on_transfer(call, size_t{0}, at_position, fd, format, rest))
IOSAGE_WRAP_VARIADIC(posix, __dprintf_chk, (int fd, int level, const char* format, ...), format, __vdprintf_chk, (int, int, const char*, va_list), on_transfer(call, size_t{0}, at_position, fd, level, format, rest))

#define IOSAGE_WRAP_COPY(way, name, parameters, from, from_offset, to, to_offset, ...) \
    IOSAGE_FUNCTION name##_reads{#name "_in", #name, iotrace::Layer::posix}; \
    IOSAGE_FUNCTION name##_writes{#name "_out", #name, iotrace::Layer::posix}; \
    IOSAGE_WRAP_AS(way, posix, ssize_t, name, parameters, on_copy(call, {&name##_reads, from, from_offset}, {&name##_writes, to, to_offset}, size, __VA_ARGS__))
IOSAGE_WRAP_COPY(HOOKED, copy_file_range, (int in, off_t* from, int out, off_t* to, size_t size, unsigned flags), in, from, out, to, in, from, out, to, size, flags)
IOSAGE_WRAP_COPY(EXPORTED, splice, (int in, off_t* from, int out, off_t* to, size_t size, unsigned flags), in, from, out, to, in, from, out, to, size, flags)
IOSAGE_WRAP_COPY(EXPORTED, sendfile, (int out, int in, off_t* from, size_t size), in, from, out, nullptr, out, in, from, size)
IOSAGE_WRAP_COPY(EXPORTED, sendfile64, (int out, int in, off_t* from, size_t size), in, from, out, nullptr, out, in, from, size)

IOSAGE_WRAP_64(posix, off_t, lseek, (int fd, off_t offset, int whence), on_seek(call, fd, offset, whence))

IOSAGE_WRAP(posix, int, fsync, (int fd), on_descriptor(call, fd))
IOSAGE_WRAP(posix, int, fdatasync, (int fd), on_descriptor(call, fd))
IOSAGE_WRAP(posix, int, syncfs, (int fd), on_descriptor(call, fd))
IOSAGE_WRAP(posix, int, sync_file_range, (int fd, off_t at, off_t size, unsigned flags), on_descriptor(call, fd, at, size, flags))
IOSAGE_HOOK_64(posix, int, aio_fsync, (int kind, aiocb* request), on_sync_request(call, kind, request))
IOSAGE_WRAP(posix, void, sync, (), void(on_no_file(call)))
// clang-format on

} // namespace iosage::trace
