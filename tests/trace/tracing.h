#pragma once

#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing {

struct SeenCall {
    Event event;
    Call call;
    /// Within the test's folder.
    std::string file;
    std::string target;
    Process process;
    std::int64_t thread = 0;
};
using Calls = std::vector<SeenCall>;

/// Calls and bytes.
using Sum = std::pair<std::int64_t, std::int64_t>;

Calls calls_in(const std::string& trace, const std::string& folder);

class Tracing : public ::testing::Test {
protected:
    /// Builds a file of tests/trace/programs, and returns the program's path.
    std::string build(const std::string& source, const std::vector<std::string>& flags = {});

    /// Runs `iosage run` in a folder of its own, and reads the trace.
    Outcome trace(const std::vector<std::string>& command, const std::vector<std::string>& options = {},
                  const std::vector<std::string>& environment = {});
    /// In another folder.
    Outcome run_plain(const std::vector<std::string>& command);

    /// Runs a script in the same folder, with $IOSAGE and $TRACE set.
    Outcome shell(const std::string& script);

    /// Of the files whose names start so.
    [[nodiscard]] Sum sum(const std::string& file, Operation operation, EventLayer layer = EventLayer::posix) const;
    /// Runs the command under strace, and compares the calls that move, seek and sync those files.
    void expect_same_as_strace(const std::vector<std::string>& command, const std::string& file);

    [[nodiscard]] std::string traces() const { return tools / "trace"; }
    [[nodiscard]] Node diagnosis() const { return run_iosage({traces(), "--format", "json"}).json(); }
    /// With the times of a stored probe, so that what is worth changing does not depend on this machine's speed.
    [[nodiscard]] std::string report_on_slow_storage() const {
        return run_iosage({traces(), "--as-on", source_path("tests/stored/storage-profile-1.json")}).out;
    }
    [[nodiscard]] std::string warnings() const { return join(diagnosis().at("warnings").texts(), "\n"); }
    /// The number of calls that the warnings say are missing.
    [[nodiscard]] std::int64_t missing_calls() const;
    [[nodiscard]] std::vector<std::string> patterns() const { return detected(shipped().diagnose(traces()).diagnosis); }

    TempFolder tools;
    TempFolder work;
    TempFolder plain;
    Calls calls;
};

/// The launcher, with what lets Open MPI run as root and on few cores.
std::vector<std::string> mpi_launch(int ranks);
extern const std::vector<std::string> mpi_environment;

std::vector<std::string> operator+(std::vector<std::string> first, const std::vector<std::string>& second);

} // namespace iosage::testing
