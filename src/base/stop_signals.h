#pragma once

#include <csignal>
#include <map>

namespace iosage::inline base {

/// Thrown when the user or the scheduler has asked us to stop.
struct Interrupted {
    int signal = 0;
};

/// While it exists, signals that would end this process are only noted, so that it stops at a safe point and
/// cleans up.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

private:
    void handle(int signal);

    std::map<int, struct sigaction> before_;
};

/// Throws Interrupted once for each such signal.
void stop_if_asked();

/// Whether this process was suspended and continued since the last call.
bool was_suspended();

/// Sleeps until the time is over or a signal comes; the end of a child sends one. It does not sleep if one has come
/// since the last call.
void await_signal(double seconds);

} // namespace iosage::inline base
