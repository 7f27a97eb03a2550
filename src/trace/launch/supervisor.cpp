#include "trace/launch/supervisor.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

namespace iosage::launch {
namespace {

int stop_signal = 0;

void remember(int signal) {
    stop_signal = signal == SIGINT || signal == SIGTERM || signal == SIGHUP ? signal : stop_signal;
}

/// Holds signals back, so that they can be waited for.
class HeldSignals {
public:
    HeldSignals() {
        ::sigfillset(&held_);
        // The shell must see us stop with the program.
        for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) {
            ::sigdelset(&held_, signal);
        }
        ::sigprocmask(SIG_BLOCK, &held_, &mask_before_);
        // If it is ignored, a child's status is thrown away.
        child_handler_ = std::signal(SIGCHLD, SIG_DFL);
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals() {
        const timespec at_once{};
        for (int signal = 0; (signal = ::sigtimedwait(&held_, nullptr, &at_once)) > 0;) {
            remember(signal);
        }
        restore();
    }

    void restore() const {
        static_cast<void>(std::signal(SIGCHLD, child_handler_));
        ::sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
    }

    [[nodiscard]] siginfo_t next() const {
        siginfo_t signal{};
        remember(::sigwaitinfo(&held_, &signal));
        return signal;
    }

private:
    sigset_t held_{};
    sigset_t mask_before_{};
    void (*child_handler_)(int) = nullptr;
};

} // namespace

Termination supervise(ProgramStart launch) {
    const HeldSignals signals;
    launch.prepare = [&signals] {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        signals.restore();
    };
    ChildProcess child(launch);
    while (!child.poll()) {
        // What comes from the terminal, or from the child to its group, has reached the child too.
        const siginfo_t signal = signals.next();
        const bool has_reached_child =
            signal.si_code == SI_KERNEL
                ? signal.si_signo == SIGINT || signal.si_signo == SIGQUIT || signal.si_signo == SIGWINCH
                : signal.si_pid == child.pid();
        if (signal.si_signo != 0 && signal.si_signo != SIGCHLD && !has_reached_child) {
            ::kill(child.pid(), signal.si_signo);
        }
    }
    return child.wait();
}

int last_stop_signal() {
    return stop_signal;
}

int pass_on(Termination termination) {
    if (termination.signal == 0) {
        return termination.status;
    }
    // Our core file would replace the program's.
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::prctl(PR_SET_DUMPABLE, 0);
    static_cast<void>(std::signal(termination.signal, SIG_DFL));
    static_cast<void>(std::raise(termination.signal));
    constexpr int shell_offset = 128;
    return shell_offset + termination.signal;
}

} // namespace iosage::launch
