#include "detect/reference.h"

#include <algorithm>
#include <map>

namespace iosage::detect {

std::vector<Reference> find_references(JobView& job) {
    const KnownStorage& known = job.known_storage();
    if ((known.probed.empty() && known.site.empty()) || !job.profile().has_durations) {
        return {};
    }
    std::map<std::string_view, std::pair<FileSystem, FileList>> by_mount;
    for (const Family& family : job.families()) {
        if (const FileSystem system = job.file_system_of(job.activity().files[family.files[0]]);
            family.role == FileRole::data && system.profile != nullptr) {
            FileList& files = by_mount.try_emplace(system.path, system, FileList()).first->second.second;
            files.insert(files.end(), family.files.begin(), family.files.end());
        }
    }
    std::vector<Reference> references;
    for (auto& [mount, use] : by_mount) {
        auto& [system, files] = use;
        std::ranges::sort(files);
        const Behaviour behaviour = job.measure(files);
        const double bytes = behaviour.amounts[Amount::bytes];
        const double written = behaviour.amounts[Amount::bytes_written];
        const auto rate = [&, &profile = *system.profile](bool writes) {
            return profile.rate(writes, behaviour.active_ranks);
        };
        if (bytes > 0) {
            references.push_back({std::string(mount), system.kind, system.profile->time, system.profile->host,
                                  behaviour.active_ranks > static_cast<double>(system.profile->processes), bytes,
                                  behaviour.slowest_seconds, written / rate(true) + (bytes - written) / rate(false)});
        }
    }
    std::ranges::stable_sort(references, std::greater(), &Reference::seconds);
    return references;
}

} // namespace iosage::detect
