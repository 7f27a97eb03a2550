#include <fmt/format.h>

#include "scenarios/applications.h"

namespace iosage::scenarios {

Recorder gfortran_buffer() {
    Recorder job({"./drift.x drift.nml", "/scratch/proj08/drift", 64, 930});
    job.on_rank(0, Module::posix, "drift.nml", {.reads = {{1, 165}}, .stats = 2, .seconds = 0.001});
    job.during(1, 3);
    job.on_rank(0, Module::posix, "currents.bin", {.reads = {{6, 48 * mib}}, .stats = 2, .seconds = 0.5});
    job.during(3, 929);
    for (std::int64_t rank = 0; rank < job.ranks(); ++rank) {
        // The runtime empties its 8 KiB buffer once it is half full: 46 lines of 91 bytes.
        job.on_rank(rank, Module::posix, fmt::format("tracks/track_{:04}.dat", rank),
                    {.writes = {{480 * 20'000 / 46, 4186}},
                     .stats = 2,
                     .seconds = 190 + static_cast<double>(rank * 7 % 23),
                     .metadata_seconds = 0.02});
    }
    return job;
}

Recorder fio() {
    Recorder job({"fio --output=stream.txt stream.fio", "/scratch/proj01/bench", 1, 27});
    job.during(0.01, 0.02);
    job.on_rank(0, Module::stdio, "stream.fio", {.reads = {{14, 14}}, .seconds = 0.001});
    job.during(0.01, 26.8);
    job.on_rank(0, Module::stdio, "stream.txt", {.writes = {{6, 310}}, .flushes = 6, .seconds = 0.002});
    job.during(0.3, 26.5);
    for (int thread = 0; thread < 4; ++thread) {
        // Opened once to lay the file out and once to write it.
        job.on_rank(0, Module::posix, fmt::format("/scratch/proj01/fio/stream.{}.0", thread),
                    {.writes = {{512 * kib, 4 * kib}}, .opens = 2, .stats = 2, .syncs = 1, .seconds = 24.9});
    }
    return job;
}

} // namespace iosage::scenarios
