#pragma once

#include "tune/job_runner.h"

namespace iosage::tune {

/// Finds all that one guarded run writes, in the copy and elsewhere.
class JobOutputs {
public:
    /// Call it just before the run, so that what the set-up has made is no output. `folder` is where the job starts.
    JobOutputs(const process::FolderCopy& copy, const sandbox::Sandbox& sandbox, const std::string& folder,
               const std::vector<std::string>& ignored);

    /// Fills in `written` and `removed_bytes`, and warns of outputs that cannot be compared.
    void collect(JobRun& run) const;

private:
    /// From the job's own folder, if it lies in the copy.
    [[nodiscard]] std::string name_of(const std::string& path) const;
    [[nodiscard]] bool counts(const std::string& name) const;
    /// `paths` are the outputs that have layouts, and the zarr stores.
    void compare_by_content(JobRun& run, const std::vector<std::string>& paths) const;
    [[nodiscard]] double traced_bytes(const Profile& profile) const;

    const process::FolderCopy& copy_;
    const sandbox::Sandbox& sandbox_;
    const std::string& folder_;
    const std::vector<std::string>& ignored_;
    process::WrittenFiles before_;
};

} // namespace iosage::tune
