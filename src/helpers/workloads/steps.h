#pragma once

#include "data_file.h"

namespace workloads {

/// Of all ranks together.
struct Demand {
    double bytes = 0;
    double calls = 0;
};

/// For the steps write, read and reread. `prepare` makes what one rank will read, before the recording starts.
void prepare_data(const Step& step, Place place);
void move_data(const Step& step, Place place, MpiOpener open_shared);
Demand demand_of_data(const Step& step, std::int64_t ranks);

/// Where a rank makes one of its requests, and in which of the step's files.
std::int64_t offset_of(const Step& step, Place place, std::int64_t request);
std::string data_path_of(const Step& step, Place place, std::int64_t file);

/// For the steps metadata, startup and log.
void prepare_small_files(const Step& step, Place place);
void use_small_files(const Step& step, Place place);
Demand demand_of_small_files(const Step& step, std::int64_t ranks);

/// Makes a file of that size without writing it.
void make_file(const std::string& path, std::int64_t size);

} // namespace workloads
