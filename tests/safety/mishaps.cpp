#include "safety/mishaps.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "base/descriptor.h"
#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing {
namespace {

struct Pipe {
    Pipe() {
        std::array<int, 2> ends{-1, -1};
        std::ignore = ::pipe2(ends.data(), O_CLOEXEC);
        reading = Descriptor(ends[0]);
        writing = Descriptor(ends[1]);
    }
    Descriptor reading;
    Descriptor writing;
};

/// A mishap that cannot be arranged must fail the test.
void require(bool is_done) {
    if (!is_done) {
        ::_exit(99);
    }
}

/// Makes a system call fail if one of its arguments passes a test.
void refuse(std::uint32_t call, std::uint32_t argument, std::uint16_t test, std::uint32_t value, std::uint32_t error) {
    const std::uint32_t argument_at = offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t);
    std::array<sock_filter, 6> steps{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, call},
                                      {BPF_LD | BPF_W | BPF_ABS, 0, 0, argument_at},
                                      {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), 0, 1, value},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog filter{steps.size(), steps.data()};
    require(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

/// In the child.
void arrange(const Mishap& mishap) {
    require(::geteuid() != 0 || ::prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0);
    // What started the tests may have ignored them.
    for (const int signal : {SIGINT, SIGHUP, SIGPIPE, SIGXFSZ}) {
        std::ignore = std::signal(signal, mishap.ignores_signal && signal == mishap.signal ? SIG_IGN : SIG_DFL);
    }
    if (mishap.room) {
        const rlimit limit{*mishap.room, *mishap.room};
        require(::setrlimit(RLIMIT_FSIZE, &limit) == 0);
    }
    if (mishap.signal != 0) {
        const int watch = ::inotify_init();
        require(::inotify_add_watch(watch, mishap.watched.c_str(), mishap.events | IN_ONESHOT) >= 0 &&
                ::fcntl(watch, F_SETOWN, ::getpid()) == 0 && ::fcntl(watch, F_SETSIG, mishap.signal) == 0 &&
                ::fcntl(watch, F_SETFL, O_ASYNC) == 0);
    }
    if (mishap.lacks_unnamed_files) {
        refuse(SYS_openat, 2, BPF_JSET, O_TMPFILE & ~O_DIRECTORY, EOPNOTSUPP);
    }
    if (mishap.lacks_locks) {
        refuse(SYS_fcntl, 1, BPF_JEQ, F_GETLK, ENOSYS);
    }
}

} // namespace

Aftermath run_with(const Mishap& mishap, std::vector<std::string> arguments, const std::string& folder) {
    const Descriptor output =
        mishap.standard_output == Mishap::Output::closed_pipe
            ? Pipe().writing
            : Descriptor(::open(mishap.standard_output == Mishap::Output::full_device ? "/dev/full" : "/dev/null",
                                O_WRONLY | O_CLOEXEC));
    // A file would have no room for them.
    Pipe messages;
    const auto prepare = [&] {
        ::dup2(output.get(), STDOUT_FILENO);
        require(::chdir(folder.c_str()) == 0);
        arrange(mishap);
    };
    arguments.insert(arguments.begin(), program_path());
    const std::map<std::string, std::string> variables{{"HOME", folder},
                                                       {"TMPDIR", folder},
                                                       {"XDG_CACHE_HOME", folder + "/cache"},
                                                       {"XDG_CONFIG_HOME", folder},
                                                       {"IOSAGE_SITE", "/dev/null"}};
    ChildProcess child({arguments, variables, messages.writing.get(), prepare});
    messages.writing = Descriptor();
    std::string text;
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0; (count = ::read(messages.reading.get(), chunk.data(), chunk.size())) > 0;) {
        text.append(chunk.data(), count);
    }
    return {child.wait(), text};
}

Tree tree_of(const std::string& folder) {
    Tree tree;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        tree[entry.path().lexically_relative(folder)] = entry.is_regular_file() ? read_file(entry.path()) : "";
    }
    return tree;
}

} // namespace iosage::testing
