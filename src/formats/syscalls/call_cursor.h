#pragma once

#include "base/line_reader.h"
#include "formats/syscalls/call_record.h"
#include "formats/syscalls/flat_objects.h"

namespace iosage::syscalls {

/// Steps through the calls of one file, raw or JSON.
class CallCursor {
public:
    /// Damage is noted in `report` and stepped over.
    CallCursor(const TraceFile& file, PartReport& report, std::size_t tail_bytes = 0);

    /// False at the end.
    bool advance() { return objects_ ? advance_in(*objects_) : lines_ && advance_in(*lines_); }

    /// Both are valid until the next step.
    CallRecord record;
    /// Its `session_name`, if it has one.
    std::string_view run_name;

private:
    bool advance_in(FlatObjects& objects);
    bool advance_in(LineReader& lines);

    const TraceFile& file_;
    PartReport& report_;
    std::optional<FlatObjects> objects_;
    std::optional<FileStream> stream_;
    std::optional<LineReader> lines_;
};

} // namespace iosage::syscalls
