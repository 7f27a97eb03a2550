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

} // namespace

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
    double rate = default_rate(system.kind, processes);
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
    // Peers that are all slow, as other runs of a slow program are, must not clear it.
    if (const double of_peers = job.known_storage().peer_rate * processes / job.activity().processes; of_peers > rate) {
        reference.source = ReferenceSource::peers;
        rate = of_peers;
    }
    reference.reference_seconds = bytes / rate;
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
