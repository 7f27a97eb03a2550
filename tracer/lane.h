#pragma once

#include <atomic>

#include "trace_file.h"

namespace iosage::tracer {

/// A ring of records that one thread fills. It is a file in /dev/shm, so that the node's keeper can save what
/// a killed process leaves. Both save without a lock: a reader takes each byte from the first frame that has it.
struct Lane {
    static constexpr std::uint64_t ring_bytes = 64U << 10U;
    /// A call with all that announces it. It is written in one piece, and wrapped around afterwards.
    static constexpr std::uint64_t longest_entry = 2560;

    /// Bytes since the lane began. Both lie between records.
    std::atomic<std::uint64_t> filled;
    std::atomic<std::uint64_t> saved;
    std::uint64_t id;
    int process;
    /// Calls were dropped, and the lane does not say so yet.
    bool lacks_calls;
    TracePath trace;
    char ring[ring_bytes + longest_entry];

    /// Returns 0 or an error number.
    int save();
};

using LanePath = Text<128>;

/// What the folders of all this user's runs on this node start with.
LanePath lane_folder_prefix();
/// Holds a file PROCESS.ID for each lane of a trace.
LanePath lane_folder(const TracePath& trace);

/// Whether an open folder is the user's own, as one of a known name in /dev/shm need not be.
bool is_own_folder(long fd);

} // namespace iosage::tracer
