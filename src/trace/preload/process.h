#pragma once

#include <atomic>

#include "trace/preload/pool.h"

namespace iosage::trace {

class Recorder;

enum class Phase : int { fresh, starting, tracing, stopped };

/// What a child must not inherit. The kernel zeroes it on every kind of fork but vfork.
struct Process {
    std::atomic<Phase> phase;
    int pid;
    /// The trace had room to say that it began. Otherwise its calls are only counted.
    bool is_announced;
    /// Exits and execs that are under way. Each call is then saved at once.
    std::atomic<int> endings;
    std::atomic<Recorder*> recorders;
    /// The lane that has the keeper write the exit if the process is killed.
    std::atomic<Lane*> first_lane;
    std::atomic<bool> has_private_lanes;
};

struct Settings {
    TracePath trace;
    std::int64_t budget = 0;
    bool samples_stacks = false;
    /// What reading the clock adds to a call's time. For a call that only touches a buffer, that is most of it.
    std::int64_t clock_cost = 0;
};

// NOLINTBEGIN(bugprone-dynamic-static-initializers)
extern constinit Process* this_process;
extern constinit Settings settings;
/// The node's pool, or else a closed one of this process's own, without lanes.
extern constinit PoolMapping node;
// NOLINTEND(bugprone-dynamic-static-initializers)

/// Allocates nothing, since another library's constructor or an allocator may get here first.
bool start_tracing();

inline bool is_tracing() {
    return this_process->phase.load(std::memory_order_acquire) == Phase::tracing || start_tracing();
}

/// False in the child of a vfork, which must leave alone the memory that it shares with its parent.
bool owns_its_memory();

/// In the child of a fork.
void forget_parent();

/// Saves all that the process has recorded, before it ends or becomes another program. Returns whether it did.
bool finish_program(bool execs, int status);
/// After that, if the exec has failed.
void resume_program();

/// The library's `FrameWriter`. It takes no descriptor that the program could notice.
int deliver(TraceFile& trace, const Frame& frame);

/// Tells the reader of something that the trace cannot show.
void note(std::string_view kind, std::string_view subject, std::string_view more_fields = "");

} // namespace iosage::trace
