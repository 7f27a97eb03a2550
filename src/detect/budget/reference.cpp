#include "detect/budget/reference.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/units.h"

namespace iosage::detect {
namespace {

/// Bytes a second. A healthy file system of the kind gives more, so a job that is far below has time to gain.
double default_rate(StorageKind kind, double processes) {
    constexpr double mebibyte = MiB;
    if (kind == StorageKind::local) {
        // Each node has its own.
        constexpr double processes_per_node = 64;
        return 500 * std::max(1.0, processes / processes_per_node) * mebibyte;
    }
    if (kind == StorageKind::nfs) {
        return 100 * mebibyte;
    }
    // Processes share their nodes' links, and in the end the servers.
    return std::min(std::max(200 * std::sqrt(processes), 10 * processes), 20.0 * 1024) * mebibyte;
}

/// Empty where the store says no more than the default.
std::optional<double> learned_rate(const JobView& job, const FileSystem& system, bool is_writing, double processes) {
    const std::optional<LearnedRate> learned =
        rate_at_scale(job.known_storage().learned, system.path, is_writing, processes);
    const double cautious = default_rate(system.kind, processes);
    if (learned && learned->rate > cautious) {
        return learned->rate;
    }
    // Jobs that are all slow must not clear another, unless no application ever got more at this scale.
    return learned && learned->best_rate < cautious ? learned->best_rate : std::nullopt;
}

} // namespace

std::optional<LearnedRate> rate_at_scale(std::span<const LearnedRate> rates, std::string_view mount, bool is_writing,
                                         double processes) {
    const LearnedRate* below = nullptr;
    const LearnedRate* above = nullptr;
    for (const LearnedRate& known : rates) {
        const LearnedRate*& side = known.processes <= processes ? below : above;
        if (known.is_writing == is_writing && known.mount == mount &&
            (side == nullptr || std::abs(known.processes - processes) < std::abs(side->processes - processes))) {
            side = &known;
        }
    }
    if (below == nullptr && above == nullptr) {
        return std::nullopt;
    }
    const LearnedRate& low = below == nullptr ? *above : *below;
    const LearnedRate& high = above == nullptr ? *below : *above;
    const double part = share_of(std::log(processes / low.processes), std::log(high.processes / low.processes));
    // Beyond the scales that were seen, fewer processes get their share and more get no more.
    const auto between = [&](double first, double last) {
        return first * std::pow(last / first, part) * std::min(1.0, processes / low.processes);
    };
    LearnedRate rate{std::string(mount), is_writing, processes, between(low.rate, high.rate)};
    if (processes >= low.processes / near_factor && processes <= high.processes * near_factor && low.best_rate &&
        high.best_rate) {
        rate.best_rate = between(*low.best_rate, *high.best_rate);
    }
    return rate;
}

Reference reference_for(const JobView& job, const FileList& files, const Behaviour& behaviour, double processes) {
    const auto time_in = [&](std::uint32_t file) {
        return job.activity().files[file].amounts[Amount::top_layer_seconds];
    };
    const FileSystem system =
        files.empty() ? FileSystem()
                      : job.file_system_of(job.activity().files[*std::ranges::max_element(files, {}, time_in)]);
    const double bytes = behaviour.amounts[Amount::bytes];
    const double written = behaviour.amounts[Amount::bytes_written];
    Reference reference{
        .mount = std::string(system.path), .kind = system.kind, .bytes = bytes, .seconds = behaviour.call_seconds};
    processes = std::max(processes, 1.0);
    const double rate = default_rate(system.kind, processes);
    if (const StorageProfile* probe = system.profile) {
        const bool is_smaller = behaviour.active_ranks > static_cast<double>(probe->processes);
        const double seconds =
            written / probe->rate(true, processes) + (bytes - written) / probe->rate(false, processes);
        // A few processes may get far less than the storage can give, which must not clear a job of many.
        if (!is_smaller || seconds <= bytes / rate) {
            reference.source = ReferenceSource::probe;
            reference.probe_time = probe->time;
            reference.probe_host = probe->host;
            reference.is_probe_smaller = is_smaller;
            reference.reference_seconds = seconds;
            return reference;
        }
    }
    for (const auto& [is_writing, amount] : {std::pair(true, written), std::pair(false, bytes - written)}) {
        const std::optional<double> learned = learned_rate(job, system, is_writing, processes);
        reference.source = learned && amount >= bytes / 2 ? ReferenceSource::peers : reference.source;
        reference.reference_seconds += amount / learned.value_or(rate);
    }
    return reference;
}

std::vector<Reference> find_references(JobView& job) {
    const KnownStorage& known = job.known_storage();
    if ((known.probed.empty() && known.site.empty()) || !job.profile().has_durations) {
        return {};
    }
    std::map<std::string_view, FileList> by_mount;
    for (const Family& family : job.families()) {
        if (const FileSystem system = job.file_system_of(job.activity().files[family.files[0]]);
            family.role == FileRole::data && system.profile != nullptr) {
            FileList& files = by_mount[system.path];
            files.insert(files.end(), family.files.begin(), family.files.end());
        }
    }
    std::vector<Reference> references;
    for (auto& [mount, files] : by_mount) {
        std::ranges::sort(files);
        if (const Behaviour behaviour = job.measure(files); behaviour.amounts[Amount::bytes] > 0) {
            references.push_back(reference_for(job, files, behaviour, behaviour.active_ranks));
        }
    }
    std::erase_if(references, [](const Reference& one) { return one.source != ReferenceSource::probe; });
    std::ranges::stable_sort(references, std::greater(), &Reference::seconds);
    return references;
}

} // namespace iosage::detect
