#pragma once

#include <string_view>

#include "format.h"
#include "text.h"

namespace iosage::tracer {

/// The variables through which `iosage run` configures the library. The first is the trace's path less its ending.
inline constexpr char trace_variable[] = "IOSAGE_TRACE";
inline constexpr char no_stacks_variable[] = "IOSAGE_TRACE_NO_STACKS";

using TracePath = Text<2048>;

Text<80> node_name();
/// Unix time less that of `now`.
std::int64_t clock_offset();

/// The fields that a file's first frame must have.
template <class Fields> Fields& describe_node(Fields& fields) {
    return fields.field("node", node_name().view()).field("clock", clock_offset());
}

/// PREFIX.NODE.iotrace. All processes of a node append to this one file.
TracePath trace_of_this_node(std::string_view prefix);

/// Both return 0 or an error number. Records give way, with ENOSPC, while the disk still has room for the program.
int append_frame(const char* path, iotrace::FrameHeader header, std::string_view content, std::string_view more = {});
int append_fields(const char* path, iotrace::FrameKind kind, int process, std::string_view fields);

/// Keeps a limit on the size of files from killing the program over a write of ours.
class QuietFileLimit {
public:
    QuietFileLimit();
    QuietFileLimit(const QuietFileLimit&) = delete;
    QuietFileLimit& operator=(const QuietFileLimit&) = delete;
    ~QuietFileLimit();

    /// Takes a system call's result, and the signal that may have come with it.
    static long absorb(long result);

private:
    std::uint64_t mask_ = 0;
};

} // namespace iosage::tracer
