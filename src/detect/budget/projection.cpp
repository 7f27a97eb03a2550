#include "detect/budget/projection.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/statistics.h"
#include "base/units.h"
#include "detect/observation.h"

namespace iosage::detect {
namespace {

/// From this penalty on, the storage is taken to cache nothing of a file that several nodes write.
constexpr double uncached_penalty = 2;

struct CallTimes {
    double read = 0;
    double write = 0;
    double metadata = 0;

    [[nodiscard]] double sum() const { return read + write + metadata; }
};

class Projector {
public:
    Projector(Profile& profile, const StorageProfile& storage, const JobView& job)
        : profile_(profile), storage_(storage), processes_(std::max(1.0, job.data().active_ranks)) {
        for (const FileUse& file : job.activity().files) {
            if (file.role == FileRole::data) {
                files_[file.id].is_written_by_several = file.is_shared && file.amounts[Amount::bytes_written] > 0;
            }
        }
    }

    void run() {
        for (const Module module : {Module::posix, Module::stdio, Module::mpiio}) {
            for (std::size_t index = 0; index < profile_.table(module).size(); ++index) {
                const Record record = profile_.table(module)[index];
                if (const auto file = files_.find(record.id()); file != files_.end()) {
                    project(module, index, read_work(profile_, module, record), file->second);
                }
            }
        }
    }

private:
    struct FileState {
        bool is_written_by_several = false;
        /// On its slowest rank, in storage calls.
        double seconds_before = 0;
        double seconds_after = 0;
    };

    [[nodiscard]] double cost(StorageMeasure measure) const { return storage_[measure].value_or(Spread()).median; }

    /// `waiting` of the requests go to a server one by one, and the others to the cache.
    [[nodiscard]] double transfer_seconds(Traffic traffic, double waiting, bool writes) const {
        using enum StorageMeasure;
        const double rate = storage_.rate(writes, processes_) / processes_;
        return waiting * cost(writes ? small_write : small_read) +
               (traffic.requests - waiting) * cost(writes ? cached_write : cached_read) + traffic.bytes / rate;
    }

    [[nodiscard]] CallTimes storage_times(Module module, RecordWork work, const FileState& file, double ranks) const {
        using enum StorageMeasure;
        if (module == Module::stdio) {
            // A stream passes on a page at a time.
            for (Traffic* traffic : {&work.read, &work.written}) {
                traffic->requests = std::min(traffic->requests, traffic->bytes / double{4 * KiB} + work.opens);
            }
        }
        const bool is_uncached = file.is_written_by_several && cost(sharing_penalty) >= uncached_penalty;
        // Of requests in random order, half go backward. The first read of each open finds nothing cached either.
        const double waiting_reads =
            is_uncached ? work.read.requests : std::min(work.read.requests, 2 * work.jumps.requests + work.opens);
        const double creates =
            work.written.requests > 0 ? std::min(work.opens, file.is_written_by_several ? 1 : ranks) : 0;
        const double cached = transfer_seconds(work.written, 0, true);
        const double writing = is_uncached ? std::max(cached * cost(sharing_penalty),
                                                      transfer_seconds(work.written, work.written.requests, true))
                                           : cached;
        // The probe times calls on files that are new to a node. Later ones take one turn to a server.
        const double first_opens = std::min(work.opens, ranks);
        const double first_stats = std::min(work.metadata_calls - work.opens, ranks - first_opens);
        return {transfer_seconds(work.read, waiting_reads, false), writing + work.syncs * cost(sync),
                creates * cost(create) + (first_opens - creates) * cost(open) + first_stats * cost(stat) +
                    (work.metadata_calls - first_opens - first_stats) * std::min(cost(small_read), cost(open))};
    }

    void project(Module module, std::size_t index, const RecordReading& reading, FileState& file) {
        const RecordWork& work = reading.work;
        const bool is_shared = profile_.table(module)[index].is_shared();
        const double ranks = is_shared ? static_cast<double>(profile_.job.processes) : 1;
        const double slowest = is_shared ? reading.slowest.seconds : work.seconds;
        CallTimes times{work.read_seconds, work.seconds - work.metadata_seconds - work.read_seconds,
                        work.metadata_seconds};
        double slowest_after = 0;
        if (module == Module::mpiio) {
            // It keeps its own time, and waits for the calls below.
            slowest_after = std::max(0.0, slowest - file.seconds_before) + file.seconds_after;
            const double written = share_of(work.written.bytes, work.bytes());
            times = {slowest_after * ranks * (1 - written), slowest_after * ranks * written, 0};
        } else {
            const CallTimes forecast = storage_times(module, work, file, ranks);
            // A stream's time is mostly the program's own formatting and copying.
            times = module == Module::stdio && times.sum() > forecast.sum() ? times : forecast;
            slowest_after =
                times.sum() / std::clamp(work.effective_ranks() > 0 ? work.effective_ranks() : ranks, 1.0, ranks);
            file.seconds_before = std::max(file.seconds_before, slowest);
            file.seconds_after = std::max(file.seconds_after, slowest_after);
        }
        const std::span<Word> words = profile_.table(module).edit(index);
        for (const auto& [counter, seconds] :
             {std::pair("F_READ_TIME", times.read), std::pair("F_WRITE_TIME", times.write),
              std::pair("F_META_TIME", times.metadata), std::pair("F_SLOWEST_RANK_TIME", slowest_after)}) {
            words[info(module).word_of(counter).value_or(0)] = real_word(seconds);
        }
    }

    Profile& profile_;
    const StorageProfile& storage_;
    double processes_;
    std::unordered_map<RecordId, FileState> files_;
};

} // namespace

void project_onto(Profile& profile, const StorageProfile& storage) {
    if (!profile.has_durations || profile.resolution == Resolution::totals) {
        throw Error(ErrorKind::unsupported, profile.source,
                    "--as-on needs the times of single files, and this input lacks them",
                    "give a Darshan log, or a trace of iosage run");
    }
    Projection projection{storage, profile.job.runtime_seconds};
    {
        const JobView measured(profile);
        projection.measured_io_seconds = measured.io_seconds();
        Projector(profile, storage, measured).run();
    }
    // Their times contain those of the old storage, and their layouts are its own.
    for (const Module module : {Module::h5f, Module::h5d, Module::pnetcdf_file, Module::pnetcdf_var}) {
        profile.table(module) = RecordTable(module);
    }
    profile.layouts.clear();
    profile.job.nodes.clear();
    profile.job.node_of_rank.clear();
    if (profile.job.runtime_seconds) {
        *profile.job.runtime_seconds += JobView(profile).whole().slowest_seconds - projection.measured_io_seconds;
    }
    if (profile.job.processes > 1 && storage.nodes < 2) {
        profile.warnings.emplace_back(
            "the probe ran on one node, so the forecast lacks what sharing a file between nodes costs");
    }
    profile.projection = std::move(projection);
}

} // namespace iosage::detect
