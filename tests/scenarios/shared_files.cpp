#include <fmt/format.h>

#include "scenarios/applications.h"

namespace iosage::scenarios {

Recorder openpmd_independent() {
    Recorder job(
        {"/scratch/proj01/sw/openpmd/bin/8a_benchmark_write_parallel w.input", "/scratch/proj01/pmd/run", 256, 215});
    job.file_stream(0, "w.input", {.reads = {{1, 68}}, .seconds = 0.001});
    job.console(40, 80);
    job.stripe_over(8);
    // A rank has eight blocks of each of three meshes. Without collective transfers HDF5 writes them row by row.
    const Calls rows{24 * kib, 256};
    const Calls particles{32, 256 * kib};
    for (int step = 1; step <= 4; ++step) {
        const std::string file = fmt::format("/scratch/proj01/pmd/samples/8a_parallel_3Db_{:07}.h5", step);
        job.during(step * 53 - 51, step * 53);
        Traffic blocks{
            .ranks = 256, .writes = {rows, particles}, .jumps = 24, .gap = 768, .seconds = 48, .metadata_seconds = 0.1};
        job.shared(Module::posix, file, {blocks});
        blocks.seconds = 48.4;
        job.shared(Module::mpiio, file, {blocks});
        job.shared(Module::h5f, file, {{.ranks = 256, .metadata_seconds = 0.6}});
        for (const char* mesh : {"E/alpha", "B/alpha", "rho"}) {
            job.dataset(file, fmt::format("/data/{}/meshes/{}", step, mesh),
                        {.ranks = 256, .writes = {{8, 256 * kib}}, .seconds = 15.6});
        }
        for (const char* record : {"id", "charge", "position/x", "positionOffset/x"}) {
            job.dataset(file, fmt::format("/data/{}/particles/ion/{}", step, record),
                        {.ranks = 256, .writes = {{8, 256 * kib}}, .seconds = 0.5});
        }
    }
    return job;
}

Recorder single_stripe() {
    Recorder job({"/scratch/proj01/run7/./channel_dns --config channel.ini --output /scratch/proj01/run7/snapshots",
                  "/scratch/proj01/run7", 256, 1130});
    job.on_rank(0, Module::stdio, "channel.ini", {.reads = {{13, 14}}, .seconds = 0.001});
    job.console(1520, 88);
    for (int number = 1; number <= 3; ++number) {
        const std::string file = fmt::format("snapshots/field_{:06}.bin", number * 500);
        job.during(number * 376 - 112, number * 376);
        // All 64 GiB go to one target, at 600 MB/s.
        Traffic slabs{.ranks = 256,
                      .writes = {{4, 64 * mib}},
                      .gap = 16 * gib - 64 * mib,
                      .seconds = 110,
                      .metadata_seconds = 0.05};
        job.shared(Module::posix, file, {slabs});
        slabs.seconds = 110.1;
        job.shared(Module::mpiio, file, {slabs});
    }
    return job;
}

Recorder adios2_aggregators() {
    Recorder job(
        {"/opt/adios2/2.10.1/bin/adios2_simulations_gray-scott settings.json", "/scratch/proj01/gs1024", 256, 790});
    const Traffic settings{
        .ranks = 256, .reads = {{1, 270}}, .extent = 270, .from_stream = true, .seconds = 0.002, .metadata_seconds = 0};
    job.shared(Module::stdio, "settings.json", {{.ranks = 256, .metadata_seconds = 0.02}});
    job.shared(Module::posix, "settings.json", {settings});
    job.file_stream(0, "adios2.xml", {.reads = {{1, 420}}, .seconds = 0.001});
    job.console(40, 50);
    job.stripe_over(8);
    job.during(3, 789);
    // Twenty steps of 16 GiB. One rank per node drains its node's shared memory, and waits for the other's turn.
    for (const std::int64_t rank : {0, 128}) {
        job.on_rank(rank, Module::posix, "gs.bp/data.0",
                    {.writes = {{20 * job.ranks() / 2, 64 * mib}},
                     .seeks = 20,
                     .extent = (rank == 0 ? 312 : 320) * gib,
                     .seconds = 215});
    }
    job.on_rank(0, Module::posix, "gs.bp/md.0", {.writes = {{20, 74'000}, {40, 2048}}, .seconds = 0.03});
    job.on_rank(0, Module::posix, "gs.bp/mmd.0", {.writes = {{4, 8}, {2, 1100}}, .seconds = 0.002});
    job.on_rank(0, Module::posix, "gs.bp/md.idx",
                {.writes = {{21, 2080}, {1, 1}}, .seeks = 2, .jumps = 1, .seconds = 0.01});
    job.file_stream(0, "gs.bp/profiling.json", {.writes = {{1, 96'000}}, .seconds = 0.002});
    return job;
}

Recorder romio_hints() {
    Recorder job({"./heat3d --size 1024 --steps 4000 --write-every 1000 --prefix out/temperature",
                  "/scratch/proj02/heat", 128, 640});
    job.on_rank(0, Module::posix, "romio_hints", {.reads = {{1, 135}}, .seconds = 0.001});
    job.console(45, 56);
    job.stripe_over(8);
    for (int number = 1; number <= 4; ++number) {
        const std::string file = fmt::format("out/temperature_{:05}.raw", number * 1000);
        job.during(number * 159 - 76, number * 159);
        // One call per rank for its block of 256 x 256 x 128 doubles, which ROMIO then writes row by row.
        job.shared(
            Module::mpiio, file,
            {{.ranks = 128, .writes = {{1, 64 * mib}}, .collective = true, .seconds = 74, .metadata_seconds = 0.06}});
        job.shared(
            Module::posix, file,
            {{.ranks = 128, .writes = {{32 * kib, 2 * kib}}, .gap = 6 * kib, .seconds = 73, .metadata_seconds = 0.03}});
    }
    return job;
}

Recorder cray_hints() {
    Recorder job({"/scratch/proj07/basin/./seiswave basin.in", "/scratch/proj07/basin", 512, 1720});
    job.on_rank(0, Module::stdio, "basin.in", {.reads = {{8, 27}}, .seconds = 0.001});
    job.console(140, 70);
    job.stripe_over(16);
    // The mesh is read with collective buffering, by an aggregator per stripe.
    job.during(1, 4);
    job.shared(
        Module::mpiio, "basin.mesh",
        {{.ranks = 512, .reads = {{1, 12 * mib}}, .collective = true, .seconds = 2.1, .metadata_seconds = 0.08}});
    job.shared(Module::posix, "basin.mesh",
               {{.ranks = 16, .reads = {{384, mib}}, .seeks = 384, .gap = 15 * mib, .seconds = 1.3}});
    for (int number = 1; number <= 6; ++number) {
        const std::string file = fmt::format("output/velocity_{:05}.wfd", number * 2000);
        job.during(number * 286 - 104, number * 286);
        job.shared(
            Module::mpiio, file,
            {{.ranks = 512, .writes = {{3, 4 * mib}}, .collective = true, .seconds = 102, .metadata_seconds = 0.1}});
        job.shared(Module::posix, file,
                   {{.ranks = 512,
                     .writes = {{24 * kib, 512}},
                     .seeks = 24 * kib,
                     .gap = 3584,
                     .seconds = 100,
                     .metadata_seconds = 0.05}});
    }
    return job;
}

Recorder hdf5_sync() {
    Recorder job({"/scratch/proj02/plume/./plume -i plume.toml -o /scratch/proj02/plume/out", "/scratch/proj02/plume",
                  128, 1010});
    job.file_stream(0, "plume.toml", {.reads = {{1, 180}}, .seconds = 0.001});
    job.console(620, 76);
    job.stripe_over(4);
    job.during(2, 1009);
    const std::string file = "out/fields.h5";
    // Eight variables, 120 times. A rank's part is 1 MiB, and four aggregators write and sync for all.
    constexpr std::int64_t writes = 960;
    const Traffic aggregators{.ranks = 4,
                              .writes = {{writes * 32, mib}, {130, 2616}},
                              .syncs = writes,
                              .jumps = 130,
                              .gap = 3 * mib,
                              .seconds = 352};
    job.shared(Module::posix, file, {aggregators});
    job.shared(Module::mpiio, file,
               {{.ranks = 128,
                 .writes = {{writes, mib}},
                 .syncs = writes,
                 .collective = true,
                 .seconds = 385,
                 .metadata_seconds = 0.2}});
    job.shared(Module::h5f, file, {{.ranks = 128, .metadata_seconds = 0.5}});
    for (const char* name : {"/u", "/v", "/w", "/p", "/temperature", "/salinity", "/tracer", "/viscosity"}) {
        job.dataset(file, name, {.ranks = 128, .writes = {{120, mib}}, .collective = true, .seconds = 48.5});
    }
    return job;
}

Recorder shared_input() {
    Recorder job({"/scratch/proj12/shield/./mctransport --table /scratch/proj12/data/xsections.bin --deck shield.deck "
                  "--tally dose.out",
                  "/scratch/proj12/shield", 512, 260});
    job.on_rank(0, Module::stdio, "shield.deck", {.reads = {{5, 31}}, .seconds = 0.001});
    job.console(110, 60);
    job.during(258, 259);
    job.on_rank(0, Module::stdio, "dose.out", {.writes = {{4100, 48}}, .seconds = 0.01});
    job.stripe_over(2);
    job.during(1, 75);
    job.shared(Module::posix, "/scratch/proj12/data/xsections.bin",
               {{.ranks = 512,
                 .reads = {{96, 8 * mib}},
                 .stats = 1,
                 .extent = 768 * mib,
                 .seconds = 72,
                 .metadata_seconds = 0.2}});
    return job;
}

} // namespace iosage::scenarios
