#pragma once

#include "detect/record_work.h"

/// Darshan counts MPI_File_iwrite and MPI_File_iwrite_all alike, so only the layer below tells them apart.
namespace iosage::detect {

/// The non-blocking calls of an MPI-IO record that may have been collective.
double possibly_collective_requests(Record mpiio_record);

/// Whether a file's MPI-IO calls reached storage as independent ones do: each by itself, and from its own rank.
bool passed_uncombined(const RecordWork& mpiio, const RecordWork& storage);

} // namespace iosage::detect
