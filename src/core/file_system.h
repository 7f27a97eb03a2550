#pragma once

#include <span>

#include "core/job.h"
#include "core/storage_profile.h"

namespace iosage::inline core {

/// `other` is a shared file system that has no advice of its own.
enum class StorageKind : std::uint8_t { unknown, local, other, lustre, gpfs, cephfs, beegfs, nfs, daos };

/// From a mount's type, such as "fuse.ceph-fuse" or "nfs4", or from a kind's own name.
StorageKind storage_kind(std::string_view type);
/// "cephfs".
std::string_view name_of(StorageKind kind);
/// "CephFS", "a local disk".
std::string_view title_of(StorageKind kind);

constexpr bool is_shared(StorageKind kind) {
    return kind > StorageKind::local;
}
/// Many nodes get more from it than one.
constexpr bool is_parallel(StorageKind kind) {
    return kind > StorageKind::other && kind != StorageKind::nfs;
}
/// It tells how a file is striped.
constexpr bool has_layouts(StorageKind kind) {
    return kind == StorageKind::lustre || kind == StorageKind::cephfs || kind == StorageKind::beegfs;
}

/// One extent of a file, with its own striping.
struct StripeComponent {
    std::int64_t stripe_size = 0;
    std::int64_t pattern = -1;
    std::int64_t flags = -1;
    std::int64_t extent_start = 0;
    std::int64_t extent_end = -1; ///< Exclusive; -1 is the end of the file.
    std::int64_t mirror_id = -1;
    std::string pool{};
    /// One per stripe. -1 is none in particular, as on CephFS, which spreads each stripe over all its servers.
    std::vector<std::int64_t> targets{};
};

struct StripeLayout {
    /// The file's record.
    std::uint64_t id = 0;
    std::int64_t rank = 0;
    std::vector<StripeComponent> components;
    /// The storage targets of the whole file system. Of Darshan's records, only version 1 counts them.
    std::optional<std::int64_t> file_system_targets{};
    StorageKind system = StorageKind::lustre;
};

/// What a site file says about the storage below a path.
struct SiteFileSystem {
    std::string path;
    std::string type;
    std::optional<double> storage_targets;
    /// The default, for logs without Lustre records.
    std::optional<double> stripe_count;
    /// Bytes per second that it can move, and that the link to it can.
    std::optional<double> bandwidth{};
    std::optional<double> network_bandwidth{};
    std::optional<double> latency_seconds{};
    std::optional<StorageProfile> profile{};
};

/// What a file system has given jobs of about one size that nothing slowed, in bytes a second.
struct LearnedRate {
    std::string mount;
    bool is_writing = false;
    double processes = 1;
    double rate = 0;
    /// That of the fastest application. Empty unless so many unrelated ones ran that the storage must be the limit.
    std::optional<double> best_rate{};
};

/// What is known of a machine's storage, apart from any job.
struct KnownStorage {
    std::span<const SiteFileSystem> site{};
    /// The user's own.
    std::span<const StorageProfile> probed{};
    /// From a fleet's store.
    std::span<const LearnedRate> learned{};
};

struct FileSystem {
    /// Where it is mounted, or the site's path. Empty if neither is known.
    std::string_view path;
    /// As the site or the mount table has it.
    std::string_view type;
    StorageKind kind = StorageKind::unknown;
    /// Null unless it has been probed.
    const StorageProfile* profile = nullptr;
};

/// A job's file systems. It points into the job and into what is known.
class FileSystems {
public:
    explicit FileSystems(const Job& job, KnownStorage known = {});

    /// The longest path first.
    [[nodiscard]] const std::vector<FileSystem>& all() const { return systems_; }
    [[nodiscard]] const FileSystem& of(std::string_view path) const;

private:
    std::vector<FileSystem> systems_;
};

} // namespace iosage::inline core
