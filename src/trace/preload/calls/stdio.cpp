#include <algorithm>

#include "trace/preload/calls/wrap.h"
#include "trace/preload/hooks.h"
#include "trace/preload/streams.h"

namespace iosage::trace {
namespace {

constexpr int is_line_buffered = 0x200; // glibc's _IO_LINE_BUF

bool has_failed(const FILE* stream) {
    return (stream->_flags & _IO_ERR_SEEN) != 0;
}

std::int64_t position_of(FILE* stream) {
    const KeptErrno kept;
    return ::ftello(stream);
}

/// Null if the stream is not traced.
OpenFile* settled(FILE* stream) {
    OpenFile* file = traced_file(descriptor_of(stream));
    if (file != nullptr) {
        count_inlined_characters(*file, stream);
        record_characters(*file, descriptor_of(stream));
    }
    return file;
}

/// `describe` takes the result, and fills in what the call moved or where it went.
template <class Signature, class Describe, class... Arguments>
auto on_stream(Wrapped<Signature>& call, FILE* stream, Describe describe, Arguments... arguments) {
    OpenFile* file = settled(stream);
    if (file == nullptr) {
        return call.result_of(arguments...);
    }
    const auto result = call.timed(arguments...);
    describe(result);
    mark_stream(*file, stream);
    call.record_on(*file, descriptor_of(stream));
    return result;
}

/// `moved` takes the result. The end of a file is no failure.
template <class Signature, class Moved, class... Arguments>
auto on_data(Wrapped<Signature>& call, FILE* stream, std::size_t requested, Moved moved, Arguments... arguments) {
    const auto describe = [&](auto result) {
        call.effect = Effect::transfers;
        call.size = std::max<std::int64_t>(0, static_cast<std::int64_t>(moved(result)));
        call.requested = std::max(call.size, static_cast<std::int64_t>(requested));
        call.error = call.size == 0 && has_failed(stream) ? errno : 0;
    };
    return on_stream(call, stream, describe, arguments...);
}

auto items_of(std::size_t size) {
    return [size](std::size_t count) { return count * size; };
}
auto text_of(const char* text, std::size_t ending) {
    return [=](int result) { return result < 0 ? 0 : std::strlen(text) + ending; };
}
constexpr auto as_returned = [](auto result) { return result; };
constexpr auto line_length = [](const char* line) { return line == nullptr ? 0 : std::strlen(line); };
constexpr auto one_character = [](int result) { return result == EOF ? 0 : 1; };

template <class Signature, class... Arguments>
int on_scan(Wrapped<Signature>& call, FILE* stream, Arguments... arguments) {
    const std::int64_t before = traced_file(descriptor_of(stream)) == nullptr ? 0 : position_of(stream);
    return on_data(call, stream, 0, [&](int /*result*/) { return position_of(stream) - before; }, arguments...);
}

/// A character that only touches the buffer is counted and not timed, which would take far longer than the call.
template <class Signature, class... Arguments>
int on_character(Wrapped<Signature>& call, FILE* stream, bool puts, Arguments... arguments) {
    OpenFile* file = traced_file(descriptor_of(stream));
    if (file == nullptr ||
        (puts ? stream->_IO_write_ptr >= stream->_IO_write_end : stream->_IO_read_ptr >= stream->_IO_read_end)) {
        return on_data(call, stream, 1, one_character, arguments...);
    }
    count_inlined_characters(*file, stream);
    const int result = call.untimed(arguments...);
    (puts ? file->marks.characters_put : file->marks.characters_got) += result == EOF ? 0 : 1;
    mark_stream(*file, stream);
    return result;
}

/// Inlined putc_unlocked and getc_unlocked come here when the buffer is full or empty.
template <class Signature, class... Arguments>
int on_refill(Wrapped<Signature>& call, FILE* stream, Arguments... arguments) {
    if (OpenFile* file = traced_file(descriptor_of(stream))) {
        file->marks.is_unlocked = true;
    }
    const bool only_flushes = ((arguments == EOF) || ...);
    return on_data(
        call, stream, 0, [&](int result) { return only_flushes ? 0 : one_character(result); }, stream, arguments...);
}

template <class Signature, class... Arguments>
int on_seek(Wrapped<Signature>& call, FILE* stream, Arguments... arguments) {
    return on_stream(call, stream, [&](int /*result*/) { call.offset = position_of(stream); }, stream, arguments...);
}

template <class Signature> int on_flush(Wrapped<Signature>& call, FILE* stream) {
    if (stream == nullptr && is_tracing()) {
        settle_all_streams();
    }
    return on_stream(call, stream, [](int /*result*/) {}, stream);
}

/// Records the size that the buffer has, which glibc takes from the program only together with its memory.
template <class Signature, class... Arguments>
int on_buffer(Wrapped<Signature>& call, FILE* stream, Arguments... arguments) {
    const auto describe = [&](int /*result*/) {
        call.requested = (stream->_flags & is_line_buffered) != 0 ? 0 : stream->_IO_buf_end - stream->_IO_buf_base;
    };
    return on_stream(call, stream, describe, stream, arguments...);
}

std::uint8_t open_bits_of(const char* mode) {
    using namespace iotrace;
    if (mode[0] == 'a') {
        return appends | creates;
    }
    return mode[0] == 'w' ? creates | truncates : 0;
}

/// `old` is the stream that freopen closes first.
template <class Signature, class... Arguments>
FILE* on_open(Wrapped<Signature>& call, const char* path, const char* mode, FILE* old, Arguments... arguments) {
    hook_if_alone();
    settled(old);
    bind_descriptor(descriptor_of(old), nullptr);
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    FILE* stream = call.timed(arguments...);
    call.open_bits = open_bits_of(mode);
    record_open(call, here(path), descriptor_of(stream));
    return stream;
}

using Format = const char*;

} // namespace

// clang-format off
IOSAGE_WRAP_64(stdio, FILE*, fopen, (const char* path, const char* mode), on_open(call, path, mode, nullptr, path, mode))
IOSAGE_WRAP_64(stdio, FILE*, freopen, (const char* path, const char* mode, FILE* old), on_open(call, path, mode, old, path, mode, old))
IOSAGE_WRAP_64(stdio, FILE*, tmpfile, (), on_open(call, nullptr, "w", nullptr))
IOSAGE_WRAP(stdio, FILE*, fdopen, (int fd, const char* mode), (forget_append_modes(), on_descriptor(call, fd, mode)))
IOSAGE_WRAP(stdio, int, setvbuf, (FILE* stream, char* memory, int mode, size_t size), on_buffer(call, stream, memory, mode, size))
IOSAGE_WRAP(stdio, void, setbuffer, (FILE* stream, char* memory, size_t size), void(on_buffer(call, stream, memory, size)))
IOSAGE_WRAP(stdio, void, setbuf, (FILE* stream, char* memory), void(on_buffer(call, stream, memory)))
IOSAGE_WRAP(stdio, void, setlinebuf, (FILE* stream), void(on_buffer(call, stream)))
IOSAGE_WRAP(stdio, int, fclose, (FILE* stream), (settled(stream), on_close(call, descriptor_of(stream), stream)))

#define IOSAGE_WRAP_TRANSFERS(suffix) \
    IOSAGE_WRAP(stdio, size_t, fread##suffix, (void* data, size_t size, size_t count, FILE* stream), on_data(call, stream, size * count, items_of(size), data, size, count, stream)) \
    IOSAGE_WRAP(stdio, size_t, __fread##suffix##_chk, (void* data, size_t room, size_t size, size_t count, FILE* stream), on_data(call, stream, size * count, items_of(size), data, room, size, count, stream)) \
    IOSAGE_WRAP(stdio, size_t, fwrite##suffix, (const void* data, size_t size, size_t count, FILE* stream), on_data(call, stream, size * count, items_of(size), data, size, count, stream)) \
    IOSAGE_WRAP(stdio, char*, fgets##suffix, (char* line, int size, FILE* stream), on_data(call, stream, 0, line_length, line, size, stream)) \
    IOSAGE_WRAP(stdio, char*, __fgets##suffix##_chk, (char* line, size_t room, int size, FILE* stream), on_data(call, stream, 0, line_length, line, room, size, stream)) \
    IOSAGE_WRAP(stdio, int, fputs##suffix, (const char* text, FILE* stream), on_data(call, stream, 0, text_of(text, 0), text, stream)) \
    IOSAGE_WRAP(stdio, int, fputc##suffix, (int c, FILE* stream), on_character(call, stream, true, c, stream)) \
    IOSAGE_WRAP(stdio, int, putc##suffix, (int c, FILE* stream), on_character(call, stream, true, c, stream)) \
    IOSAGE_WRAP(stdio, int, putchar##suffix, (int c), on_character(call, stdout, true, c)) \
    IOSAGE_WRAP(stdio, int, fgetc##suffix, (FILE* stream), on_character(call, stream, false, stream)) \
    IOSAGE_WRAP(stdio, int, getc##suffix, (FILE* stream), on_character(call, stream, false, stream)) \
    IOSAGE_WRAP(stdio, int, getchar##suffix, (), on_character(call, stdin, false)) \
    IOSAGE_WRAP(stdio, int, fflush##suffix, (FILE* stream), on_flush(call, stream))
IOSAGE_WRAP_TRANSFERS()
IOSAGE_WRAP_TRANSFERS(_unlocked)
IOSAGE_WRAP(stdio, int, _IO_putc, (int c, FILE* stream), on_character(call, stream, true, c, stream))
IOSAGE_WRAP(stdio, int, _IO_getc, (FILE* stream), on_character(call, stream, false, stream))
IOSAGE_WRAP(stdio, int, __overflow, (FILE* stream, int c), on_refill(call, stream, c))
IOSAGE_WRAP(stdio, int, __uflow, (FILE* stream), on_refill(call, stream))
IOSAGE_WRAP(stdio, int, puts, (const char* text), on_data(call, stdout, 0, text_of(text, 1), text))
IOSAGE_WRAP(stdio, int, putw, (int word, FILE* stream), on_data(call, stream, sizeof word, [](int result) { return result == 0 ? sizeof(int) : 0; }, word, stream))
IOSAGE_WRAP(stdio, int, getw, (FILE* stream), on_scan(call, stream, stream))
IOSAGE_WRAP(stdio, ssize_t, getline, (char** line, size_t* room, FILE* stream), on_data(call, stream, 0, as_returned, line, room, stream))
IOSAGE_WRAP(stdio, ssize_t, getdelim, (char** line, size_t* room, int end, FILE* stream), on_data(call, stream, 0, as_returned, line, room, end, stream))
IOSAGE_WRAP(stdio, ssize_t, __getdelim, (char** line, size_t* room, int end, FILE* stream), on_data(call, stream, 0, as_returned, line, room, end, stream))

IOSAGE_WRAP(stdio, int, vprintf, (Format format, va_list rest), on_data(call, stdout, 0, as_returned, format, rest))
IOSAGE_WRAP(stdio, int, vfprintf, (FILE* stream, Format format, va_list rest), on_data(call, stream, 0, as_returned, stream, format, rest))
IOSAGE_WRAP(stdio, int, __vprintf_chk, (int level, Format format, va_list rest), on_data(call, stdout, 0, as_returned, level, format, rest))
IOSAGE_WRAP(stdio, int, __vfprintf_chk, (FILE* stream, int level, Format format, va_list rest), on_data(call, stream, 0, as_returned, stream, level, format, rest))
IOSAGE_WRAP_VARIADIC(stdio, printf, (Format format, ...), format, vprintf, (Format, va_list), on_data(call, stdout, 0, as_returned, format, rest))
IOSAGE_WRAP_VARIADIC(stdio, fprintf, (FILE* stream, Format format, ...), format, vfprintf, (FILE*, Format, va_list), on_data(call, stream, 0, as_returned, stream, format, rest))
IOSAGE_WRAP_VARIADIC(stdio, __printf_chk, (int level, Format format, ...), format, __vprintf_chk, (int, Format, va_list), on_data(call, stdout, 0, as_returned, level, format, rest))
IOSAGE_WRAP_VARIADIC(stdio, __fprintf_chk, (FILE* stream, int level, Format format, ...), format, __vfprintf_chk, (FILE*, int, Format, va_list), on_data(call, stream, 0, as_returned, stream, level, format, rest))

#define IOSAGE_WRAP_SCANS(way, prefix) \
    IOSAGE_WRAP_AS(way, stdio, int, prefix##vfscanf, (FILE* stream, Format format, va_list rest), on_scan(call, stream, stream, format, rest)) \
    IOSAGE_WRAP_AS(way, stdio, int, prefix##vscanf, (Format format, va_list rest), on_scan(call, stdin, format, rest)) \
    IOSAGE_WRAP_VARIADIC_AS(way, stdio, prefix##fscanf, (FILE* stream, Format format, ...), format, prefix##vfscanf, (FILE*, Format, va_list), on_scan(call, stream, stream, format, rest)) \
    IOSAGE_WRAP_VARIADIC_AS(way, stdio, prefix##scanf, (Format format, ...), format, prefix##vscanf, (Format, va_list), on_scan(call, stdin, format, rest))
IOSAGE_WRAP_SCANS(EXPORTED, )
IOSAGE_WRAP_SCANS(EXPORTED, __isoc99_)
IOSAGE_WRAP_SCANS(HOOKED, __isoc23_)

IOSAGE_WRAP(stdio, void, rewind, (FILE* stream), void(on_seek(call, stream)))
IOSAGE_WRAP(stdio, int, fseek, (FILE* stream, long offset, int whence), on_seek(call, stream, offset, whence))
IOSAGE_WRAP_64(stdio, int, fseeko, (FILE* stream, off_t offset, int whence), on_seek(call, stream, offset, whence))
IOSAGE_WRAP_64(stdio, int, fsetpos, (FILE* stream, const void* position), on_seek(call, stream, position))
// clang-format on

} // namespace iosage::trace
