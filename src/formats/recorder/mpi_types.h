#pragma once

#include <cstdint>
#include <string_view>

namespace iosage::recorder {

/// The size of a predefined MPI datatype on a 64-bit machine, or 0 for any other name.
std::int64_t mpi_type_bytes(std::string_view name);

} // namespace iosage::recorder
