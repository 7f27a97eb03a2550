#include <fmt/format.h>

#include <algorithm>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/excess.h"
#include "detect/budget/reference.h"

namespace iosage::detect {
namespace {

/// Exchanging the data costs up to half as much as moving it.
constexpr double overhead_factor = 0.5;
/// Ranks of any job wait this long for each other: for the first lock, or for the last to reach a collective call.
constexpr double usual_wait_seconds = 0.25;
constexpr double small_call_bytes = 100 * KiB;

double seconds_at_reference(const JobView& job, const FileList& files, const Behaviour& behaviour) {
    return reference_for(job, files, behaviour, behaviour.active_ranks).reference_seconds;
}

/// A log does not count nodes, but one that names a shared file system is likely to come from several.
bool may_span_nodes(const JobView& job, const FileUse& file) {
    const StorageKind kind = job.file_system_of(file).kind;
    return job.profile().job.nodes.empty() ? kind != StorageKind::local
                                           : job.profile().job.nodes.size() > 1 && is_shared(kind);
}

/// CephFS and NFS stop caching a whole file that several nodes write.
bool locks_whole_files(StorageKind kind) {
    return kind == StorageKind::cephfs || kind == StorageKind::nfs;
}

Evidence describe_collisions(const JobView& job, const Finding& finding) {
    const Amounts& amounts = finding.behaviour.amounts;
    const double misaligned = share_of(amounts[Amount::misaligned_requests], amounts[Amount::requests]);
    const std::string writes =
        fmt::format("{} of {} on average", format_count(amounts[Amount::writes], "write"),
                    format_bytes(share_of(amounts[Amount::bytes_written], amounts[Amount::writes])));
    if (locks_whole_files(finding.place.kind)) {
        return {"", fmt::format("{} come from several nodes, and {} then caches none of the file", writes,
                                title_of(finding.place.kind))};
    }
    if (const auto block = block_bytes(job, finding.members); block && misaligned > 0.5) {
        return {"misaligned_share",
                fmt::format("of {}, {} start off the file system's blocks of {}", writes, format_share(misaligned),
                            format_bytes(*block)),
                misaligned};
    }
    return {"", fmt::format("{} lie between those of other ranks", writes)};
}

Evidence describe_rate(const JobView& job, const Finding& finding) {
    const Behaviour& behaviour = finding.behaviour;
    const double bytes = behaviour.amounts[Amount::bytes];
    const double rate = share_of(bytes, behaviour.call_seconds);
    const double reference = share_of(bytes, seconds_at_reference(job, finding.members, behaviour));
    return {"rate",
            fmt::format("together the ranks move {}/s, where the reference is {}/s", format_bytes(rate),
                        format_bytes(reference)),
            rate, reference};
}

} // namespace

std::optional<double> block_bytes(const JobView& job, const FileList& files) {
    // A trace does not know it, and counts against the page.
    if (files.empty() || job.profile().events) {
        return std::nullopt;
    }
    const RecordId id = job.activity().files[files[0]].id;
    for (const Record record : job.profile().table(Module::posix)) {
        if (record.id() == id && record.amount(posix::FILE_ALIGNMENT) > 1) {
            return record.amount(posix::FILE_ALIGNMENT);
        }
    }
    return std::nullopt;
}

std::optional<Finding> find_contention(JobView& job) {
    const auto is_contended = [&](const FileList& files, const Behaviour& behaviour) {
        const FileUse& first = job.activity().files[files[0]];
        const bool collides =
            first.has_colliding_writes || (locks_whole_files(job.file_system_of(first).kind) && !first.is_collective);
        // Aggregators' writes are judged by their own time: the rest is the exchange.
        const double seconds =
            behaviour.time.data + (first.is_collective && !first.is_uncombined ? 0 : behaviour.time.mpiio);
        return collides && may_span_nodes(job, first) &&
               seconds > usual_wait_seconds + near_factor * seconds_at_reference(job, files, behaviour);
    };
    auto finding = measured_finding(
        job, contention_id,
        [](const FileUse& file) {
            return file.is_shared && file.amounts[Amount::bytes_written] > file.amounts[Amount::bytes] / 4;
        },
        is_contended);
    if (finding) {
        const FileUse& first = job.activity().files[finding->members[0]];
        finding->title = "Nodes get in each other's way in a shared file";
        finding->precedence = Precedence::contention;
        finding->excess = shares_of_transfers(share_beyond_reference(job, *finding));
        finding->excess.mpiio *= first.is_collective && !first.is_uncombined ? 0 : 1;
        finding->evidence = {describe_collisions(job, *finding), describe_rate(job, *finding)};
    }
    return finding;
}

std::optional<Finding> find_collective_overhead(JobView& job) {
    const auto is_slow = [&](const FileList& files, const Behaviour& behaviour) {
        const TimeParts& time = behaviour.time;
        return time.mpiio > usual_wait_seconds + overhead_factor * time.data &&
               time.mpiio + time.data > near_factor * seconds_at_reference(job, files, behaviour);
    };
    auto finding = measured_finding(
        job, collective_id,
        [](const FileUse& file) { return file.is_collective && file.request_layer == Layer::storage; }, is_slow);
    if (!finding) {
        return std::nullopt;
    }
    const Behaviour& behaviour = finding->behaviour;
    const Amounts& amounts = behaviour.amounts;
    finding->title = "Collective calls take far longer than the I/O beneath them";
    if (amounts[Amount::mpiio_bytes] < small_call_bytes * amounts[Amount::mpiio_calls]) {
        // Fewer calls spare the exchange, and the small requests that come of each.
        finding->precedence = Precedence::small_collectives;
        finding->excess = shares_of_transfers(share_beyond_reference(job, *finding));
    } else {
        finding->precedence = Precedence::collective;
        finding->excess.mpiio = 1;
        // Some of that time is the exchange itself, or waiting for ranks that come late.
        finding->efficacy = 0.6;
    }
    finding->evidence.push_back(
        {"mpiio_seconds",
         fmt::format("a rank spends {} in MPI-IO's reads and writes, and none more than {} in POSIX's",
                     format_seconds(behaviour.time.mpiio + behaviour.time.data), format_seconds(behaviour.time.data)),
         behaviour.time.mpiio});
    finding->evidence.push_back(
        {"call_size",
         fmt::format("each rank makes {} of {} on average",
                     format_count(share_of(amounts[Amount::mpiio_calls], behaviour.active_ranks), "call"),
                     format_bytes(share_of(amounts[Amount::mpiio_bytes], amounts[Amount::mpiio_calls]))),
         ratio(amounts[Amount::mpiio_bytes], amounts[Amount::mpiio_calls])});
    if (const double busy = share_of(amounts[Amount::seconds] - amounts[Amount::metadata_seconds], behaviour.time.data);
        busy > 0 && busy < behaviour.active_ranks / 4) {
        finding->evidence.push_back(
            {"aggregators",
             fmt::format("the POSIX time is that of about {} among {}", format_count(std::max(busy, 1.0), "busy rank"),
                         format_count(behaviour.active_ranks)),
             busy});
    }
    finding->evidence.push_back(describe_rate(job, *finding));
    return finding;
}

} // namespace iosage::detect
