#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "core/file_family.h"
#include "detect/amounts.h"
#include "detect/record_work.h"
#include "detect/time_parts.h"

namespace iosage::detect {

/// What one rank did to one file at one layer, or what all ranks did together and evenly.
struct RankUse {
    static constexpr std::uint32_t everyone = UINT32_MAX;

    /// An index into `Activity::ranks`, or `everyone`.
    std::uint32_t rank = everyone;
    Layer layer = Layer::storage;
    double bytes = 0;
    double requests = 0;
    double metadata_calls = 0;
    /// For `everyone`, that of each rank.
    double seconds = 0;
    double metadata_seconds = 0;
};

/// What samples show one rank to have spent on one file, outside the timed calls.
struct SampledUse {
    std::uint32_t rank = 0;
    TimeParts time;
};

/// One file, with its layers and ranks joined.
struct FileUse {
    RecordId id = 0;
    std::string_view name;
    FileRole role = FileRole::data;
    ModuleSet modules;
    Amounts amounts;
    /// The highest offset touched; the bytes moved in one direction where offsets are unknown.
    double size = 0;
    const StripeLayout* layout = nullptr;

    /// Several ranks moved data in it.
    bool is_shared = false;
    /// Most of its bytes moved in collective calls.
    bool is_collective = false;
    /// All ranks hand their data to MPI-IO, but one stripe leaves it a single writer.
    bool is_funnelled = false;

    /// Its collective calls reach storage one by one, each from its own rank.
    bool is_uncombined = false;
    /// Several ranks write it in storage calls, mostly off its blocks' boundaries or between each other's pieces.
    bool has_colliding_writes = false;
    /// The layer that reads before it writes, if `rewrite_reads` shows any.
    Layer rewriting_layer = Layer::storage;
    /// The layers whose RankUses count for the file's time, bytes per rank and requests.
    Layer time_layer = Layer::storage;
    Layer balance_layer = Layer::storage;
    Layer request_layer = Layer::storage;
    std::uint32_t first_use = 0;
    std::uint32_t use_count = 0;
    std::uint32_t first_sampled = 0;
    std::uint32_t sampled_count = 0;

    /// The highest layer that is timed, libraries aside.
    [[nodiscard]] Layer layer_below_library() const {
        return std::min(time_layer, modules.has(Module::mpiio) ? Layer::mpiio : Layer::storage);
    }
    /// It is named like a file of HDF5 or netCDF.
    [[nodiscard]] bool has_library_name() const {
        return is_among(name.substr(name.rfind('.') + 1), "h5 hdf5 he5 nc nc4");
    }
    /// The job read it, and wrote nothing to it.
    [[nodiscard]] bool is_input() const { return amounts[Amount::bytes] > 0 && amounts[Amount::bytes_written] == 0; }
};

/// A Profile regrouped by file. It points into the Profile, which must outlive it.
struct Activity {
    std::vector<FileUse> files;
    std::vector<RankUse> uses;
    std::vector<SampledUse> sampled;
    /// The numbers of the ranks that have uses of their own.
    std::vector<std::int64_t> ranks;
    double processes = 1;
    bool ranks_are_comparable = true;

    /// Each byte once, at the storage layer.
    double bytes_read = 0;
    double bytes_written = 0;
    /// Seen by MPI-IO in files that have no record beneath it.
    double bytes_above_storage_only = 0;
    std::size_t invalid_records = 0;

    [[nodiscard]] std::span<const RankUse> uses_of(const FileUse& file) const {
        return std::span(uses).subspan(file.first_use, file.use_count);
    }
    [[nodiscard]] std::span<const SampledUse> sampled_uses_of(const FileUse& file) const {
        return std::span(sampled).subspan(file.first_sampled, file.sampled_count);
    }
};

Activity join_files(const Profile& profile);

} // namespace iosage::detect
