#pragma once

#include "core/profile.h"
#include "detect/request_sizes.h"

namespace iosage::detect {

/// Each layer repeats the traffic of the one above. STDIO is storage too: its calls bypass POSIX's.
enum class Layer : std::uint8_t { storage, mpiio, library };
inline constexpr std::size_t layer_count = 3;

/// What a record of any module says, in the same terms. Records of one file and layer add up.
struct RecordWork {
    Traffic read;
    Traffic written;
    RequestSizes sizes;
    double opens = 0;
    double metadata_calls = 0;
    double syncs = 0;
    double misaligned_requests = 0;
    double collective_requests = 0;
    double collective_opens = 0;
    Traffic jumps;
    double jumps_from_seeks = 0;
    /// From reading to writing, or back.
    double switches = 0;
    /// Those that start where the rank's last one ended.
    double consecutive_writes = 0;
    double bytes_of_unknown_order = 0;
    double read_extent = 0;
    double write_extent = 0;
    double seconds = 0;
    double metadata_seconds = 0;
    double read_seconds = 0;
    /// The sum over ranks of the square of their bytes, from which the spread over ranks follows.
    double squared_rank_bytes = 0;

    [[nodiscard]] double bytes() const { return read.bytes + written.bytes; }
    [[nodiscard]] double requests() const { return read.requests + written.requests; }
    /// The number of equally busy ranks that would spread the bytes as widely.
    [[nodiscard]] double effective_ranks() const;

    RecordWork& operator+=(const RecordWork& other);
};

/// What a shared record keeps about single ranks.
struct SlowestRank {
    std::optional<std::int64_t> rank;
    double seconds = 0;
};

struct RecordReading {
    Layer layer = Layer::storage;
    RecordWork work;
    SlowestRank slowest;
    /// A count or timer that is always measured is negative or impossible.
    bool has_invalid_counter = false;
};

/// The modules that describe a file's I/O.
inline constexpr std::array work_modules{Module::posix, Module::stdio,        Module::dfs,
                                         Module::daos,  Module::mpiio,        Module::h5f,
                                         Module::h5d,   Module::pnetcdf_file, Module::pnetcdf_var};

RecordReading read_work(const Profile& profile, Module module, Record record);

/// The non-blocking calls of an MPI-IO record that may have been collective. Darshan counts MPI_File_iwrite and
/// MPI_File_iwrite_all alike, so only the layer below tells them apart.
double possibly_collective_requests(Record mpiio_record);

/// Whether a file's MPI-IO calls reached storage as independent ones do: each by itself, and from its own rank.
bool passed_uncombined(const RecordWork& mpiio, const RecordWork& storage);

} // namespace iosage::detect
