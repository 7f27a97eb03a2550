#pragma once

#include "advise/job_setup.h"
#include "detect/diagnosis.h"
#include "tune/job_runner.h"

namespace iosage::tune {

/// The files of `now` that the copy cannot take from the original: those that differ from `original`, and those that
/// name the job's folder, which would lead a run back into it.
process::Overlay overlay_of(const advise::JobFolder& original, const advise::JobFolder& now,
                            const process::FolderCopy& copy);

/// Adds the files that hold the findings' lines, if they lie below `root`. Returns warnings about the others.
std::vector<std::string> add_traced_sources(advise::JobFolder& folder, const detect::Diagnosis& diagnosis,
                                            const std::string& root);

/// What a patch makes of the copy's files. Throws if it does not apply.
process::Overlay overlay_of_patch(const std::string& patch_path, process::FolderCopy& copy, const JobRunner& runner);

/// A unified diff for `patch -p1` between two states of the same files.
std::string patch_between(const advise::JobFolder& original, const advise::JobFolder& now);

/// Writes the changed files, each of which is whole at any moment, and returns the backups' paths. Changes nothing
/// if one of them is no longer as in `original`.
std::vector<std::string> replace_job_files(const advise::JobFolder& original, const advise::JobFolder& now);

} // namespace iosage::tune
