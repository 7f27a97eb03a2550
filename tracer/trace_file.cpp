#include "trace_file.h"

#include <sys/statfs.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>

#include "kernel.h"

namespace iosage::tracer {
namespace {

constexpr std::uint64_t file_limit_signal = std::uint64_t{1} << (SIGXFSZ - 1);

bool is_nearly_full(long fd) {
    constexpr std::uint64_t reserve = 64U << 20U;
    struct statfs space{};
    if (kernel(SYS_fstatfs, fd, &space) != 0) {
        return false;
    }
    const auto block = static_cast<std::uint64_t>(space.f_bsize);
    return space.f_bavail * block < std::min(reserve, space.f_blocks * block / 4);
}

iovec piece(const void* bytes, std::size_t length) {
    return {const_cast<void*>(bytes), length};
}

} // namespace

QuietFileLimit::QuietFileLimit() {
    kernel(SYS_rt_sigprocmask, SIG_BLOCK, &file_limit_signal, &mask_, sizeof mask_);
}

QuietFileLimit::~QuietFileLimit() {
    kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask_, 0, sizeof mask_);
}

long QuietFileLimit::absorb(long result) {
    if (result == -EFBIG) {
        const timespec at_once{};
        kernel(SYS_rt_sigtimedwait, &file_limit_signal, 0, &at_once, sizeof file_limit_signal);
    }
    return result;
}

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

int append_frame(const char* path, iotrace::FrameHeader header, std::string_view content, std::string_view more) {
    using iotrace::FrameKind;
    // Anything else would bring back a trace that was deleted.
    const bool may_create = header.kind == FrameKind::run || header.kind == FrameKind::process;
    const BriefFile file(path, O_WRONLY | O_APPEND | (may_create ? O_CREAT : 0), 0666);
    if (file.fd() < 0) {
        return static_cast<int>(-file.fd());
    }
    if ((header.kind == FrameKind::records || header.kind == FrameKind::sample) && is_nearly_full(file.fd())) {
        return ENOSPC;
    }
    header.length = static_cast<std::uint32_t>(content.size() + more.size());
    const std::uint32_t trailer = iotrace::frame_trailer(header.length);
    const iovec pieces[] = {piece(&header, sizeof header), piece(content.data(), content.size()),
                            piece(more.data(), more.size()), piece(&trailer, sizeof trailer)};
    const QuietFileLimit quiet;
    const long written = QuietFileLimit::absorb(kernel(SYS_writev, file.fd(), &pieces[0], std::size(pieces)));
    if (written < 0) {
        return static_cast<int>(-written);
    }
    return static_cast<std::size_t>(written) == sizeof header + header.length + sizeof trailer ? 0 : ENOSPC;
}

int append_fields(const char* path, iotrace::FrameKind kind, int process, std::string_view fields) {
    Text<32> time;
    return append_frame(path, {.kind = kind, .process = process}, time.field("time", now()).view(), fields);
}

} // namespace iosage::tracer
