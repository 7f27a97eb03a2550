#include "detect/file_use.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/id_index.h"
#include "base/statistics.h"
#include "detect/file_amounts.h"

namespace iosage::detect {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

/// A record, chained to the previous one of the same file.
struct Entry {
    Record record;
    Module module;
    std::uint32_t previous;
};

std::size_t record_count(const Profile& profile) {
    std::size_t count = 0;
    for (const Module module : work_modules) {
        count += profile.table(module).size();
    }
    return count;
}

/// A sum that costs nothing until something is added: most files have one record.
class WorkSum {
public:
    void add(const RecordWork& work) {
        if (std::exchange(is_empty_, false)) {
            sum_ = work;
        } else {
            sum_ += work;
        }
    }
    void clear() { is_empty_ = true; }
    [[nodiscard]] bool empty() const { return is_empty_; }
    [[nodiscard]] const RecordWork& get() const { return is_empty_ ? nothing : sum_; }

private:
    static constexpr RecordWork nothing{};
    RecordWork sum_;
    bool is_empty_ = true;
};

/// Per layer, for the file being joined.
struct LayerSums {
    std::array<double, layer_count> shared_seconds{};
    std::array<double, layer_count> own_seconds{};
    std::array<bool, layer_count> has_single_ranks{true, true, true};
    double possibly_collective = 0;
    double library_read = 0;
    double library_written = 0;
};

class FileJoiner {
public:
    explicit FileJoiner(const Profile& profile)
        : profile_(profile), only_totals_(profile.resolution == Resolution::totals),
          file_index_(record_count(profile)) {
        activity_.processes = static_cast<double>(profile.job.processes);
        activity_.ranks_are_comparable = profile.ranks_are_comparable;
        entries_.reserve(record_count(profile));
        last_entry_.reserve(entries_.capacity());
        activity_.uses.reserve(entries_.capacity() + 8);
        rank_index_ = IdIndex(std::min(entries_.capacity(), static_cast<std::size_t>(profile.job.processes)));
    }

    Activity join() && {
        for (const Module module : work_modules) {
            // DAOS repeats the traffic of DFS, where there is any.
            if (module != Module::daos || profile_.table(Module::dfs).empty()) {
                chain_records(module);
            }
        }
        std::vector<const StripeLayout*> layouts(last_entry_.size());
        for (const StripeLayout& layout : profile_.layouts) {
            if (const auto file = file_index_.find(layout.id)) {
                keep_fuller(layouts[*file], layout);
            }
        }
        // Each file is made when it is described: those of a large log do not fit into the cache.
        activity_.files.reserve(last_entry_.size());
        for (std::size_t index = 0; index < last_entry_.size(); ++index) {
            FileUse& file = activity_.files.emplace_back();
            file.layout = layouts[index];
            describe(file, last_entry_[index]);
        }
        return std::move(activity_);
    }

private:
    RecordId file_of(Module module, Record record) {
        if (only_totals_) {
            return module == Module::stdio ? 1 : 0;
        }
        if (module != Module::h5d && module != Module::pnetcdf_var) {
            return record.id();
        }
        static_assert(std::size_t{h5d::FILE_REC_ID} == pnetcdf_var::FILE_REC_ID);
        if (record.word(h5d::FILE_REC_ID) != 0) {
            return record.word(h5d::FILE_REC_ID);
        }
        // The first H5D version names the file only in the dataset's name, "file:dataset".
        if (hdf5_files_.empty()) {
            for (const Record file : profile_.table(Module::h5f)) {
                hdf5_files_.emplace(profile_.names.find(file.id()).value_or(""), file.id());
            }
        }
        const std::string_view name = profile_.names.find(record.id()).value_or("");
        const auto found = hdf5_files_.find(name.substr(0, name.rfind(':')));
        return found == hdf5_files_.end() ? record.id() : found->second;
    }

    void chain_records(Module module) {
        for (const Record record : profile_.table(module)) {
            const std::uint32_t file = file_index_.insert(file_of(module, record));
            if (file == last_entry_.size()) {
                last_entry_.push_back(none);
            }
            entries_.push_back({record, module, last_entry_[file]});
            last_entry_[file] = static_cast<std::uint32_t>(entries_.size() - 1);
        }
    }

    /// A progressive layout grows with the file, so the fullest record is the latest.
    static void keep_fuller(const StripeLayout*& kept, const StripeLayout& layout) {
        if (kept == nullptr || layout.components.size() > kept->components.size()) {
            kept = &layout;
        }
    }

    std::uint32_t index_of_rank(std::int64_t rank) {
        // Records come rank by rank.
        if (!activity_.ranks.empty() && activity_.ranks.back() == rank) {
            return rank_index_.size() - 1;
        }
        const std::uint32_t index = rank_index_.insert(integer_word(rank));
        if (index == activity_.ranks.size()) {
            activity_.ranks.push_back(rank);
        }
        return index;
    }

    /// A shared record keeps only the spread of its ranks' bytes. It is modelled as an even part, and as
    /// much on the slowest rank as gives that spread. Only that rank gets more than the mean time, as other records
    /// have other slowest ranks.
    void add_shared_uses(const RecordReading& reading) {
        const RecordWork& work = reading.work;
        const double ranks = activity_.processes;
        const double uneven = share_of(share_of(ranks, work.effective_ranks()) - 1, ranks - 1);
        const double lone_share = reading.slowest.rank ? std::sqrt(std::clamp(uneven, 0.0, 1.0)) : 0;
        const double each = reading.slowest.rank ? work.seconds / ranks : reading.slowest.seconds;
        const double metadata_share = share_of(work.metadata_seconds, work.seconds);
        activity_.uses.push_back({RankUse::everyone, reading.layer, work.bytes() * (1 - lone_share),
                                  work.requests() * (1 - lone_share), work.metadata_calls, each,
                                  each * metadata_share});
        if (const double excess = reading.slowest.seconds - each; reading.slowest.rank && excess + lone_share > 0) {
            // The time in reads and writes goes with the bytes.
            const double in_data =
                std::clamp((work.seconds - work.metadata_seconds) * lone_share, excess * (1 - metadata_share), excess);
            activity_.uses.push_back({index_of_rank(*reading.slowest.rank), reading.layer, work.bytes() * lone_share,
                                      work.requests() * lone_share, 0, excess, excess - in_data});
        }
    }

    void add_record(const Entry& entry, FileUse& file, LayerSums& sums) {
        RecordReading reading = read_work(profile_, entry.module, entry.record);
        const RecordWork& work = reading.work;
        const auto layer = static_cast<std::size_t>(reading.layer);
        file.modules.add(entry.module);
        activity_.invalid_records += reading.has_invalid_counter ? 1 : 0;
        if (const auto known = profile_.slowest_rank_seconds[static_cast<std::size_t>(entry.module)];
            only_totals_ && known && *known >= 0 && *known < Record::impossible_seconds) {
            reading.slowest.seconds = *known;
        }
        if (entry.record.is_shared()) {
            add_shared_uses(reading);
            sums.shared_seconds[layer] += reading.slowest.seconds;
            sums.has_single_ranks[layer] = sums.has_single_ranks[layer] && reading.slowest.rank.has_value();
        } else {
            activity_.uses.push_back({index_of_rank(entry.record.rank()), reading.layer, work.bytes(), work.requests(),
                                      work.metadata_calls, work.seconds, work.metadata_seconds});
            sums.own_seconds[layer] = std::max(sums.own_seconds[layer], work.seconds);
        }
        if (reading.layer == Layer::mpiio) {
            mpiio_.add(work);
            sums.possibly_collective += possibly_collective_requests(entry.record);
        } else if (reading.layer == Layer::storage) {
            (entry.module == Module::stdio ? streams_ : direct_).add(work);
            activity_.bytes_read += work.read.bytes;
            activity_.bytes_written += work.written.bytes;
        } else if (entry.module != Module::pnetcdf_file) {
            // That module repeats the bytes of its variables.
            sums.library_read += work.read.bytes;
            sums.library_written += work.written.bytes;
        }
    }

    void describe(FileUse& file, std::uint32_t last_entry) {
        file.id = file_of(entries_[last_entry].module, entries_[last_entry].record);
        name(file);
        file.first_use = static_cast<std::uint32_t>(activity_.uses.size());
        LayerSums sums;
        for (WorkSum* sum : {&direct_, &streams_, &mpiio_}) {
            sum->clear();
        }
        for (std::uint32_t at = last_entry; at != none; at = entries_[at].previous) {
            add_record(entries_[at], file, sums);
        }
        file.use_count = static_cast<std::uint32_t>(activity_.uses.size()) - file.first_use;
        // A layer's time encloses that of the layers below, unless it missed some of their calls.
        std::array<double, layer_count> seconds{};
        std::ranges::transform(sums.shared_seconds, sums.own_seconds, seconds.begin(), std::plus<>());
        file.time_layer = static_cast<Layer>(std::max_element(seconds.begin(), seconds.end()) - seconds.begin());
        const RecordWork& main_storage = (streams_.get().bytes() > direct_.get().bytes() ? streams_ : direct_).get();
        if (!streams_.empty()) {
            both_ = direct_.get();
            both_ += streams_.get();
        }
        if (sums.possibly_collective > 0 && !passed_uncombined(mpiio_.get(), direct_.get())) {
            mpiio_.add({.collective_requests = sums.possibly_collective});
        }
        measure_file({streams_.empty() ? direct_.get() : both_, main_storage, mpiio_.get(), sums.has_single_ranks,
                      only_totals_, activity_.processes, sums.library_read, sums.library_written},
                     file);
        for (const RankUse& use : activity_.uses_of(file)) {
            file.amounts[Amount::top_layer_seconds] += use.layer == file.time_layer ? use.seconds : 0;
        }
        if (file.role == FileRole::data && file.amounts[Amount::bytes] == 0 && is_on_search_path(file.name)) {
            file.role = FileRole::software;
        }
        if (file.request_layer == Layer::mpiio) {
            activity_.bytes_above_storage_only += mpiio_.get().bytes();
        }
    }

    void name(FileUse& file) const {
        if (const auto console = console_name(file.id)) {
            file.name = *console;
            file.role = FileRole::console;
        } else if (!only_totals_) {
            const auto renamed = profile_.final_names.find(file.id);
            file.name =
                renamed == profile_.final_names.end() ? profile_.names.find(file.id).value_or("") : renamed->second;
            file.role = role_of(file.name);
        }
    }

    const Profile& profile_;
    bool only_totals_;
    IdIndex file_index_;
    IdIndex rank_index_;
    std::vector<Entry> entries_;
    std::vector<std::uint32_t> last_entry_;
    std::unordered_map<std::string_view, RecordId> hdf5_files_;
    WorkSum direct_;
    WorkSum streams_;
    WorkSum mpiio_;
    RecordWork both_;
    Activity activity_;
};

} // namespace

Activity join_files(const Profile& profile) {
    return FileJoiner(profile).join();
}

} // namespace iosage::detect
