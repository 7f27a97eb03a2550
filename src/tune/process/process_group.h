#pragma once

#include <set>

#include "base/child_process.h"
#include "base/descriptor.h"

namespace iosage::process {

/// A program in a session of its own, with all that it starts. They are ended with this object, and with this
/// process even if that is killed.
class ProcessGroup {
public:
    /// With `adopts`, even a process that has left both the session and its parent stays a member.
    ProcessGroup(ProgramStart start, bool adopts);
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    ~ProcessGroup();

    /// Of the program itself; empty while it runs.
    std::optional<Termination> poll() { return leader_.poll(); }

    /// Waits at most so long for all its processes to end, and returns how many have not.
    std::size_t drain(double seconds);
    /// Asks them to end, so that a launcher can end its ranks on other nodes, and kills those that do not.
    void end();
    /// Leaves running what the program has left behind.
    void release() { is_released_ = true; }

private:
    /// Starts the guard first, and has the job name its group to it, so that the job never runs unguarded.
    ProgramStart guarded(ProgramStart start, bool adopts);

    /// Also finds those that have left the session, as MPICH's ranks do, while their parents live.
    void find_members();

    std::set<pid_t> members_;
    pid_t guard_ = -1;
    Descriptor lifeline_;
    bool is_released_ = false;
    /// Last, as `guarded` sets the others.
    ChildProcess leader_;
};

} // namespace iosage::process
