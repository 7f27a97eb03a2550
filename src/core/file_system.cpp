#include "core/file_system.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

struct KindOfStorage {
    std::string_view name;
    std::string_view title;
    std::string_view mount_types;
};

/// In the order of `StorageKind`. Darshan gives "rootfs" for every mount that it does not list, so that is unknown.
constexpr auto kinds_of_storage = std::to_array<KindOfStorage>({
    {"unknown", "an unknown file system", ""},
    {"local", "a local disk", "ext2 ext3 ext4 xfs btrfs zfs f2fs tmpfs ramfs overlay"},
    {"other", "a shared file system",
     "dvs dwfs panfs wekafs pvfs2 cifs smb3 afs glusterfs fuse.glusterfs fuse.quobyte"},
    {"lustre", "Lustre", ""},
    {"gpfs", "GPFS", "mmfs"},
    {"cephfs", "CephFS", "ceph fuse.ceph fuse.ceph-fuse"},
    {"beegfs", "BeeGFS", "beegfs_nodev beegfs_ondemand fhgfs"},
    {"nfs", "NFS", "nfs3 nfs4"},
    {"daos", "DAOS", "fuse.daos dfuse"},
});

/// A local disk is one node's, though all nodes have its path.
bool is_profile_of(const StorageProfile& profile, const FileSystem& system, const Job& job) {
    return profile.mount == system.path && profile.type == system.type &&
           (is_shared(system.kind) || std::ranges::count(job.nodes, profile.host) > 0);
}

} // namespace

StorageKind storage_kind(std::string_view type) {
    const std::string lower = lower_case(type);
    const auto* const found = std::ranges::find_if(kinds_of_storage, [&](const KindOfStorage& kind) {
        return lower == kind.name || (!lower.empty() && is_among(lower, kind.mount_types));
    });
    return found == kinds_of_storage.end() ? StorageKind::unknown
                                           : static_cast<StorageKind>(found - kinds_of_storage.begin());
}

std::string_view name_of(StorageKind kind) {
    return kinds_of_storage[static_cast<std::size_t>(kind)].name;
}

std::string_view title_of(StorageKind kind) {
    return kinds_of_storage[static_cast<std::size_t>(kind)].title;
}

FileSystems::FileSystems(const Job& job, KnownStorage known) {
    for (const Mount mount : job.mounts.entries()) {
        FileSystem& system = systems_.emplace_back(FileSystem{mount.point, mount.type, storage_kind(mount.type)});
        const auto own =
            std::ranges::find_if(known.probed, [&](const auto& one) { return is_profile_of(one, system, job); });
        system.profile = own == known.probed.end() ? nullptr : &*own;
    }
    // Of mounts at one place, such as an automounter's and its NFS, the shared one is on top.
    const auto order = [](const FileSystem& system) { return std::pair(system.path.size(), system.kind); };
    std::ranges::stable_sort(systems_, std::greater(), order);
    // What the site says outranks the mount table, for all below its path.
    std::vector<const SiteFileSystem*> described;
    for (const SiteFileSystem& site : known.site) {
        described.push_back(&site);
    }
    std::ranges::stable_sort(described, {}, [](const SiteFileSystem* site) { return site->path.size(); });
    for (const SiteFileSystem* site : described) {
        if (FileSystem mounted = of(site->path); mounted.path != site->path) {
            mounted.path = site->path;
            systems_.insert(std::ranges::upper_bound(systems_, order(mounted), std::greater(), order), mounted);
        }
        for (FileSystem& system : systems_) {
            if (lies_in(system.path, site->path) && !site->type.empty()) {
                system.type = site->type;
                system.kind = storage_kind(site->type);
            }
            // Another mount below the path is other storage.
            system.profile = system.path == site->path && site->profile ? &*site->profile : system.profile;
        }
    }
}

const FileSystem& FileSystems::of(std::string_view path) const {
    static const FileSystem unknown;
    const auto found =
        std::ranges::find_if(systems_, [&](const FileSystem& system) { return lies_in(path, system.path); });
    return found == systems_.end() ? unknown : *found;
}

} // namespace iosage::inline core
