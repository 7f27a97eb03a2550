#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace iosage::inline base {

struct ProgramStart {
    /// The program is looked up in PATH. No shell reads the words.
    std::vector<std::string> words;
    /// Added to our own variables, or in their place.
    std::map<std::string, std::string> environment{};
    /// Takes its output and its messages, and it then has no input. With -1 it shares ours.
    int output = -1;
    /// Runs in the child, which a program with threads may only have make system calls.
    std::function<void()> prepare{};
    /// Where it starts; empty for our own working folder.
    std::string folder{};
};

struct Termination {
    int status = 0;
    /// The signal that killed it, or 0.
    int signal = 0;

    [[nodiscard]] bool is_success() const { return status == 0 && signal == 0; }
    /// "exit status 3", "signal 9 (Killed)".
    [[nodiscard]] std::string describe() const;
};

/// A program that we started. One that still runs at the end is killed.
class ChildProcess {
public:
    /// Throws an Error if it cannot start: `not_found` if there is no such program.
    explicit ChildProcess(const ProgramStart& launch);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    [[nodiscard]] pid_t pid() const { return pid_; }
    /// Empty while it runs.
    std::optional<Termination> poll();
    Termination wait();

private:
    std::optional<Termination> reap(int options);

    pid_t pid_ = -1;
    std::optional<Termination> termination_;
};

/// A file in memory, to take a child's output.
class CapturedOutput {
public:
    CapturedOutput();

    [[nodiscard]] int fd() const { return file_.get(); }
    /// Its last 64 KiB.
    [[nodiscard]] std::string text() const;
    /// Frees the memory of all before that, but of no more than so many bytes.
    void trim(off_t most = INT64_MAX) const;

private:
    Descriptor file_;
};

/// The path of a program or library that is installed with iosage, in libexec/iosage.
std::string component_path(const std::string& name);

/// For exec: the words, and then a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& words);

/// Where PATH finds a program; empty if nowhere. A link keeps its name, which mpirun and busybox go by.
std::string locate_program(const std::string& name);
/// The same, with links resolved.
std::string find_program(const std::string& name);

} // namespace iosage::inline base
