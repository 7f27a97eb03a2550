#pragma once

#include <string>
#include <vector>

#include "detect/observation.h"

namespace iosage::detect {

/// A job within this factor of a reference has nothing to gain from it. Rounds of one probe differ by as much.
inline constexpr double near_factor = 2;

/// The first that is at hand is used.
enum class ReferenceSource : std::uint8_t { probe, peers, by_kind };
inline constexpr std::array<std::string_view, 3> reference_source_names{"probe", "peers", "default"};

/// A job's work on one file system, beside what that storage can do.
struct Reference {
    ReferenceSource source = ReferenceSource::by_kind;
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

/// Between two learned scales it follows a power law. Empty if nothing was learned of that file system and direction.
std::optional<LearnedRate> rate_at_scale(std::span<const LearnedRate> rates, std::string_view mount, bool is_writing,
                                         double processes);

/// For files that lie on one file system, if so many processes moved their bytes.
Reference reference_for(const JobView& job, const FileList& files, const Behaviour& behaviour, double processes);

/// One for each probed file system, the costliest first.
std::vector<Reference> find_references(JobView& job);

} // namespace iosage::detect
