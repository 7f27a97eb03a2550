#pragma once

#include "base/channel.h"
#include "base/child_process.h"
#include "base/descriptor.h"
#include "guard/check/marks.h"

namespace iosage::sandbox {

/// What the user has consented to.
struct Exceptions {
    /// Paths or a shell's patterns, from the working folder, of what a job may change or remove.
    std::vector<std::string> disposable;
    /// Programs that may run although the guard cannot follow them.
    std::vector<std::string> unguarded;
};

/// A call or a program that the guard has stopped.
struct Refused {
    guard::Refusal kind;
    std::string program;
    /// A path, or what is special about the program.
    std::string detail;

    /// Programs often go on rightly after the other kinds.
    [[nodiscard]] bool is_fatal() const;
};

/// Keeps programs from changing anything that existed outside the copy of a job's folder, and clears what they make
/// there.
class Sandbox {
public:
    Sandbox(const std::string& copy, const Exceptions& exceptions);
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    /// The start of the same program under the guard. It may also write in `scratch`.
    [[nodiscard]] ProgramStart guarded(ProgramStart start, const std::string& scratch = "") const;

    /// Since they were last taken.
    [[nodiscard]] std::vector<Refused> refused() const;
    [[nodiscard]] std::vector<Refused> take_refused() const;

    /// These tell of all programs since the last `clear`.
    [[nodiscard]] std::vector<std::string> written_files(guard::Mark mark) const;
    /// By node, one of the new files that only that node can remove.
    [[nodiscard]] std::map<std::string, std::string> files_on_other_nodes() const;

    /// Removes the new files, and starts a new run.
    void clear();

private:
    void add(guard::Field field, std::string_view value);
    void start_cleaner();
    [[nodiscard]] std::string policy_of_run() const;

    std::string state_;
    std::string node_folder_;
    std::string policy_;
    std::size_t run_ = 0;
    Descriptor lock_;
    Channel cleaner_{"the guard's cleaner"};
};

} // namespace iosage::sandbox
