#pragma once

#include "base/calendar.h"
#include "export/json_text.h"
#include "formats/syscalls/call_record.h"
#include "formats/syscalls/samples.h"

namespace iosage::exporting {

/// Writes calls and samples as objects on one line, under the keys of a system-call study's JSON.
class RecordJson {
public:
    /// A `session` that is not empty becomes `session_name`. `with_exact_time` adds `timestamp_ns`.
    explicit RecordJson(std::string_view session = "", bool with_exact_time = false);

    void write(JsonText& out, const syscalls::CallRecord& record);
    void write(JsonText& out, const syscalls::Sample& sample);

private:
    /// The fields that all calls of a thread share.
    struct Caller {
        std::optional<std::uint64_t> thread;
        std::optional<std::int64_t> process;
        std::string node;
        std::string json;
    };

    std::string_view caller_of(const syscalls::CallRecord& record);
    void finish(JsonText& out, Nanoseconds time) const;

    std::array<Caller, 64> callers_;

    std::string suffix_;
    bool with_exact_time_;
    TimeWriter times_;
    syscalls::TraitsCache traits_;
};

} // namespace iosage::exporting
