#include "base/unfinished.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/descriptor.h"

namespace iosage::inline base {
namespace {

/// `state` counts the threads that are uninterrupted, and has this bit once a signal has come. Whoever then finds
/// no such thread left ends the process, and no other can begin; so a handler needs no lock.
constexpr unsigned is_ending = 1U << 31U;
std::atomic<unsigned> state = 0;
std::atomic<int> ending_signal = 0;
thread_local int depth = 0;
pid_t program = 0;

std::mutex changing;
/// Never destroyed, as a signal may come during the exit.
std::map<std::string, int>* unfinished = nullptr;

/// With system calls alone, which are all that a signal handler may use.
void remove_entry(int parent, const char* name) {
    if (::unlinkat(parent, name, 0) == 0) {
        return;
    }
    const Descriptor folder(::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    alignas(dirent64) std::array<char, 2048> entries{};
    for (long length = 0; (length = ::syscall(SYS_getdents64, folder.get(), entries.data(), entries.size())) > 0;) {
        for (const char* at = entries.data(); at < entries.data() + length;) {
            const auto* entry = reinterpret_cast<const dirent64*>(at);
            if (const std::string_view inner = entry->d_name; inner != "." && inner != "..") {
                remove_entry(folder.get(), entry->d_name);
            }
            at += entry->d_reclen;
        }
    }
    ::unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_unfinished() {
    if (unfinished == nullptr) {
        return;
    }
    // NFS keeps a file that is open under another name, and its folder could then not be removed.
    const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    for (const auto& [path, descriptor] : *unfinished) {
        ::dup2(nowhere.get(), descriptor);
    }
    for (const auto& [path, descriptor] : *unfinished) {
        remove_entry(AT_FDCWD, path.c_str());
    }
}

/// By the signal itself, so that a shell's loop stops too.
[[noreturn]] void end_by(int signal) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    sigset_t only{};
    ::sigemptyset(&only);
    ::sigaddset(&only, signal);
    ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    static_cast<void>(std::raise(signal));
    // A container's first process is not ended by that.
    constexpr int shell_offset = 128;
    ::_exit(shell_offset + signal);
}

void on_signal(int signal) {
    // Between fork and exec, the files are the parent's.
    if (::getpid() != program) {
        end_by(signal);
    }
    if (int none = 0; ending_signal.compare_exchange_strong(none, signal) && state.fetch_or(is_ending) == 0) {
        remove_unfinished();
        end_by(signal);
    }
}

void handle(int signal, void (*handler)(int)) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        ::sigaction(signal, &action, nullptr);
    }
}

} // namespace

void remove_unfinished_on_signals() {
    program = ::getpid();
    for (const int signal : ending_signals) {
        handle(signal, on_signal);
    }
    // Ignoring it would be passed on to the programs that we start.
    handle(SIGXFSZ, [](int /*signal*/) {});
}

Uninterrupted::Uninterrupted() {
    if (depth++ > 0) {
        return;
    }
    unsigned seen = state;
    while ((seen & is_ending) != 0 || !state.compare_exchange_weak(seen, seen + 1)) {
        if ((seen & is_ending) != 0) {
            ::pause();
        }
    }
}

Uninterrupted::~Uninterrupted() {
    if (--depth > 0) {
        return;
    }
    const unsigned before = state.fetch_sub(1);
    if (before == is_ending + 1) {
        remove_unfinished();
        end_by(ending_signal);
    }
    // Going on, this thread would report the files that vanish under it.
    if ((before & is_ending) != 0) {
        for (;;) {
            ::pause();
        }
    }
}

void note_unfinished(const std::string& path, int descriptor) {
    const Uninterrupted step;
    const std::scoped_lock lock(changing);
    if (unfinished == nullptr) {
        unfinished = new std::map<std::string, int>;
    }
    (*unfinished)[path] = descriptor;
}

void forget_unfinished(const std::string& path) {
    const Uninterrupted step;
    const std::scoped_lock lock(changing);
    if (unfinished != nullptr) {
        unfinished->erase(path);
    }
}

} // namespace iosage::inline base
