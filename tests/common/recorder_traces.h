#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "common/files.h"
#include "core/events.h"

namespace iosage::testing {

/// An event with names in place of numbers, so that those of two traces can be compared.
struct RecordedCall {
    std::int64_t rank = 0;
    std::string name;
    EventLayer layer = EventLayer::posix;
    Operation operation = Operation::none;
    std::string file;
    Nanoseconds start = 0;
    Nanoseconds duration = 0;
    std::int64_t size = 0;
    std::int64_t offset = unknown_offset;
    Whence whence = Whence::start;
    bool appends = false;

    bool operator==(const RecordedCall&) const = default;
};
std::ostream& operator<<(std::ostream& out, const RecordedCall& call);

struct Recording {
    TraceInfo info;
    Catalogue::Entries entries;
    std::vector<RecordedCall> calls;
    std::vector<PartReport> reports;

    [[nodiscard]] std::vector<RecordedCall> of_rank(std::int64_t rank) const;
    [[nodiscard]] std::vector<RecordedCall> named(const std::string& name) const;
    [[nodiscard]] std::vector<std::size_t> cut_parts() const;
    [[nodiscard]] bool is_within_limits() const;
};

/// "tests/traces/recorder/NAME".
std::string recorder_example(const std::string& name);
/// Copies an example's own files, but not its text, into the folder.
void copy_recorder_example(const std::string& name, TempFolder& folder);
Recording read_recording(const std::string& path);
bool is_recorder_trace(const std::string& path);

} // namespace iosage::testing
