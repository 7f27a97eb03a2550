#pragma once

#include "core/summarise/profile_builder.h"
#include "core/summarise/scan.h"
#include "explore/aggregate/aggregate_builder.h"
#include "explore/aggregate/diagnosed_aggregate.h"
#include "support/mpi/team.h"

// Sums a trace up in several processes, with the result of one.
namespace iosage::explore {

/// A run of a trace's parts.
struct Share {
    std::size_t first = 0;
    std::size_t count = 0;
    /// What the whole has reached already. Starting there keeps the partial aggregate small.
    AggregateBuilder::Doublings doublings;
};

/// Returns bytes for `ShareMerger::add`.
std::string sum_up_share(const Trace& trace, const Share& share, const Binning& binning, unsigned threads);

class ShareMerger {
public:
    ShareMerger(const Trace& trace, const Binning& binning);

    [[nodiscard]] AggregateBuilder::Doublings doublings() const { return builder_.doublings(); }
    /// In any order.
    void add(std::string_view bytes);
    /// Call it once, when every part has been added.
    SummedTrace build(unsigned threads);

private:
    const Trace& trace_;
    AggregateBuilder builder_;
    ProfileBuilder counters_;
    Catalogue catalogue_;
    std::vector<ScannedPart> parts_;
    /// By first part. Where parts differ on a process's rank or program, the last one holds.
    std::map<std::size_t, std::vector<Process>> processes_;
};

/// What another rank needs to open the leader's trace.
struct TraceAddress {
    enum class Kind : std::uint8_t { file_or_folder, trace_files, logs };

    Kind kind = Kind::file_or_folder;
    std::vector<std::string> paths;
};

/// False for a trace of one part, or one from a pipe, which only the leader can read.
bool can_be_spread(const Trace& trace, const TraceAddress& address);

/// For the leader: sums the trace up on all ranks, each with `threads` threads.
SummedTrace aggregate_in_team(mpi::Team& team, const Trace& trace, const TraceAddress& address, const Binning& binning,
                              unsigned threads);

/// For the others. They open the trace only if they are given a share of it.
void serve_aggregation(mpi::Team& team);

} // namespace iosage::explore
