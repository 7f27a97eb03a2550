#include "detect/observation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/paths.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/behaviour_features.h"
#include "detect/total_features.h"

namespace iosage::detect {
namespace {

/// A family is judged by itself from this share of the job's bytes or I/O time on.
constexpr double major_share = 0.25;
constexpr std::size_t most_remembered = 8;
/// Below this per rank, a family that is only read or written is a log or a settings file.
constexpr auto least_data_bytes = static_cast<double>(4 * MiB);

/// Time that counts whatever the files are. Start-up and console output must pass a higher
/// bar, since every short job spends much of its time on them.
struct CostBar {
    double seconds;
    double share_of_run;
};
constexpr CostBar data_bar{1, 0.05};
constexpr CostBar overhead_bar{10, 0.1};

double calls_in(const Amounts& amounts) {
    return amounts[Amount::requests] + amounts[Amount::metadata_calls];
}

/// Tracers that time no calls see no syncs either, so only a sync that is there says something.
std::vector<float> features_of(const Behaviour& behaviour, const Profile& profile) {
    std::vector<float> values = encode_behaviour(behaviour);
    for (std::size_t index = 0; !profile.has_durations && index < values.size(); ++index) {
        const std::string_view name = behaviour_features()[index].name;
        if (contains(name, "_time_") || (name.starts_with("sync") && values[index] == 0)) {
            values[index] = NAN;
        }
    }
    return values;
}

/// Of the paper's features, those that are measured or derived from the calls' durations.
bool needs_durations(std::string_view name) {
    return contains(name, "_TIME") || contains(name, "_RANK") || contains(name, "_time_") || contains(name, "_bw_") ||
           name.ends_with("_imbalance") || name == "io_active_fraction";
}

} // namespace

JobView::JobView(const Profile& profile, KnownStorage known, const Libraries* libraries)
    : profile_(profile), known_(known), activity_(join_files(profile)),
      sampled_(libraries == nullptr ? SampledTime() : charge_samples(profile, *libraries, activity_)),
      families_(group_families(activity_)), meter_(activity_) {
    FileList files(activity_.files.size());
    std::iota(files.begin(), files.end(), 0U);
    whole_ = data_ = measure(files);
    io_seconds_ = std::min(whole_.slowest_seconds, profile.job.runtime_seconds.value_or(INFINITY));
    if (std::erase_if(files, [&](std::uint32_t file) { return activity_.files[file].role != FileRole::data; }) > 0) {
        data_ = measure(files);
    }
}

const FileSystems& JobView::file_systems() const {
    return file_systems_ ? *file_systems_ : file_systems_.emplace(profile_.job, known_);
}

double JobView::paced_seconds(const FileUse& file) const {
    double seconds = 0;
    for (const RankUse& use : activity_.uses_of(file)) {
        const bool is_paced = use.rank == RankUse::everyone || use.rank == whole_.slowest_rank;
        seconds += is_paced && use.layer == file.time_layer ? use.seconds : 0;
    }
    for (const SampledUse& use : activity_.sampled_uses_of(file)) {
        seconds += use.rank == whole_.slowest_rank ? use.time.sum() : 0;
    }
    return seconds * share_of(io_seconds_, whole_.slowest_seconds);
}

FileSystem JobView::file_system_of(const FileUse& file) const {
    if (const auto& projection = profile_.projection) {
        return {projection->storage.mount, projection->storage.type, storage_kind(projection->storage.type),
                &projection->storage};
    }
    // A number in place of a name lies under no mount.
    const FileSystem& mounted = file_systems().of(is_anonymised(file.name) ? "" : file.name);
    const StorageKind shown = file.layout != nullptr                              ? file.layout->system
                              : file.modules.has_any({Module::dfs, Module::daos}) ? StorageKind::daos
                                                                                  : mounted.kind;
    const bool is_by_site = std::ranges::any_of(
        known_.site, [&](const SiteFileSystem& site) { return !site.type.empty() && lies_in(file.name, site.path); });
    return shown == mounted.kind || is_by_site ? mounted : FileSystem{"", name_of(shown), shown};
}

Behaviour JobView::measure(const FileList& files) {
    for (const auto& [known, behaviour] : measured_) {
        if (known == files) {
            return behaviour;
        }
    }
    if (measured_.size() == most_remembered) {
        measured_.pop_back();
    }
    return measured_.emplace_back(files, meter_.measure(files)).second;
}

bool JobView::matters(const Family& family) {
    // Most families are too small to matter even if one rank spent all their time.
    if (!matters(family, family.amounts[Amount::top_layer_seconds], 0)) {
        return false;
    }
    const Behaviour behaviour = measure(family.files);
    return matters(family, behaviour.slowest_seconds, behaviour.active_ranks);
}

bool JobView::matters(const Family& family, double slowest_seconds, double active_ranks) const {
    const Amounts& amounts = family.amounts;
    const bool is_minor_traffic =
        amounts[Amount::bytes] < least_data_bytes * active_ranks &&
        amounts[Amount::metadata_calls] + amounts[Amount::syncs] < amounts[Amount::requests] / 4;
    const CostBar bar = family.role == FileRole::data ? data_bar : overhead_bar;
    const double run = profile_.job.runtime_seconds.value_or(io_seconds_);
    if (slowest_seconds >= std::max(bar.seconds, bar.share_of_run * run)) {
        return true;
    }
    const double share_of_effort = profile_.has_durations ? share_of(slowest_seconds, io_seconds_)
                                                          : share_of(calls_in(amounts), calls_in(data_.amounts));
    return family.role == FileRole::data &&
           (share_of(amounts[Amount::bytes], data_.amounts[Amount::bytes]) >= major_share ||
            (share_of_effort >= major_share && !is_minor_traffic));
}

Scope JobView::scope_of(const FileList& files) {
    Scope scope{std::nullopt, measure(files), {}};
    Behaviour& behaviour = scope.behaviour;
    // One rank's files are no imbalance when the other ranks do as much in files of other names.
    const double share = share_of(behaviour.amounts[Amount::bytes], data_.amounts[Amount::bytes]);
    if (behaviour.concentration && data_.concentration && share > 0) {
        behaviour.concentration = std::min(*behaviour.concentration, *data_.concentration / share);
    }
    scope.features = features_of(behaviour, profile_);
    return scope;
}

Observation JobView::observe(bool with_totals) {
    Observation observation;
    if (activity_.files.empty()) {
        return observation;
    }
    if (with_totals) {
        const std::vector<double> totals = total_features(profile_);
        observation.totals.assign(totals.begin(), totals.end());
        for (std::size_t index = 0; !profile_.has_durations && index < totals.size(); ++index) {
            observation.totals[index] = needs_durations(total_feature_names()[index]) ? NAN : observation.totals[index];
        }
    }
    observation.scopes.push_back({std::nullopt, data_, features_of(data_, profile_)});
    for (std::size_t index = 0; index < families_.size(); ++index) {
        const Family& family = families_[index];
        const bool is_whole_job =
            family.role == FileRole::data && family.amounts[Amount::files] == data_.amounts[Amount::files];
        if (!is_whole_job && matters(family)) {
            observation.scopes.push_back(scope_of(family.files));
            observation.scopes.back().family = index;
        }
    }
    return observation;
}

} // namespace iosage::detect
