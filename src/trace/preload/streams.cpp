#include "trace/preload/streams.h"

#include "trace/preload/kernel.h"
#include "trace/preload/recorder.h"

extern "C" char __libc_single_threaded __attribute__((weak, visibility("default")));

namespace iosage::trace {
namespace {

constexpr int is_putting = 0x800; // glibc's _IO_CURRENTLY_PUTTING

IOSAGE_FUNCTION put_character{"putc", "putc", iotrace::Layer::stdio};
IOSAGE_FUNCTION get_character{"getc", "getc", iotrace::Layer::stdio};

void record_sum(Function& function, std::atomic<std::uint32_t>& characters, const OpenFile& file, int fd) {
    const std::uint32_t count = characters.load(std::memory_order_relaxed) == 0 ? 0 : characters.exchange(0);
    if (count == 0) {
        return;
    }
    const std::int64_t time = now();
    Call call{&function, time, time, &file.name, nullptr, fd, 0, count, count, no_offset, count, 0, Effect::transfers};
    record(call);
}

} // namespace

void count_inlined_characters(OpenFile& file, const FILE* stream) {
    StreamMarks& marks = file.marks;
    // Otherwise the buffer may have moved through another thread's call, which that will record.
    const bool is_alone = marks.is_unlocked || (&__libc_single_threaded != nullptr && __libc_single_threaded != 0);
    if (marks.stream != stream || !is_alone || stream->_mode > 0) {
        return;
    }
    if ((stream->_flags & is_putting) != 0) {
        const bool was_flushed = marks.put < stream->_IO_write_base || marks.put > stream->_IO_write_ptr;
        const char* from = was_flushed ? stream->_IO_write_base : marks.put;
        if (stream->_IO_write_ptr > from) {
            marks.characters_put += static_cast<std::uint32_t>(stream->_IO_write_ptr - from);
        }
    } else if (marks.get_end == stream->_IO_read_end && stream->_IO_read_ptr > marks.get) {
        marks.characters_got += static_cast<std::uint32_t>(stream->_IO_read_ptr - marks.get);
    }
}

void mark_stream(OpenFile& file, FILE* stream) {
    StreamMarks& marks = file.marks;
    marks.stream = stream;
    marks.put = stream->_IO_write_ptr;
    marks.get = stream->_IO_read_ptr;
    marks.get_end = stream->_IO_read_end;
}

void record_characters(OpenFile& file, int fd) {
    record_sum(put_character, file.marks.characters_put, file, fd);
    record_sum(get_character, file.marks.characters_got, file, fd);
}

void settle_all_streams() {
    for_each_stream([](OpenFile& file, int fd) {
        count_inlined_characters(file, file.marks.stream);
        mark_stream(file, file.marks.stream);
        record_characters(file, fd);
    });
}

void forget_characters() {
    for_each_stream([](OpenFile& file, int /*fd*/) {
        mark_stream(file, file.marks.stream);
        file.marks.characters_put = 0;
        file.marks.characters_got = 0;
    });
}

} // namespace iosage::trace
