#include "guard/sandbox/supervisor.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <future>
#include <thread>

#include "base/error.h"
#include "guard/sandbox/new_files.h"
#include "trace/launch/kernel_files.h"

namespace iosage::sandbox {
namespace {

/// So that one slow server does not hold up all of a node's ranks.
constexpr int supervising_threads = 4;

void tell(int pipe, int number) {
    [[maybe_unused]] const ssize_t written = ::write(pipe, &number, sizeof number);
}

/// Starts the program, tells its number and then its status, and waits for all that it leaves behind.
[[noreturn]] void keep(const guard::Policy& policy, Supervision supervision, int pipe, std::promise<int>& listener,
                       const std::function<int()>& become) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Where Yama is on, only an ancestor may read a process's paths.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    const std::optional<NodeVisit> visit = supervision.visits_node ? std::optional<NodeVisit>(policy) : std::nullopt;
    const int calls = supervision.wants_filter ? install_filter(policy).release() : -1;
    const pid_t program = ::fork();
    if (program == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        ::_exit(become());
    }
    // Whoever reads the program's output or feeds its input must not wait for us.
    launch::close_all_but({pipe, calls});
    listener.set_value(calls);
    tell(pipe, program);
    int status = 0;
    for (pid_t ended = 0; ended != program && ended >= 0;) {
        ended = ::wait(&status);
    }
    if (visit) {
        visit->leave();
    }
    ::prctl(PR_SET_PDEATHSIG, 0);
    tell(pipe, program < 0 ? SIGKILL : status);
    while (::wait(nullptr) > 0) {
    }
    ::_exit(0);
}

/// A filter belongs to a thread, so one thread can start the program under it while the others answer for it.
[[noreturn]] void be_supervisor(const guard::Policy& policy, Supervision supervision, int pipe,
                                const std::function<int()>& become) {
    std::promise<int> listener;
    std::future<int> ready = listener.get_future();
    std::thread keeper([&] { keep(policy, supervision, pipe, listener, become); });
    if (const int calls = ready.get(); calls >= 0) {
        for (int count = 1; count < supervising_threads; ++count) {
            std::thread(supervise_calls, calls, std::cref(policy)).detach();
        }
        supervise_calls(calls, policy);
    }
    keeper.join();
    ::_exit(1);
}

} // namespace

Termination supervise(const guard::Policy& policy, Supervision supervision, const std::function<int()>& become) {
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, &before);
    const auto child_handler = std::signal(SIGCHLD, SIG_DFL);
    std::array<int, 2> ends{};
    const pid_t supervisor = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
    if (supervisor < 0) {
        throw system_error("the guard's supervisor", "start", errno);
    }
    if (supervisor == 0) {
        be_supervisor(policy, supervision, ends[1], [&] {
            static_cast<void>(std::signal(SIGCHLD, child_handler));
            ::sigprocmask(SIG_SETMASK, &before, nullptr);
            return become();
        });
    }
    launch::close_all_but({ends[0]});
    const Descriptor signals(::signalfd(-1, &all, SFD_CLOEXEC));
    const auto next_number = [&] {
        int number = 0;
        return ::read(ends[0], &number, sizeof number) == sizeof number ? number : -1;
    };
    const pid_t program = next_number();
    std::array<pollfd, 2> sources{{{ends[0], POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    while (::poll(sources.data(), sources.size(), -1) < 0 || sources[0].revents == 0) {
        signalfd_siginfo signal{};
        if (::read(signals.get(), &signal, sizeof signal) > 0 && supervision.forwards_signals && program > 0 &&
            signal.ssi_signo != SIGCHLD && static_cast<pid_t>(signal.ssi_pid) != program) {
            ::kill(program, static_cast<int>(signal.ssi_signo));
        }
    }
    const int status = next_number();
    if (status < 0 || WIFSIGNALED(status)) {
        const int signal = status < 0 ? SIGKILL : WTERMSIG(status);
        ::sigdelset(&all, signal);
        ::sigprocmask(SIG_SETMASK, &all, nullptr);
        return {0, signal};
    }
    return {WEXITSTATUS(status), 0};
}

} // namespace iosage::sandbox
