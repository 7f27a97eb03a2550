#include "trace/preload/kernel.h"
#include "trace/preload/process.h"
#include "trace/preload/shield.h"

namespace iosage::trace {
namespace {

int deliver_shielded(TraceFile& trace, const Frame& frame) {
    // The keeper may succeed where we fail: the program may have lowered its limits, or changed its user or root.
    if (is_alone() && trace.append(frame) == 0) {
        return 0;
    }
    if (const std::optional<int> answer = node.pool->post(frame)) {
        return *answer;
    }
    int failure = EAGAIN;
    with_own_descriptors([&] { failure = trace.append(frame); });
    return failure;
}

} // namespace

int deliver(TraceFile& trace, const Frame& frame) {
    // A child that a signal handler has forked goes on with its parent's record.
    if (frame.header.kind == iotrace::FrameKind::records && frame.header.process != this_process->pid) {
        return 0;
    }
    int failure = 0;
    shielded([&] { failure = deliver_shielded(trace, frame); });
    return failure;
}

void note(std::string_view kind, std::string_view subject, std::string_view more_fields) {
    shielded([&] {
        Text<4352> fields;
        fields.field("kind", kind).field("subject", subject) << more_fields;
        if (node.pool != nullptr && node.pool->trace.detail != Detail::none) {
            deliver(node.pool->trace, FieldsFrame(iotrace::FrameKind::note, own_pid(), fields.view()).frame());
        }
    });
}

} // namespace iosage::trace
