#pragma once

#include <mutex>

#include "core/profile.h"
#include "core/summarise/stream_counters.h"

namespace iosage::inline core {

/// Sums a trace's POSIX, STDIO and MPI-IO calls up to the records that Darshan would have written, one per
/// file and process. Counters that events cannot give are "not measured".
class ProfileBuilder {
public:
    [[nodiscard]] ObserverSource observer();
    /// The streams of a part. Those of parts that another process has read may be put here.
    std::vector<StreamCounters>& streams_of(std::size_t part) { return parts_[part]; }
    /// Call it once, after the scan.
    Profile build(const ScanResult& scanned);

private:
    class Part;
    /// A file and its new name.
    using Rename = std::pair<std::uint32_t, std::uint32_t>;

    std::mutex mutex_;
    std::map<std::size_t, std::vector<StreamCounters>> parts_;
    std::vector<Rename> renames_;
};

Profile summarise(const Trace& trace, unsigned threads);

} // namespace iosage::inline core
