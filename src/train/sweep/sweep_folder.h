#pragma once

#include <filesystem>

#include "base/descriptor.h"
#include "train/sweep/plan.h"

namespace iosage::train {

/// A sweep's results: runs/NAME for each finished run, and the tables. One sweep at a time may use it.
class SweepFolder {
public:
    /// Throws if the folder holds something else, or is in use.
    SweepFolder(const std::string& path, const std::string& scratch);
    SweepFolder(const SweepFolder&) = delete;
    SweepFolder& operator=(const SweepFolder&) = delete;
    ~SweepFolder();

    /// Whether that very run was finished earlier; one whose steps have changed since is not.
    [[nodiscard]] bool has(const PlannedRun& run) const;
    /// Empties the two folders below.
    void start_run() const;
    [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }
    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
    /// Makes the draft the run's folder.
    void keep(const PlannedRun& run) const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] static std::string place_of(const PlannedRun& run) { return "runs/" + run.name; }
    [[nodiscard]] double bytes_in(const std::string& place) const;

private:
    void clear() const;

    std::filesystem::path path_;
    std::filesystem::path scratch_;
    std::filesystem::path draft_;
    Descriptor lock_;
};

} // namespace iosage::train
