#pragma once

#include <atomic>

#include "lane.h"

namespace iosage::tracer {

class Recorder;

enum class Phase : int { fresh, starting, tracing, stopped };

/// What a child must not inherit. The kernel zeroes it on every kind of fork but vfork.
struct Process {
    std::atomic<Phase> phase;
    int pid;
    std::atomic<Recorder*> recorders;
    std::atomic<bool> has_exited;
};

struct Settings {
    TracePath trace;
    LanePath lanes;
    bool samples_stacks = true;
    /// What reading the clock adds to a call's time. For a call that only touches a buffer, that is most of it.
    std::int64_t clock_cost = 0;
};

// NOLINTBEGIN(bugprone-dynamic-static-initializers)
extern constinit Process* this_process;
extern constinit Settings settings;
// NOLINTEND(bugprone-dynamic-static-initializers)

/// Allocates nothing, since another library's constructor or an allocator may get here first.
bool start_tracing();

inline bool is_tracing() {
    return this_process->phase.load(std::memory_order_acquire) == Phase::tracing || start_tracing();
}

/// False in the child of a vfork, which must leave alone the memory that it shares with its parent.
bool owns_its_memory();

/// Saves all that the process has recorded, before it ends or becomes another program.
void finish_program(bool execs, int status);

/// Tells the reader of something that the trace cannot show.
void note(std::string_view kind, std::string_view subject);

/// Ends the tracing of this process after a failure to save.
void stop_tracing(int error);

} // namespace iosage::tracer
