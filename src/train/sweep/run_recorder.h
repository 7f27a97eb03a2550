#pragma once

#include "base/child_process.h"
#include "train/sweep/plan.h"

namespace iosage::train {

struct RecorderSettings {
    /// Words, in which {ranks} stands for the number of ranks. Empty for the launcher of the MPI that we were built
    /// with.
    std::string launcher;
    bool with_darshan = false;
    /// Darshan's library, unless the workload program is linked with it.
    std::string preload;
};

struct Demand {
    double scratch_bytes = 0;
    double record_bytes = 0;
};

/// Runs the workload program under the tracer or Darshan.
class RunRecorder {
public:
    /// Throws if the program was not built, or the launcher cannot serve.
    explicit RunRecorder(RecorderSettings settings);

    /// Throws if the program does not understand a step.
    [[nodiscard]] Demand demand_of(const PlannedRun& run, const std::string& plan_source) const;
    /// Both folders exist, are empty and have absolute paths. Throws an Error if the run fails.
    void record(const PlannedRun& run, const std::string& scratch, const std::string& folder) const;

    /// What `record` leaves to be read: the folder itself, or a log in it.
    [[nodiscard]] std::string result_in(const std::string& folder) const;
    [[nodiscard]] bool uses_darshan() const { return settings_.with_darshan; }

private:
    [[nodiscard]] ProgramStart launch_of(const PlannedRun& run, const std::string& scratch,
                                         const std::string& folder) const;

    RecorderSettings settings_;
    std::string program_;
};

} // namespace iosage::train
