#include <fmt/format.h>

#include "scenarios/applications.h"

namespace iosage::scenarios {

Recorder nek5000_healthy() {
    Recorder job({"/scratch/proj05/pipe/./nek5000", "/scratch/proj05/pipe", 256, 14'600});
    job.on_rank(0, Module::posix, "SESSION.NAME", {.reads = {{1, 27}}, .seconds = 0.001});
    job.on_rank(0, Module::stdio, "pipe.par", {.reads = {{22, 18}}, .seconds = 0.001});
    job.on_rank(0, Module::stdio, "pipe.ma2", {.reads = {{6, 110'592}}, .seconds = 0.01});
    // 18,432 elements of 512 points. The files have one stripe, for which ROMIO picks one aggregator.
    constexpr std::int64_t field = std::int64_t{72} * 512 * 4;
    job.during(1, 3);
    job.shared(Module::mpiio, "pipe.re2", {{.ranks = 256, .reads = {{3, 7200}}, .collective = true, .seconds = 0.05}});
    job.shared(Module::posix, "pipe.re2", {{.reads = {{5, mib}, {3, 95'573}}, .seconds = 0.03}});
    job.shared(Module::mpiio, "restart.f00001",
               {{.ranks = 256, .reads = {{2, 3 * field}, {1, field}}, .collective = true, .seconds = 0.6}});
    job.shared(Module::posix, "restart.f00001", {{.reads = {{252, mib}}, .seconds = 0.45}});
    for (int number = 1; number <= 8; ++number) {
        const std::string file = fmt::format("pipe0.f{:05}", number);
        // Only the first file holds the mesh.
        const std::int64_t vectors = number == 1 ? 2 : 1;
        job.during(number * 1824, number * 1824 + 1);
        job.shared(Module::mpiio, file,
                   {{.ranks = 256,
                     .writes = {{vectors, 3 * field}, {1, field}, {1, 288}, {2, 1152}},
                     .collective = true,
                     .seconds = 0.5,
                     .metadata_seconds = 0.03}});
        job.shared(Module::posix, file,
                   {{.writes = {{36 + vectors * 108, mib}, {1, 136}, {1, 73'728}, {2, 294'912}}, .seconds = 0.35}});
    }
    job.during(3, 14'599);
    job.console(240'000, 84);
    return job;
}

Recorder openfoam_uncollated() {
    Recorder job({"foamRun -parallel", "/gpfs/proj05/mixer", 64, 60});
    // 12,000 cells per rank. A binary field goes out in one call, between its header and its boundary values.
    const std::vector<std::pair<std::string, std::int64_t>> fields{
        {"U", 288'000}, {"p", 96'000}, {"k", 96'000}, {"omega", 96'000}, {"nut", 96'000}, {"phi", 276'000}};
    const std::vector<std::pair<std::string, std::int64_t>> mesh{
        {"points", 340'000}, {"faces", 750'000}, {"owner", 150'000}, {"neighbour", 138'000}, {"boundary", 9000}};
    job.file_stream(0, "system/controlDict", {.reads = {{1, 560}}, .stats = 2, .seconds = 0.001});
    job.console(4400, 95);
    for (std::int64_t rank = 0; rank < job.ranks(); ++rank) {
        job.during(0.5, 3);
        for (const auto& [folder, files] : {std::pair("constant/polyMesh", &mesh), std::pair("0", &fields)}) {
            for (const auto& [name, bytes] : *files) {
                job.file_stream(rank, fmt::format("processor{}/{}/{}", rank, folder, name),
                                {.reads = {{2, 8191}, {1, bytes - 8191}},
                                 .opens = 2,
                                 .stats = 3,
                                 .jumps = 1,
                                 .extent = bytes,
                                 .seconds = 0.004,
                                 .metadata_seconds = 0.02});
            }
        }
        for (int frame = 1; frame <= 18; ++frame) {
            const std::string folder = fmt::format("processor{}/{:g}/", rank, frame / 100.0);
            job.during(2 + frame * 3, 3 + frame * 3);
            job.file_stream(rank, folder + "uniform/time",
                            {.writes = {{1, 980}}, .stats = 1, .seconds = 0.001, .metadata_seconds = 0.11});
            for (const auto& [name, bytes] : fields) {
                job.file_stream(
                    rank, folder + name,
                    {.writes = {{1, bytes}, {1, 6400}}, .stats = 1, .seconds = 0.006, .metadata_seconds = 0.11});
            }
        }
    }
    return job;
}

Recorder amrex_file_per_rank() {
    Recorder job({"/scratch/proj06/blast/./Castro3d.gnu.MPI.ex inputs.3d amr.v=1", "/scratch/proj06/blast", 512, 173});
    job.file_stream(0, "inputs.3d", {.reads = {{1, 690}}, .seeks = 2, .seconds = 0.001});
    job.console(3100, 72);
    // A box is 32 cells cubed, with six variables and a line of text before it.
    constexpr std::int64_t box = mib * 3 / 2 + 88;
    // A plotfile keeps this name until it is complete.
    const auto folder = [](int plot) { return fmt::format("plt{:05}.temp", plot * 20); };
    for (std::int64_t rank = 0; rank < job.ranks(); ++rank) {
        for (int plot = 0; plot < 11; ++plot) {
            job.during(2 + plot * 16.5, 6 + plot * 16.5);
            if (rank == 0) {
                job.file_stream(0, folder(plot) + "/Header", {.writes = {{1, 118'000}}, .seconds = 0.002});
                job.file_stream(0, folder(plot) + "/job_info", {.writes = {{3, 7000}}, .seconds = 0.002});
            }
            for (int level = 0; level < 2; ++level) {
                const std::string cells = fmt::format("{}/Level_{}/Cell", folder(plot), level);
                if (rank == 0) {
                    job.file_stream(0, cells + "_H", {.writes = {{1, 190'000}}, .seconds = 0.002});
                }
                // The creates of 512 ranks queue for one directory's lock.
                job.file_stream(
                    rank, fmt::format("{}_D_{:05}", cells, rank),
                    {.writes = {{1 + level, box}}, .seeks = 2, .seconds = 0.4 * (1 + level), .metadata_seconds = 0.5});
            }
        }
    }
    return job;
}

} // namespace iosage::scenarios
