#include "base/stop_signals.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/unfinished.h"

namespace iosage::inline base {
namespace {

std::atomic<int> stop_signal = 0;
std::atomic<bool> continued = false;
std::atomic<bool> signalled = false;

void note(int signal) {
    signalled = true;
    if (signal == SIGCONT) {
        continued = true;
    } else if (signal != SIGCHLD) {
        stop_signal = signal;
    }
}

} // namespace

StopSignals::StopSignals() {
    for (const int signal : ending_signals) {
        handle(signal);
    }
    handle(SIGCHLD);
    handle(SIGCONT);
}

void StopSignals::handle(int signal) {
    struct sigaction& before = before_[signal];
    ::sigaction(signal, nullptr, &before);
    // Under nohup a hang-up is ignored, and must stay so. So must a warning that the job script ignores.
    const bool may_be_ignored = signal == SIGHUP || signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGXCPU;
    if (!may_be_ignored || before.sa_handler != SIG_IGN) {
        struct sigaction action{};
        action.sa_handler = note;
        action.sa_flags = SA_RESTART;
        ::sigaction(signal, &action, nullptr);
    }
}

StopSignals::~StopSignals() {
    for (const auto& [signal, before] : before_) {
        ::sigaction(signal, &before, nullptr);
    }
}

void stop_if_asked() {
    if (const int signal = stop_signal.exchange(0); signal != 0) {
        throw Interrupted{signal};
    }
}

bool was_suspended() {
    return continued.exchange(false);
}

void await_signal(double seconds) {
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!signalled.exchange(false)) {
        double whole = 0;
        const double fraction = std::modf(std::max(seconds, 0.0), &whole);
        const timespec time{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
        sigset_t during = before;
        ::sigdelset(&during, SIGCHLD);
        ::ppoll(nullptr, 0, &time, &during);
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace iosage::inline base
