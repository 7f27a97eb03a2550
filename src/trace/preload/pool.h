#pragma once

#include <optional>

#include "trace/preload/lane.h"

namespace iosage::trace {

using PoolPath = Text<128>;

/// Tells apart the containers of a node, which may share /dev/shm and yet number their processes apart. 0 if unknown.
std::int64_t process_namespace();
/// What the pools of all this user's runs on this node start with.
PoolPath pool_prefix();
PoolPath pool_path(const TracePath& trace);

/// What all that write a node's trace share, as one file in /dev/shm. A program maps it when it starts and its
/// children inherit that, so no thread needs a descriptor later: it has the keeper write for it.
struct Pool {
    static constexpr std::uint32_t most_lanes = 1536;
    static constexpr std::uint32_t most_watchers = 1024;

    /// Holds a frame for the keeper to write.
    struct Mailbox {
        enum Step : std::uint32_t { idle, posted, taken, answered, abandoned };

        /// A thread, or 0.
        std::atomic<int> sender;
        std::atomic<std::uint32_t> step;
        int failure;
        bool is_urgent;
        iotrace::FrameHeader header;
        char content[Lane::ring_bytes];
    };

    std::uint64_t layout;
    /// Counts the claims, so that none slips in while the pool closes. It is odd once the pool is closed.
    alignas(64) std::atomic<std::uint64_t> claims;
    std::atomic<std::uint32_t> wakeups;
    /// Goes up as the keeper works.
    std::atomic<std::uint32_t> heartbeat;
    std::atomic<bool> has_keeper;
    std::atomic<int> keeper;
    /// Goes up when a reader is about to look for the samples; the keeper follows with the second once they are saved.
    std::atomic<std::uint32_t> samples_wanted;
    std::atomic<std::uint32_t> samples_saved;
    /// Of the lanes that were given back, and yet to be noted in the trace.
    std::atomic<std::uint64_t> lost;
    std::atomic<std::uint64_t> unfinished;
    /// For each lane 0, its process, or the negated process that is clearing it after that died.
    std::atomic<int> owners[most_lanes];
    /// Whether /dev/shm has set the lane's pages aside.
    std::atomic<bool> is_backed[most_lanes];
    /// The processes of `iosage run`, which keep the pool open without a lane.
    std::atomic<int> watchers[most_watchers];
    Mailbox mailboxes[3];
    /// It comes last, as the ring of its spool gets its pages only when it is needed.
    TraceFile trace;

    /// Whether it is the file in /dev/shm.
    [[nodiscard]] bool is_shared() const { return layout != 0; }
    [[nodiscard]] bool is_closed() const { return claims % 2 == 1; }
    /// Call it after entering a process in `owners` or `watchers`. False if the pool has closed first.
    bool confirm_claim() { return claims.fetch_add(2) % 2 == 0; }
    /// Closes and removes it unless it is in use. Returns whether it is closed.
    bool try_to_close(FrameWriter write);

    /// Takes over a lane's counts of missing calls.
    void collect_losses(Lane& lane);
    void note_losses(FrameWriter write);
    /// Notes the calls that the trace has cost a shared file system since the last such note.
    void note_load(FrameWriter write);
    /// Whether a process has a lane here, or watches.
    [[nodiscard]] bool knows(int process) const;

    void wake_keeper();
    void wait_for_wakeup(std::uint32_t heard, std::int64_t nanoseconds);
    /// Has the keeper write a frame. Returns 0 or an error number, and nothing if no keeper answers.
    std::optional<int> post(const Frame& frame);
    /// For the keeper.
    void answer_posts();
};

/// A pool as one process has mapped it.
struct PoolMapping {
    /// Null if there is none.
    Pool* pool = nullptr;
    Lane* lanes = nullptr;
    std::uint32_t lane_count = 0;
    std::size_t bytes = 0;
    /// This process made it, and must start the keeper.
    bool is_new = false;

    /// Both need a descriptor. The first makes the pool unless an open one is there, if /dev/shm can spare the room.
    static PoolMapping join(const TracePath& trace, std::int64_t budget);
    static PoolMapping open(const char* path);
    /// For a process that cannot join one: it is closed, and only holds the trace's budget and the losses.
    static PoolMapping own(const TracePath& trace, std::int64_t budget);
    void unmap();

    /// Null if none is free.
    [[nodiscard]] Lane* claim_lane(int process) const;
    [[nodiscard]] bool holds(const Lane* lane) const { return lane >= lanes && lane < lanes + lane_count; }
    /// It must be drained.
    void give_back(Lane& lane) const;
};

/// A `FrameWriter` for iosage's own processes, whose descriptors are their own.
inline int append_directly(TraceFile& trace, const Frame& frame) {
    return trace.append(frame);
}

} // namespace iosage::trace
