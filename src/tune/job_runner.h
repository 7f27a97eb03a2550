#pragma once

#include <memory>

#include "core/profile.h"
#include "guard/sandbox/sandbox.h"
#include "tune/equal_work.h"
#include "tune/process/folder_copy.h"
#include "tune/process/timed_run.h"
#include "tune/process/written_files.h"
#include "tune/speedup.h"

namespace iosage::tune {

/// What surrounds each run. The commands are for sh, and are not timed.
struct RunRules {
    std::string setup;
    std::string cleanup;
    /// Files that each run must write; without a check of the user's, with the same checksums.
    std::vector<std::string> outputs;
    /// Must succeed after each run of the candidate.
    std::string check;
    /// Must print the same after each run of either side.
    std::string check_same;
    std::optional<double> timeout_seconds;
    /// These concern a job in a copy. The patterns are of files that need not be equal, such as logs.
    std::vector<std::string> ignored_outputs;
    sandbox::Exceptions exceptions;
    /// Where the results will be written. A traced run that reads one of these files is an error.
    std::vector<std::string> reports;

    [[nodiscard]] bool has_own_check() const { return !check.empty() || !check_same.empty(); }
};

/// One way to run a job.
struct Variant {
    std::vector<std::string> words;
    /// For people.
    std::string description;
    process::Overlay files{};
    /// In place of the rules'.
    std::optional<double> timeout_seconds{};
};

std::vector<std::string> shell_words(const std::string& command);
/// The words that may name files: of the command itself, or of those in the text that it gives to sh.
std::vector<std::string> arguments_of(const std::vector<std::string>& words);

struct JobRun {
    process::TimedRun timed;
    /// How it failed, to follow its side's name; empty if it did not.
    std::string fault;
    std::string fault_output;
    /// The guard has stopped it; then `advice` says what to do. Otherwise that may say how the guard hindered it.
    bool is_refused = false;
    std::string advice;
    /// Those that the rules name.
    process::WrittenFiles::Result outputs;
    /// In a copy: all that it wrote, there and elsewhere.
    Outputs written;
    /// Of such a run with a whole trace: what it wrote to files that it removed again.
    std::optional<double> removed_bytes;
    /// It wrote one of the files that the user's checks name.
    bool has_written_checked_file = false;
    /// Of a traced run. Files in the copy have their originals' names.
    std::optional<Profile> profile;
    std::vector<std::string> warnings;
};

class JobOutputs;

/// Makes single runs, each with its set-up, checks and clean-up. It needs a StopSignals.
class JobRunner {
public:
    /// Each run starts from a fresh state of `copy` and is guarded, or if that is null, in the working folder as it is.
    JobRunner(RunRules rules, process::FolderCopy* copy);

    /// Throws if the set-up or the clean-up fails.
    JobRun run(const Variant& variant, Side side, bool is_traced);

    /// Both versions of each job file in which two variants differ. A job may well copy those to its scratch folder.
    [[nodiscard]] std::vector<process::Content> changed_job_files(const Variant& one, const Variant& other) const;

    struct Build {
        /// The programs and libraries that it has written.
        process::Overlay products;
        /// How it failed, and its last words.
        std::string fault;
        std::string output;
    };
    /// Runs a command for sh, guarded, at the top of a fresh copy with these files.
    Build build(const process::Overlay& files, const std::string& command);

    /// Runs another program in the copy as it stands.
    [[nodiscard]] process::TimedRun run_tool(std::vector<std::string> words) const;

    [[nodiscard]] const RunRules& rules() const { return rules_; }
    [[nodiscard]] bool has_copy() const { return copy_ != nullptr; }
    [[nodiscard]] std::size_t runs() const { return runs_; }
    /// The mean so far, with all that surrounds a run and any time in a queue.
    [[nodiscard]] double seconds_per_run() const;

private:
    JobRun run_once(const Variant& variant, Side side, bool is_traced);
    [[nodiscard]] JobRun launch(const Variant& variant, Side side, bool is_traced) const;
    [[nodiscard]] process::TimedRun run_program(ProgramStart start, process::Purpose purpose,
                                                std::optional<double> timeout, const std::string& scratch) const;
    /// Returns whether the run may count.
    bool passes(JobRun& run, std::string_view subject, const process::TimedRun& result) const;
    void audit(JobRun& run, const process::WrittenFiles& outputs, const JobOutputs* all, Side side) const;
    [[nodiscard]] process::TimedRun run_helper(const std::string& command, Side side,
                                               const std::string& scratch = "") const;
    void require(std::string_view option, const std::string& command, Side side) const;
    [[nodiscard]] ProgramStart start_of(std::vector<std::string> words, Side side) const;
    [[nodiscard]] std::string relocate(const std::string& text) const;

    RunRules rules_;
    process::FolderCopy* copy_;
    /// Null without a copy.
    std::unique_ptr<sandbox::Sandbox> sandbox_;
    std::string folder_;
    std::size_t runs_ = 0;
    double seconds_ = 0;
};

/// The last lines that a program printed.
std::string last_lines(std::string_view output);

} // namespace iosage::tune
