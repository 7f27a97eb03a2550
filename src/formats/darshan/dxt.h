#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input_file.h"
#include "core/events.h"
#include "core/profile.h"
#include "core/record.h"

namespace iosage::darshan {

/// One rank's trace of one file.
struct DxtRecord {
    Module module = Module::dxt_posix;
    RecordId id = 0;
    std::int64_t rank = 0;
    std::string host;
    std::int64_t writes = 0;
    std::int64_t reads = 0;
};

struct DxtSegment {
    bool is_write = false;
    /// Counts from 0 in each direction.
    std::int64_t index = 0;
    std::int64_t offset = -1; ///< -1 if unknown.
    std::int64_t length = 0;
    double start = 0;
    double end = 0;
    std::optional<std::uint64_t> thread;
};

struct DxtVisitor {
    std::function<void(const DxtRecord&)> on_record;
    std::function<void(const DxtRecord&, const DxtSegment&)> on_segment;
};

/// Streams a log's DXT records in constant memory: each record, then its writes, then its reads.
/// Returns warnings about what was damaged.
std::vector<std::string> read_dxt(const InputFile& log, ModuleSet modules, const DxtVisitor& visitor);

/// Where a log stands in a job that left several.
struct LogPlace {
    std::int64_t first_rank = 0;
    double delay_seconds = 0;
};

/// A log's DXT segments as events. It points into the log and into its profile, which gives the names.
std::unique_ptr<Trace> open_dxt_trace(const InputFile& log, const Profile& profile, LogPlace place = {});

} // namespace iosage::darshan
