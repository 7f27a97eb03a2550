#include "trace/preload/trace_file.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdlib>

#include "trace/preload/kernel.h"

namespace iosage::trace {
namespace {

using iotrace::FrameKind;

/// Calls may take a fiftieth of the free space.
constexpr std::int64_t share_of_disk = 50;
/// Only what explains the trace's end is written into the disk's last bytes.
constexpr std::int64_t last_bytes = 256 << 10;

/// A file system that does not say counts as endless.
std::int64_t free_bytes(long fd) {
    constexpr std::int64_t endless = std::int64_t{1} << 60;
    struct statfs space{};
    if (kernel(SYS_fstatfs, fd, &space) != 0 || space.f_blocks == 0) {
        return endless;
    }
    const double bytes = static_cast<double>(space.f_bavail) * static_cast<double>(space.f_bsize);
    return static_cast<std::int64_t>(std::min(bytes, static_cast<double>(endless)));
}

/// Another process may take the file past our limit after we have checked. The signal is then ours to discard.
long write_without_signal(long fd, const iovec* pieces, std::size_t count) {
    const std::uint64_t signal = std::uint64_t{1} << (SIGXFSZ - 1);
    std::uint64_t mask = 0;
    kernel(SYS_rt_sigprocmask, SIG_BLOCK, &signal, &mask, sizeof mask);
    const long written = kernel(SYS_writev, fd, pieces, count);
    if (const timespec at_once{}; written == -EFBIG) {
        kernel(SYS_rt_sigtimedwait, &signal, 0, &at_once, sizeof signal);
    }
    kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
    return written;
}

std::int64_t bytes_of(const Frame& frame) {
    return static_cast<std::int64_t>(sizeof frame.header + frame.content[0].size() + frame.content[1].size() +
                                     sizeof(std::uint32_t));
}

int write_frame(long fd, const Frame& frame) {
    const auto piece = [](const void* bytes, std::size_t length) { return iovec{const_cast<void*>(bytes), length}; };
    const auto& [first, second] = frame.content;
    iotrace::FrameHeader header = frame.header;
    header.length = static_cast<std::uint32_t>(first.size() + second.size());
    const std::uint32_t trailer = iotrace::frame_trailer(header.length);
    const iovec pieces[] = {piece(&header, sizeof header), piece(first.data(), first.size()),
                            piece(second.data(), second.size()), piece(&trailer, sizeof trailer)};
    const long written = write_without_signal(fd, pieces, std::size(pieces));
    if (written < 0) {
        return static_cast<int>(-written);
    }
    return written == bytes_of(frame) ? 0 : ENOSPC;
}

void create_private(const char* path) {
    constexpr int mode = 0600;
    // The umask may have taken the owner's rights.
    if (const BriefFile file(path, O_WRONLY | O_CREAT | O_EXCL, mode); file.fd() >= 0) {
        kernel(SYS_fchmod, file.fd(), mode);
    }
}

} // namespace

Text<80> node_name() {
    utsname system{};
    kernel(SYS_uname, &system);
    std::replace(std::begin(system.nodename), std::end(system.nodename), '/', '_');
    return Text<80>() << system.nodename;
}

std::int64_t clock_offset() {
    return now(CLOCK_REALTIME) - now();
}

TracePath trace_of_this_node(std::string_view prefix) {
    TracePath path;
    path << prefix << "." << node_name().view() << iotrace::file_extension;
    return path;
}

std::int64_t budget_in_environment() {
    const char* variable = std::getenv(budget_variable);
    const std::string_view text = variable == nullptr ? "" : variable;
    std::int64_t bytes = -1;
    const bool is_whole = std::from_chars(text.begin(), text.end(), bytes).ptr == text.end();
    return is_whole && bytes >= 0 ? bytes : INT64_MAX;
}

std::int64_t file_size_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    kernel(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
}

FieldsFrame::FieldsFrame(FrameKind kind, int process, std::string_view fields)
    : header_{.kind = kind, .process = process}, fields_(fields) {
    time_.field("time", now());
}

void TraceFile::keep_to_budget(long fd, std::int64_t size, std::int64_t free) {
    std::int64_t unknown = 0;
    room.compare_exchange_strong(unknown, free + size);
    const std::int64_t nodes = other_nodes + 1;
    const std::int64_t budget = std::min(room / share_of_disk, most_bytes) / nodes;
    // Buffers that were filled before a step down still come in, and must not force the next one.
    const std::int64_t step = budget + std::min<std::int64_t>(room / 32 / nodes, 1 << 20);
    // The job itself may be filling the disk.
    const bool has_room_for_calls = size <= std::min({budget, free / share_of_disk / nodes, file_size_limit() / 4});
    const Detail due = size > budget + 2 * step ? Detail::none
                       : size > budget + step   ? Detail::sums_by_folder
                       : has_room_for_calls     ? Detail::calls
                                                : Detail::sums_by_file;
    for (Detail seen = detail; seen < due;) {
        if (detail.compare_exchange_weak(seen, due)) {
            constexpr std::string_view kinds[] = {"", "summed", "folded", "full"};
            Text<32> fields;
            fields.field("kind", kinds[static_cast<std::size_t>(due)]);
            write_frame(fd, FieldsFrame(FrameKind::note, 0, fields.view()).frame());
            return;
        }
    }
}

int TraceFile::append(const Frame& frame) {
    const FrameKind kind = frame.header.kind;
    // Anything else would bring back a trace that was deleted.
    if (kind == FrameKind::run || kind == FrameKind::process) {
        create_private(path.c_str());
    }
    const BriefFile file(path.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW);
    if (file.fd() < 0) {
        return static_cast<int>(-file.fd());
    }
    struct stat status{};
    kernel(SYS_fstat, file.fd(), &status);
    const std::int64_t size = status.st_size + bytes_of(frame);
    if (size > file_size_limit()) {
        return EFBIG;
    }
    const std::int64_t free = free_bytes(file.fd());
    if (free < last_bytes && kind != FrameKind::run && kind != FrameKind::note) {
        return ENOSPC;
    }
    const int failure = write_frame(file.fd(), frame);
    if (failure == 0 && kind != FrameKind::run) {
        keep_to_budget(file.fd(), size, free);
    }
    return failure;
}

int TraceFile::append_fields(FrameKind kind, int process, std::string_view fields) {
    return append(FieldsFrame(kind, process, fields).frame());
}

} // namespace iosage::trace
