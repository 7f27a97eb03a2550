#pragma once

#include "detect/file_use.h"

namespace iosage::detect {

/// One file's records, summed over ranks.
struct FileWork {
    const RecordWork& storage;
    /// The part of `storage`, streams or direct calls, that moved more.
    const RecordWork& main_storage;
    const RecordWork& mpiio;
    /// Per layer: false if a record sums several files, and so says nothing about single ranks.
    std::array<bool, layer_count> has_single_ranks{true, true, true};
    /// The "file" is all the files of a job's totals.
    bool only_totals = false;
    double processes = 1;
    /// The bytes that the program asked of HDF5 or PnetCDF.
    double library_read = 0;
    double library_written = 0;
};

/// Fills in a file's amounts, size and flags. Its `layout` must be set already.
void measure_file(const FileWork& work, FileUse& file);

/// The distinct storage targets under a file's first `size` bytes.
std::vector<std::int64_t> targets_in_use(const StripeLayout& layout, double size);

/// The same as a number, also where the targets are not known.
std::size_t stripes_in_use(const StripeLayout& layout, double size);

} // namespace iosage::detect
