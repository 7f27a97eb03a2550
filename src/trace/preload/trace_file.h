#pragma once

#include <atomic>
#include <string_view>

#include "trace/preload/iotrace.h"
#include "trace/preload/spool.h"
#include "trace/preload/text.h"

namespace iosage::trace {

/// The variables through which `iosage run` configures the library. The first is the trace's path less its extension.
inline constexpr char trace_variable[] = "IOSAGE_TRACE";
inline constexpr char no_stacks_variable[] = "IOSAGE_TRACE_NO_STACKS";
inline constexpr char budget_variable[] = "IOSAGE_TRACE_BUDGET";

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

/// The bytes that `budget_variable` allows, or INT64_MAX if it holds no whole number.
std::int64_t budget_in_environment();

/// What is kept of the calls. It only ever goes down this list, as the trace uses up its budget.
enum class Detail : std::uint8_t { calls, sums_by_file, sums_by_folder, none };

struct Frame {
    iotrace::FrameHeader header;
    /// In two parts, as a ring has it.
    std::string_view content[2];
    /// Nobody may be left to write it out later, or a reader waits for it.
    bool is_urgent = false;
};

/// A frame of fields, which gets the present time.
class FieldsFrame {
public:
    FieldsFrame(iotrace::FrameKind kind, int process, std::string_view fields);
    [[nodiscard]] Frame frame(bool is_urgent = false) const { return {header_, {time_.view(), fields_}, is_urgent}; }

private:
    iotrace::FrameHeader header_;
    Text<32> time_;
    std::string_view fields_;
};

/// A node's trace, with its budget on the disk. Frames go straight to a local disk, and through the spool to any other.
struct TraceFile {
    TracePath path;
    /// For the calls of all nodes, if that is less than their share of the disk.
    std::int64_t most_bytes = INT64_MAX;
    /// What was free when we first wrote, with what the trace held then.
    std::atomic<std::int64_t> room;
    std::atomic<std::int64_t> other_nodes;
    std::atomic<Detail> detail;
    /// The file's size, and the disk's free bytes when we last asked.
    std::atomic<std::int64_t> size;
    std::atomic<std::int64_t> free;
    std::atomic<std::int64_t> last_asked;
    /// Our system calls on the file.
    std::atomic<std::int64_t> calls;
    Spool spool;

    /// These return 0 or an error number, and need a descriptor. A new file is for its owner alone.
    int append(const Frame& frame);
    int append_fields(iotrace::FrameKind kind, int process, std::string_view fields, bool is_urgent = false);
    /// Writes out what the spool holds.
    int flush();

private:
    /// Returns the bytes written, or the negated error number.
    std::int64_t write(std::span<const iovec> pieces, bool may_take_last_bytes);
    int append_directly(std::span<const iovec> pieces, iotrace::FrameKind kind);
    int append_to_spool(std::span<const iovec> pieces, const Frame& frame);
    void keep_to_budget();
};

/// The program's limit on the size of files, past which a write of ours would kill it.
std::int64_t file_size_limit();

} // namespace iosage::trace
