#include "detect/file_amounts.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::detect {
namespace {

constexpr auto mebibyte = static_cast<double>(MiB);
constexpr double page_bytes = 4096;
/// Below this, more stripes gain too little to be worth a change.
constexpr auto large_file_bytes = static_cast<double>(GiB);
/// More than one rank with a few stray bytes elsewhere, and less than two equally busy ranks.
constexpr double several_ranks = 1.5;
/// A few ranks that each read an input once is ordinary; hundreds doing so is a load of its own.
constexpr double free_readers = 16;
/// Writing a file and then revising or checking it is ordinary too.
constexpr double free_passes = 2;

/// Independent requests below 1 MiB, as the program made them or as MPI-IO broke them up.
Traffic small_independent_traffic(const RecordWork& storage, const RecordWork& mpiio) {
    if (mpiio.collective_requests == 0) {
        const Traffic lower = storage.sizes.below_one_mebibyte();
        const Traffic upper = mpiio.sizes.below_one_mebibyte();
        return lower.bytes > upper.bytes ? lower : upper;
    }
    // Beside collective calls, the independent ones are most likely the smallest: a library's metadata.
    return mpiio.sizes.smallest(
        std::min(mpiio.requests() - mpiio.collective_requests, mpiio.sizes.below_one_mebibyte().requests));
}

/// The part of a shared file's traffic that is due to small independent requests.
double uncoordinated_share(Traffic independent, const RecordWork& caller, double storage_bytes) {
    // However few bytes a request has, it locks and moves a whole page.
    const double effort = std::max(independent.bytes, independent.requests * page_bytes);
    const double by_requests = share_of(effort, effort + std::max(0.0, caller.bytes() - independent.bytes));
    // Data sieving hides scattered requests in large ones, which then move more than was asked for.
    const double by_sieving = caller.collective_requests == 0 ? 1 - share_of(caller.bytes(), storage_bytes) : 0;
    return std::max(by_requests, by_sieving);
}

double bytes_moved_again(const RecordWork& work) {
    const double read_passes = share_of(work.read.bytes, work.read_extent);
    const bool each_rank_reads_once = std::abs(read_passes - work.effective_ranks()) < 0.05 * read_passes;
    const double free_reads = each_rank_reads_once ? std::clamp(read_passes, free_passes, free_readers) : free_passes;
    double repeated = work.read_extent > 0 ? std::max(0.0, work.read.bytes - free_reads * work.read_extent) : 0;
    // Darshan sees every append as starting at offset 0, so a growing log file looks rewritten.
    const bool may_be_appending =
        work.write_extent < mebibyte && work.opens >= share_of(work.written.bytes, work.write_extent) / 2;
    if (work.write_extent > 0 && !may_be_appending) {
        repeated += std::max(0.0, work.written.bytes - free_passes * work.write_extent);
    }
    return repeated;
}

void measure_syncs(const RecordWork& storage, const RecordWork& mpiio, Amounts& amounts) {
    const RecordWork& caller = mpiio.requests() > 0 ? mpiio : storage;
    double syncs = std::max(storage.syncs, mpiio.syncs);
    if (caller.written.bytes >= syncs * mebibyte) {
        syncs -= std::max(storage.opens, mpiio.opens);
    }
    if (syncs > 0 && caller.written.requests > 0) {
        // Syncs count as frequent from one per four writes, or one per mebibyte.
        const double frequency =
            std::max(4 * syncs / caller.written.requests, share_of(syncs * mebibyte, caller.written.bytes));
        amounts[Amount::syncs] = syncs;
        amounts[Amount::synced_bytes] = amounts[Amount::bytes_written] * std::min(1.0, frequency);
    }
}

/// A file's first request is the price of the file, not of its size.
double seconds_in(Traffic part, const RecordWork& caller, const RecordWork& lowest) {
    const double later_share = 1 - std::min(1.0, share_of(caller.opens, part.requests));
    const double share = share_of(part.effort(), caller.read.effort() + caller.written.effort());
    return (lowest.seconds - lowest.metadata_seconds) * std::min(share, 1.0) * later_share;
}

/// Reads that the program did not ask for, each followed by a write.
void measure_rewrites(const FileWork& work, FileUse& file) {
    constexpr double least_reads = 8;
    const RecordWork& storage = work.main_storage;
    if (storage.read.requests < least_reads || storage.switches < storage.read.requests || work.only_totals) {
        return;
    }
    const auto only_writes = [](double read, double written) { return read < written / 10; };
    const bool is_sieved = only_writes(work.mpiio.read.bytes, work.mpiio.written.bytes);
    double given = is_sieved ? work.mpiio.written.bytes : work.library_written;
    if (!is_sieved && !only_writes(work.library_read, work.library_written)) {
        // Without the library's records, only a strict alternation tells its reads from the program's.
        if (work.library_read > 0 || storage.switches < 1.5 * storage.written.requests ||
            storage.read.bytes < storage.written.bytes / 2 || !file.has_library_name()) {
            return;
        }
        given = std::min(storage.written.bytes, storage.write_extent);
    }
    // Beyond a file's end the reads return nothing. A library's few bytes are its metadata.
    if (storage.read.bytes < given / 4 && (!is_sieved || storage.read.requests < storage.written.requests / 2)) {
        return;
    }
    const double written_again = std::max(0.0, storage.written.bytes - given);
    const double write_seconds = storage.seconds - storage.metadata_seconds - storage.read_seconds;
    file.rewriting_layer = is_sieved ? Layer::mpiio : Layer::library;
    file.amounts[Amount::rewrite_reads] = storage.read.requests;
    file.amounts[Amount::rewrite_bytes] = storage.read.bytes + written_again;
    file.amounts[Amount::rewrite_seconds] =
        storage.read_seconds + write_seconds * share_of(written_again, storage.written.effort());
}

bool has_colliding_writes(const RecordWork& storage) {
    // A rank's first write follows none of its own.
    const double later_writes = storage.written.requests - storage.effective_ranks();
    return storage.effective_ranks() >= several_ranks && storage.written.bytes >= storage.bytes() / 4 &&
           (storage.misaligned_requests > storage.requests() / 2 || 2 * storage.consecutive_writes + 1 < later_writes);
}

void measure_requests(const RecordWork& lowest, bool is_collective, Amounts& amounts) {
    amounts[Amount::files] = 1;
    amounts[Amount::data_files] = lowest.bytes() > 0 ? 1 : 0;
    amounts[Amount::bytes] = lowest.bytes();
    amounts[Amount::bytes_written] = lowest.written.bytes;
    amounts[Amount::requests] = lowest.requests();
    amounts[Amount::writes] = lowest.written.requests;
    const Traffic small = lowest.sizes.small();
    amounts[Amount::small_bytes] = small.bytes;
    amounts[Amount::small_requests] = small.requests;
    amounts[Amount::small_seconds] = seconds_in(small, lowest, lowest);
    amounts[Amount::misaligned_requests] = lowest.misaligned_requests;
    amounts[Amount::metadata_calls] = lowest.metadata_calls;
    amounts[Amount::seconds] = lowest.seconds;
    amounts[Amount::metadata_seconds] = lowest.metadata_seconds;
    // Under collective calls the order of requests is the library's choice, not the program's.
    if (!is_collective) {
        amounts[Amount::jump_bytes] = lowest.jumps.bytes;
        amounts[Amount::jumps] = lowest.jumps.requests;
        amounts[Amount::jumps_from_seeks] = lowest.jumps_from_seeks;
        amounts[Amount::bytes_of_unknown_order] = lowest.bytes_of_unknown_order;
    }
}

/// Totals keep rank metrics only if the job used a single file.
void mark_what_totals_hide(const FileWork& work, FileUse& file) {
    Amounts& amounts = file.amounts;
    const double bytes = amounts[Amount::bytes];
    amounts[Amount::bytes_of_unknown_files] =
        work.has_single_ranks[static_cast<std::size_t>(Layer::storage)] ? 0 : bytes;
    if (work.processes > 1 && !work.has_single_ranks[static_cast<std::size_t>(file.balance_layer)]) {
        amounts[Amount::bytes_of_unknown_ranks] = bytes;
        file.is_shared = file.balance_layer == Layer::mpiio && work.mpiio.collective_opens > 0;
        amounts[Amount::bytes_of_unknown_sharing] = file.balance_layer == Layer::mpiio ? 0 : bytes;
    }
}

} // namespace

std::vector<std::int64_t> targets_in_use(const StripeLayout& layout, double size) {
    std::vector<std::int64_t> targets;
    for (const StripeComponent& component : layout.components) {
        // A file shorter than a full round of stripes leaves the later targets empty.
        const double stripes = std::ceil((size - static_cast<double>(component.extent_start)) /
                                         std::max(1.0, static_cast<double>(component.stripe_size)));
        for (std::size_t stripe = 0; stripe < component.targets.size() && static_cast<double>(stripe) < stripes;
             ++stripe) {
            if (component.targets[stripe] >= 0) {
                targets.push_back(component.targets[stripe]);
            }
        }
    }
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
}

std::size_t stripes_in_use(const StripeLayout& layout, double size) {
    const std::size_t known = targets_in_use(layout, size).size();
    return known > 0 || layout.system == StorageKind::lustre || layout.components.empty()
               ? known
               : layout.components[0].targets.size();
}

void measure_file(const FileWork& work, FileUse& file) {
    const RecordWork& storage = work.storage;
    const RecordWork& mpiio = work.mpiio;
    const RecordWork& main_storage = work.main_storage;
    // In a partial log, the one rank that did the writing may have had no room for the POSIX record.
    const bool only_mpiio = storage.bytes() < mpiio.bytes() / 10000;
    // Data sieving can make POSIX move far more than MPI-IO was given, but in totals the rest is other files.
    const bool through_mpiio = mpiio.bytes() > (work.only_totals ? storage.bytes() / 2 : 0);
    const RecordWork& lowest = only_mpiio ? mpiio : storage;
    file.request_layer = only_mpiio ? Layer::mpiio : Layer::storage;
    file.balance_layer = through_mpiio ? Layer::mpiio : Layer::storage;
    file.is_shared = (through_mpiio ? mpiio : main_storage).effective_ranks() >= several_ranks;
    file.is_collective = through_mpiio && mpiio.collective_requests > 0 &&
                         mpiio.sizes.smallest(mpiio.requests() - mpiio.collective_requests).bytes < mpiio.bytes() / 2;
    file.size = std::max(lowest.read_extent, lowest.write_extent);
    file.size = file.size > 0 ? file.size : std::max(lowest.read.bytes, lowest.written.bytes);

    Amounts& amounts = file.amounts;
    measure_requests(lowest, file.is_collective, amounts);
    measure_syncs(storage, mpiio, amounts);
    measure_rewrites(work, file);
    amounts[Amount::mpiio_calls] = mpiio.requests();
    amounts[Amount::mpiio_bytes] = mpiio.bytes();
    if (work.only_totals) {
        mark_what_totals_hide(work, file);
    }
    const bool is_sieved = file.is_shared && through_mpiio && mpiio.collective_requests < mpiio.requests() / 2 &&
                           lowest.bytes() > 2 * mpiio.bytes();
    if (file.is_shared) {
        const Traffic shared = small_independent_traffic(storage, mpiio);
        amounts[Amount::shared_bytes] =
            lowest.bytes() * uncoordinated_share(shared, through_mpiio ? mpiio : lowest, lowest.bytes());
        amounts[Amount::shared_requests] = is_sieved ? std::max(shared.requests, lowest.requests()) : shared.requests;
        amounts[Amount::shared_seconds] = seconds_in(shared, through_mpiio ? mpiio : lowest, lowest);
        file.is_uncombined = file.is_collective && !only_mpiio && passed_uncombined(mpiio, storage);
        file.has_colliding_writes = !only_mpiio && has_colliding_writes(main_storage);
    }
    // What sieving repeats is counted above, with its cause.
    if (amounts[Amount::bytes_of_unknown_files] == 0 && !is_sieved) {
        amounts[Amount::repeated_bytes] = bytes_moved_again(main_storage);
    }
    if (file.is_shared && file.layout != nullptr && std::min(file.size, lowest.bytes()) >= large_file_bytes &&
        targets_in_use(*file.layout, file.size).size() == 1) {
        amounts[Amount::one_stripe_bytes] = lowest.bytes();
        file.is_funnelled = file.layout->system == StorageKind::lustre && through_mpiio && !only_mpiio &&
                            main_storage.effective_ranks() < several_ranks;
        file.balance_layer = file.is_funnelled ? Layer::storage : file.balance_layer;
    }
    amounts[Amount::wasted_bytes] =
        std::max({amounts[Amount::synced_bytes], amounts[Amount::repeated_bytes], amounts[Amount::one_stripe_bytes]});
}

} // namespace iosage::detect
