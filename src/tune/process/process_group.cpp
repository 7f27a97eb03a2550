#include "tune/process/process_group.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/calendar.h"
#include "base/folders.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"

namespace iosage::process {
namespace {

/// Time for a launcher to end its ranks; a longer one delays each time-out.
constexpr unsigned grace_seconds = 3;

/// Ends the group once the far end of the pipe closes, which only our death does.
[[noreturn]] void guard(const std::array<int, 2>& pipe) {
    ::setsid();
    // It must hold none of our locks, nor a pipe that somebody reads to its end.
    ::dup2(pipe[0], STDIN_FILENO);
    ::close(pipe[1]);
    constexpr int descriptors_in_use = 256;
    for (int fd = 1; fd < descriptors_in_use; ++fd) {
        ::close(fd);
    }
    pid_t group = 0;
    while (::read(STDIN_FILENO, &group, sizeof group) < 0 && errno == EINTR) {
    }
    for (char byte = 0; ::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
    }
    if (group > 1 && ::kill(-group, SIGTERM) == 0) {
        ::sleep(1);
        ::kill(-group, SIGKILL);
    }
    ::_exit(0);
}

struct ProcessIds {
    pid_t process = 0;
    pid_t parent = 0;
    pid_t session = 0;
};

std::vector<ProcessIds> all_processes() {
    std::vector<ProcessIds> processes;
    for (const FolderEntry& folder : list_folder("/proc")) {
        const auto process = parse_integer(folder.name());
        const std::string line = process ? launch::read_kernel_file(folder.path + "/stat") : "";
        const std::vector<std::string_view> words = split_words(std::string_view(line).substr(line.rfind(')') + 1));
        if (process && words.size() > 3) {
            processes.push_back({static_cast<pid_t>(*process), static_cast<pid_t>(parse_integer(words[1]).value_or(0)),
                                 static_cast<pid_t>(parse_integer(words[3]).value_or(0))});
        }
    }
    return processes;
}

} // namespace

ProcessGroup::ProcessGroup(ProgramStart start, bool adopts) : leader_(guarded(std::move(start), adopts)) {}

ProgramStart ProcessGroup::guarded(ProgramStart start, bool adopts) {
    ::prctl(PR_SET_CHILD_SUBREAPER, adopts ? 1 : 0);
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
        const Descriptor near_end(ends[0]);
        lifeline_ = Descriptor(ends[1]);
        if ((guard_ = ::fork()) == 0) {
            guard(ends);
        }
    }
    start.prepare = [lifeline = guard_ > 0 ? lifeline_.get() : -1, before = std::move(start.prepare)] {
        if (before) {
            before();
        }
        const pid_t group = ::setsid();
        [[maybe_unused]] const ssize_t written = ::write(lifeline, &group, sizeof group);
    };
    return start;
}

ProcessGroup::~ProcessGroup() {
    if (!is_released_) {
        end();
    }
    ::prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (guard_ > 0) {
        ::kill(guard_, SIGKILL);
        ::waitpid(guard_, nullptr, 0);
    }
}

void ProcessGroup::find_members() {
    const std::vector<ProcessIds> processes = all_processes();
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (const ProcessIds& one : processes) {
            // We may have inherited children from a shell, but those are in our own session.
            const bool is_adopted = one.parent == ::getpid() && one.process != guard_ && one.session != ::getsid(0);
            if (is_adopted || one.session == leader_.pid() || members_.contains(one.parent)) {
                has_grown = members_.insert(one.process).second || has_grown;
            }
        }
    }
    std::erase_if(members_, [&](pid_t process) {
        const bool has_ended = !launch::is_alive(process);
        if (has_ended && process != leader_.pid()) {
            ::waitpid(process, nullptr, WNOHANG);
        }
        return has_ended;
    });
}

std::size_t ProcessGroup::drain(double seconds) {
    const Stopwatch waited;
    for (find_members(); !members_.empty() && waited.seconds() < seconds; find_members()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return members_.size();
}

void ProcessGroup::end() {
    find_members();
    for (const int signal : {SIGTERM, SIGKILL, SIGKILL}) {
        if (members_.empty()) {
            break;
        }
        ::kill(-leader_.pid(), signal);
        for (const pid_t process : members_) {
            // A second signal makes some launchers give up on their ranks.
            if (::getpgid(process) != leader_.pid()) {
                ::kill(process, signal);
            }
        }
        drain(signal == SIGTERM ? grace_seconds : 1);
    }
    is_released_ = true;
}

} // namespace iosage::process
