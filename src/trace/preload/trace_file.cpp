#include "trace/preload/trace_file.h"

#include <linux/magic.h>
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
std::int64_t free_bytes(const struct statfs& space) {
    constexpr std::int64_t endless = std::int64_t{1} << 60;
    const double bytes = static_cast<double>(space.f_bavail) * static_cast<double>(space.f_bsize);
    return space.f_blocks == 0 ? endless : static_cast<std::int64_t>(std::min(bytes, static_cast<double>(endless)));
}

bool is_local_disk(const struct statfs& space) {
    // Old headers lack the last three: XFS, OverlayFS and ZFS.
    constexpr std::uint32_t kinds[] = {EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC, RAMFS_MAGIC,
                                       0x58465342,       0x794C7630,        0x2FC12FC1};
    return std::count(std::begin(kinds), std::end(kinds), static_cast<std::uint32_t>(space.f_type)) > 0;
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

std::int64_t bytes_of(std::span<const iovec> pieces) {
    std::size_t bytes = 0;
    for (const iovec& piece : pieces) {
        bytes += piece.iov_len;
    }
    return static_cast<std::int64_t>(bytes);
}

/// Returns the system calls that it has made.
int create_private(const char* path) {
    constexpr int mode = 0600;
    const BriefFile file(path, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (file.fd() < 0) {
        return 1;
    }
    // The umask may have taken the owner's rights.
    kernel(SYS_fchmod, file.fd(), mode);
    return 3;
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

void TraceFile::keep_to_budget() {
    const std::int64_t used = size + static_cast<std::int64_t>(spool.waiting());
    std::int64_t unknown = 0;
    room.compare_exchange_strong(unknown, free + used);
    const std::int64_t nodes = other_nodes + 1;
    const std::int64_t budget = std::min(room / share_of_disk, most_bytes) / nodes;
    // Buffers that were filled before a step down still come in, and must not force the next one.
    const std::int64_t step = budget + std::min<std::int64_t>(room / 32 / nodes, 1 << 20);
    // The job itself may be filling the disk.
    const bool has_room_for_calls = used <= std::min({budget, free / share_of_disk / nodes, file_size_limit() / 4});
    const Detail due = used > budget + 2 * step ? Detail::none
                       : used > budget + step   ? Detail::sums_by_folder
                       : has_room_for_calls     ? Detail::calls
                                                : Detail::sums_by_file;
    for (Detail seen = detail; seen < due;) {
        if (detail.compare_exchange_weak(seen, due)) {
            constexpr std::string_view kinds[] = {"", "summed", "folded", "full"};
            append_fields(FrameKind::note, 0, Text<32>().field("kind", kinds[static_cast<std::size_t>(due)]).view());
            return;
        }
    }
}

std::int64_t TraceFile::write(std::span<const iovec> pieces, bool may_take_last_bytes) {
    // A shared file system asks all its servers for their free space.
    constexpr std::int64_t time_between_questions = 10'000'000'000;
    const BriefFile file(path.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW);
    calls += file.fd() < 0 ? 1 : 2;
    if (file.fd() < 0) {
        return file.fd();
    }
    std::int64_t before = size;
    bool is_shared = false;
    if (spool.state != Spool::State::on || now() - last_asked > time_between_questions) {
        struct stat status{};
        struct statfs space{};
        kernel(SYS_fstat, file.fd(), &status);
        kernel(SYS_fstatfs, file.fd(), &space);
        calls += 2;
        before = status.st_size;
        free = free_bytes(space);
        last_asked = now();
        is_shared = !is_local_disk(space);
    }
    if (before + bytes_of(pieces) > file_size_limit()) {
        return -EFBIG;
    }
    if (free < last_bytes && !may_take_last_bytes) {
        return -ENOSPC;
    }
    const long written = write_without_signal(file.fd(), pieces.data(), pieces.size());
    ++calls;
    size = before + std::max(written, 0L);
    if (written > 0 && is_shared) {
        spool.start();
    }
    return written;
}

int TraceFile::flush() {
    // Its holder waits for the file system, which may be slow.
    const SharedLock lock(spool.writer, 10'000'000'000);
    if (!lock || spool.waiting() == 0) {
        return lock ? 0 : EAGAIN;
    }
    iovec parts[2];
    spool.peek(parts);
    const std::int64_t written = write(parts, true);
    spool.written += static_cast<std::uint64_t>(std::max<std::int64_t>(written, 0));
    return written < 0 ? static_cast<int>(-written) : 0;
}

int TraceFile::append_directly(std::span<const iovec> pieces, FrameKind kind) {
    // Anything else would bring back a trace that was deleted.
    if (kind == FrameKind::run || kind == FrameKind::process) {
        calls += create_private(path.c_str());
    }
    const std::int64_t written = write(pieces, kind == FrameKind::run || kind == FrameKind::note);
    return written < 0 ? static_cast<int>(-written) : written == bytes_of(pieces) ? 0 : ENOSPC;
}

int TraceFile::append_to_spool(std::span<const iovec> pieces, const Frame& frame) {
    if (free < last_bytes && frame.header.kind != FrameKind::run && frame.header.kind != FrameKind::note) {
        return ENOSPC;
    }
    // Others may fill the room that we have made.
    for (int attempt = 0; !spool.add(pieces); ++attempt) {
        if (const int failure = attempt < 8 ? flush() : EAGAIN; failure != 0) {
            return failure;
        }
    }
    // The frame is safe either way, and a later attempt may succeed.
    if (frame.is_urgent || spool.is_abandoned || (spool.waiting() > Spool::ring_bytes / 2 && spool.writer == 0)) {
        flush();
    }
    return 0;
}

int TraceFile::append(const Frame& frame) {
    const auto piece = [](const void* bytes, std::size_t length) { return iovec{const_cast<void*>(bytes), length}; };
    const auto& [first, second] = frame.content;
    iotrace::FrameHeader header = frame.header;
    header.length = static_cast<std::uint32_t>(first.size() + second.size());
    const std::uint32_t trailer = iotrace::frame_trailer(header.length);
    const iovec pieces[] = {piece(&header, sizeof header), piece(first.data(), first.size()),
                            piece(second.data(), second.size()), piece(&trailer, sizeof trailer)};
    const int failure =
        spool.state == Spool::State::on ? append_to_spool(pieces, frame) : append_directly(pieces, header.kind);
    if (failure == 0 && header.kind != FrameKind::run) {
        keep_to_budget();
    }
    return failure;
}

int TraceFile::append_fields(FrameKind kind, int process, std::string_view fields, bool is_urgent) {
    return append(FieldsFrame(kind, process, fields).frame(is_urgent));
}

} // namespace iosage::trace
