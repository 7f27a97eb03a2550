#pragma once

#include "detect/families.h"
#include "detect/sampled/libraries.h"

namespace iosage::detect {

/// A sample that belongs to a file.
struct Charge {
    /// Into the job's Activity.
    std::uint32_t file = 0;
    std::uint32_t rank = 0;
    /// Null for a page fault, and for a call that the user's code makes itself.
    const Library* library = nullptr;
    /// `none` in a traced call, unless that formats or parses text.
    Work work = Work::none;
    const RunSample* sample = nullptr;
    bool is_slow_compressor = false;

    /// The call's own timer has these seconds already.
    [[nodiscard]] bool is_timed() const { return sample->state.is_in_call; }
};

/// The seconds of one rank that belong to no file.
struct OtherTime {
    double computing = 0;
    double in_mpi = 0;
    double waiting_for_loader = 0;
    /// In traced calls, with the tracer's own work around them.
    double in_calls = 0;
    bool is_loader_worker = false;
};

/// What the samples of a run add to its calls.
struct SampledTime {
    /// By their files.
    std::vector<Charge> charges;
    /// What stands for the starts of a script's short commands, which end before a sample could find them.
    std::vector<RunSample> starts;
    /// By the ranks' numbers.
    std::map<std::int64_t, OtherTime> others;

    [[nodiscard]] std::span<const Charge> of(std::uint32_t file) const;
    /// Of the rank for which they are most, among the charges of these files that `counts` holds for.
    [[nodiscard]] double seconds_in(const FileList& files, const std::function<bool(const Charge&)>& counts) const;
};

/// Null for work that is no I/O.
double TimeParts::* part_of(Work work);

/// Gives each sample in an I/O library to a file, and adds its time to that file's in `activity`.
SampledTime charge_samples(const Profile& profile, const Libraries& libraries, Activity& activity);

} // namespace iosage::detect
