#pragma once

#include <atomic>
#include <cstdio>

#include "trace/preload/name.h"

namespace iosage::trace {

/// Where a stream's buffer stood after the last call that we saw. Inlined putc and getc move it unseen.
struct StreamMarks {
    FILE* stream;
    const char* put;
    const char* get;
    const char* get_end;
    /// The stream has been used without its lock, so no other thread is in the middle of a call.
    bool is_unlocked;
    /// Single characters that only touched the buffer, and are yet to be recorded.
    std::atomic<std::uint32_t> characters_put;
    std::atomic<std::uint32_t> characters_got;
};

struct OpenFile {
    enum class Kind : std::uint8_t { unknown, ignored, traced };

    std::atomic<Kind> kind;
    /// Whether it has O_APPEND, in the lowest bit, and above that when this was looked up. 0 if it never was.
    std::atomic<std::uint32_t> append_mode;
    StreamMarks marks;
    Name name;
};

/// Null if the tracing is off, or the descriptor is no file on storage. One that was inherited, or opened in a
/// way that we do not see, is looked up in /proc.
OpenFile* traced_file(int fd);
/// Without a look-up.
OpenFile* known_file(int fd);
/// Linux then puts even a positioned write at the end of the file.
bool is_appending(OpenFile& file, int fd);
/// After the flags of any open file have changed, which its copies share.
void forget_append_modes();
/// A named pipe or a device, whose path looks like any other.
bool is_special(int fd);
/// Null unless its name is known, whether or not it is on storage.
const Name* name_of_folder(int fd);

/// With null, the descriptor's file is unknown from now on.
void bind_descriptor(int fd, const Name* name);
void forget(OpenFile& file);
void forget_descriptors(unsigned first, unsigned last);

void for_each_stream(void (*visit)(OpenFile& file, int fd));

} // namespace iosage::trace
