#pragma once

#include "detect/observation.h"

namespace iosage::detect {

/// A job's work on one probed file system, beside what the probe got from it.
struct Reference {
    std::string mount;
    StorageKind kind = StorageKind::unknown;
    /// Of the probe, in Unix time.
    double probe_time = 0;
    std::string probe_host;
    /// It had fewer processes than the job has at work there, so the storage may give the job more.
    bool is_probe_smaller = false;
    double bytes = 0;
    /// The slowest rank's.
    double seconds = 0;
    /// What those bytes take in large requests, for as many processes.
    double reference_seconds = 0;
};

/// The costliest first.
std::vector<Reference> find_references(JobView& job);

} // namespace iosage::detect
