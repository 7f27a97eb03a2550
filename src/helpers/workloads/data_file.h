#pragma once

#include <memory>

#include "step.h"

namespace workloads {

/// A file that is open through a step's interface. All calls throw on failure.
class DataFile {
public:
    DataFile() = default;
    DataFile(const DataFile&) = delete;
    DataFile& operator=(const DataFile&) = delete;
    virtual ~DataFile() = default;

    /// Reads or writes, as the step does.
    virtual void move(char* data, std::int64_t size, std::int64_t offset) = 0;
    virtual void sync() = 0;
};

std::unique_ptr<DataFile> open_with_libc(const Step& step, const std::string& path);
/// With a batch of interleaved requests, offsets count within the rank's own pieces.
std::unique_ptr<DataFile> open_with_mpi(const Step& step, const std::string& path, Place place);
/// It is handed to the steps, so that they link without MPI.
using MpiOpener = decltype(&open_with_mpi);

} // namespace workloads
