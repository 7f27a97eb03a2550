#pragma once

#include "explore/aggregate/aggregate_builder.h"
#include "support/mpi/team.h"

namespace iosage::explore {

/// What another rank needs to open the leader's trace.
struct TraceAddress {
    enum class Kind : std::uint8_t { file_or_folder, trace_files, logs };

    Kind kind = Kind::file_or_folder;
    std::vector<std::string> paths;
};

/// False for a trace of one part, or one from a pipe, which only the leader can read.
bool can_be_spread(const Trace& trace, const TraceAddress& address);

/// For the leader: sums the trace up on all ranks, each with `threads` threads.
Aggregate aggregate_in_team(mpi::Team& team, const Trace& trace, const TraceAddress& address, const Binning& binning,
                            unsigned threads);

/// For the others. They open the trace only if they are given a share of it.
void serve_aggregation(mpi::Team& team);

} // namespace iosage::explore
