#pragma once

#include <array>
#include <csignal>
#include <string>

namespace iosage::inline base {

/// Those that ask a program to end. Schedulers warn with the last three.
inline constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2};

/// For programs, never for a library: a signal that ends the process first removes all that is noted as unfinished,
/// and a file that passes `ulimit -f` is an error like a full disk. Signals that are ignored stay so.
void remove_unfinished_on_signals();

/// While any exists, such a signal waits. It is for a few calls to the file system, and must not wait for a thread.
class Uninterrupted {
public:
    Uninterrupted();
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();
};

/// A file, with the descriptor that has it open, or a folder with all in it.
void note_unfinished(const std::string& path, int descriptor = -1);
void forget_unfinished(const std::string& path);

} // namespace iosage::inline base
