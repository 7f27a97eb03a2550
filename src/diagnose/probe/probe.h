#pragma once

#include <functional>

#include "base/units.h"
#include "core/storage_profile.h"
#include "render/format.h"
#include "support/mpi/team.h"

namespace iosage::probe {

struct ProbeRequest {
    std::string folder;
    /// The most that all ranks' files hold at any time.
    double budget_bytes = GiB;
    /// A round is made about this long, and the whole probe takes some 70 times that.
    double round_seconds = 0.3;
    std::function<void(std::size_t done, std::size_t total)> on_progress{};
};

struct ProbeResult {
    StorageProfile profile;
    double seconds = 0;
    double most_bytes = 0;
};

/// Measures the storage below a folder, in a new folder that it removes again. `team` is null for one process.
ProbeResult measure_storage(const ProbeRequest& request, mpi::Team* team);
/// For the ranks other than the first.
void help_measure(mpi::Team& team);

struct SavedProfile {
    std::string path;
    /// False if the one that was there is better.
    bool is_new = true;
};

/// Keeps the profile where the user's diagnoses find it. It replaces that mount's last, unless it is rough or had fewer
/// processes.
SavedProfile save_profile(const StorageProfile& profile, bool is_rough);

/// The JSON is the profile.
std::string render_probe(const ProbeResult& result, render::Format format, render::TextStyle style);

} // namespace iosage::probe
