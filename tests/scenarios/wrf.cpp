#include <fmt/format.h>

#include "scenarios/applications.h"

namespace iosage::scenarios {
namespace {

/// Rank 0 reads the namelist and the tables, and broadcasts them.
void read_tables(Recorder& job) {
    job.during(0.4, 9);
    job.on_rank(0, Module::posix, "namelist.input",
                {.reads = {{24, 1900}}, .opens = 3, .seeks = 21, .jumps = 23, .extent = 1900, .seconds = 0.004});
    job.on_rank(0, Module::posix, "namelist.output", {.writes = {{21, 4100}}, .seconds = 0.003});
    job.on_rank(0, Module::posix, "LANDUSE.TBL", {.reads = {{4, 8 * kib}}, .seconds = 0.003});
    job.on_rank(0, Module::posix, "VEGPARM.TBL", {.reads = {{3, 8 * kib}}, .seconds = 0.003});
    job.on_rank(0, Module::posix, "RRTMG_LW_DATA", {.reads = {{7, 128 * kib}}, .seconds = 0.01});
    job.on_rank(0, Module::posix, "RRTMG_SW_DATA", {.reads = {{6, 128 * kib}}, .seconds = 0.01});
}

/// Every rank redirects its output and errors to files of its own. Only rank 0 adds a line per step.
void write_rank_logs(Recorder& job, std::int64_t steps, double until) {
    job.during(0.3, until);
    for (std::int64_t rank = 0; rank < job.ranks(); ++rank) {
        const std::int64_t lines = rank == 0 ? 90 + steps : 48;
        for (const char* stream : {"out", "error"}) {
            job.on_rank(rank, Module::posix, fmt::format("rsl.{}.{:04}", stream, rank),
                        {.writes = {{lines, 78}},
                         .opens = 2,
                         .seconds = static_cast<double>(lines) * 6e-5,
                         .metadata_seconds = 0.03});
        }
    }
}

/// Classic netCDF moves whole buffers of two file system blocks, and returns to the header to count the record.
Traffic classic_netcdf(std::int64_t bytes) {
    const std::int64_t buffers = bytes / (2 * mib);
    return {.writes = {{buffers + 2, 2 * mib}},
            .stats = 1,
            .seeks = buffers,
            .jumps = 2,
            .extent = bytes,
            .seconds = static_cast<double>(bytes) / 3.2e8,
            .metadata_seconds = 0.05};
}

/// netCDF-4 writes deflated chunks, eight per 3-D field, between HDF5's object headers and index nodes.
Traffic deflated_netcdf(std::int64_t chunk_bytes) {
    return {.writes = {{176, chunk_bytes}, {130, chunk_bytes / 7}, {190, 2616}, {420, 512}, {3, 48}},
            .stats = 2,
            .jumps = 240,
            .seconds = static_cast<double>(chunk_bytes) * 7e-7,
            .metadata_seconds = 0.02};
}

} // namespace

Recorder wrf_restart() {
    Recorder job({"/scratch/proj01/plains4km/./wrf.exe", "/scratch/proj01/plains4km", 256, 520});
    read_tables(job);
    job.on_rank(0, Module::posix, "wrfinput_d01",
                {.reads = {{470, 2 * mib}}, .seeks = 470, .jumps = 12, .seconds = 1.6});
    job.during(9, 262);
    job.on_rank(0, Module::posix, "wrfbdy_d01", {.reads = {{84, 2 * mib}}, .seeks = 84, .jumps = 4, .seconds = 0.4});
    write_rank_logs(job, 900, 519);
    for (const int hour : {0, 6}) {
        job.during(10 + hour * 79, 16 + hour * 79);
        job.on_rank(0, Module::posix, fmt::format("wrfout_d01_2023-07-14_{:02}:00:00", hour),
                    classic_netcdf(1240 * mib));
    }
    for (int hour = 1; hour <= 6; ++hour) {
        // Gathering the fields takes nearly as long as writing them.
        job.during(hour * 84 - 13, hour * 84 + 14);
        job.on_rank(0, Module::posix, fmt::format("wrfrst_d01_2023-07-14_{:02}:00:00", hour),
                    classic_netcdf(4800 * mib));
    }
    return job;
}

Recorder wrf_history() {
    Recorder job({"/gpfs/proj02/WRF-4.5.2/main/wrf.exe", "/gpfs/proj02/seabreeze", 384, 1380});
    read_tables(job);
    job.on_rank(0, Module::posix, "wrfinput_d01",
                {.reads = {{136, 1'900'000}, {610, 512}}, .jumps = 200, .seconds = 0.6});
    job.on_rank(0, Module::posix, "wrfinput_d02",
                {.reads = {{136, 4'700'000}, {610, 512}}, .jumps = 200, .seconds = 1.2});
    job.during(9, 930);
    job.on_rank(0, Module::posix, "wrfbdy_d01", {.reads = {{240, 210'000}, {380, 512}}, .jumps = 150, .seconds = 0.3});
    write_rank_logs(job, 2400, 1379);
    for (int frame = 0; frame <= 18; ++frame) {
        const std::string time = fmt::format("2022-08-09_{}:{}0:00", 12 + frame / 6, frame % 6);
        const double start = 24 + frame * 73;
        if (frame % 6 == 0) {
            job.during(start - 12, start);
            job.on_rank(0, Module::posix, "wrfout_d01_" + time, deflated_netcdf(2'100'000));
        }
        // Most of this period goes to deflating, which Darshan does not time.
        job.during(start, start + 32);
        job.on_rank(0, Module::posix, "wrfout_d02_" + time, deflated_netcdf(5'300'000));
    }
    return job;
}

} // namespace iosage::scenarios
