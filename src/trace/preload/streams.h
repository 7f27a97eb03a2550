#pragma once

#include "trace/preload/descriptors.h"

namespace iosage::trace {

/// -1 for a stream in memory.
inline int descriptor_of(const FILE* stream) {
    constexpr int is_file = 0x2000; // glibc's _IO_IS_FILEBUF
    return stream != nullptr && (stream->_flags & is_file) != 0 ? stream->_fileno : -1;
}

/// Before a call: counts the characters that inlined code has moved since `mark_stream`.
void count_inlined_characters(OpenFile& file, const FILE* stream);
/// After a call.
void mark_stream(OpenFile& file, FILE* stream);
/// Records the counted characters, as one sum for each direction.
void record_characters(OpenFile& file, int fd);

/// All three, for when the buffers are about to be flushed.
void settle_all_streams();
/// In the child of a fork, whose parent will record what was counted so far.
void forget_characters();

} // namespace iosage::trace
