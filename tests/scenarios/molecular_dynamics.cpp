#include <fmt/format.h>

#include <algorithm>

#include "scenarios/applications.h"

namespace iosage::scenarios {
namespace {

struct GromacsRun {
    std::string name;
    std::int64_t atoms;
    std::int64_t steps;
    std::int64_t checkpoints;
    double seconds;
};

/// GROMACS encodes with XDR on a stream, so every number outside a compressed frame is a call of 4 bytes.
void run_gromacs(Recorder& job, const GromacsRun& run) {
    const std::int64_t reports = run.steps / 5000;
    const std::int64_t frames = run.steps / 25'000;
    const auto atoms = static_cast<double>(run.atoms);
    const auto checkpoints = static_cast<double>(run.checkpoints);
    job.console(60, 70);
    // The body of a run input file is read in one piece.
    job.on_rank(0, Module::stdio, run.name + ".tpr",
                {.reads = {{30, 4}, {1, run.atoms * 32}}, .seconds = atoms * 6e-8});

    job.during(2, run.seconds - 1);
    const auto append = [&](const char* ending, const std::vector<Calls>& writes, std::int64_t flushes,
                            double seconds) {
        // A checkpoint syncs each output file and stores the checksum of its last MiB.
        std::int64_t bytes = 0;
        for (const auto& [count, size] : writes) {
            bytes += count * size;
        }
        job.on_rank(0, Module::stdio, run.name + ending,
                    {.reads = {{run.checkpoints, std::min(mib, bytes / 2)}},
                     .writes = writes,
                     .seeks = 2 * run.checkpoints,
                     .flushes = flushes + run.checkpoints,
                     .extent = bytes,
                     .seconds = seconds});
        job.on_rank(
            0, Module::posix, run.name + ending,
            {.opens = run.checkpoints, .syncs = run.checkpoints, .from_stream = true, .seconds = checkpoints * 0.04});
    };
    append(".log", {{900 + reports * 48, 15}}, reports, static_cast<double>(reports) * 2e-4);
    append(".edr", {{reports * 170, 4}}, reports, static_cast<double>(reports) * 2e-4);
    append(".xtc", {{frames * 23, 4}, {frames, run.atoms * 15 / 4}}, frames,
           static_cast<double>(frames) * atoms * 8e-9);

    for (std::int64_t number = 1; number <= run.checkpoints; ++number) {
        // Written under the step's name, then renamed.
        const std::string file =
            fmt::format("{}_step{}.cpt", run.name, run.steps / run.checkpoints / 100 * 100 * number);
        const double end = (run.seconds - 2) * static_cast<double>(number) / checkpoints;
        job.during(end - atoms * 8e-7 - 0.05, end);
        job.on_rank(0, Module::stdio, file,
                    {.writes = {{run.atoms * 6 + 450, 4}}, .flushes = 1, .seconds = atoms * 6e-7});
        job.on_rank(0, Module::posix, file, {.syncs = 1, .from_stream = true, .seconds = 0.03 + atoms * 1e-7});
    }
}

} // namespace

Recorder lammps_dump() {
    Recorder job({"/opt/lammps/2Aug2023/bin/lmp -in in.shock -var cells 160", "/scratch/proj03/shock", 256, 1250});
    constexpr std::int64_t snapshots = 151;
    job.on_rank(0, Module::stdio, "in.shock", {.reads = {{29, 26}}, .seconds = 0.001});
    job.on_rank(0, Module::stdio, "Cu_mishin1.eam.alloy", {.reads = {{6006, 120}}, .opens = 2, .seconds = 0.01});
    job.console(220, 64);
    job.during(0.5, 1249);
    job.on_rank(0, Module::stdio, "log.lammps", {.writes = {{250, 60}}, .flushes = 4, .seconds = 0.004});
    // Each rank formats its 64,000 atoms, and rank 0 writes one such buffer per call.
    job.during(6, 1248);
    job.on_rank(0, Module::stdio, "shock.lammpstrj",
                {.writes = {{snapshots * 256, 4'860'000}, {snapshots * 6, 38}}, .flushes = snapshots, .seconds = 505});
    return job;
}

Recorder lammps_healthy() {
    Recorder job({"lmp_mpi -in in.polymer -screen none", "/scratch/proj03/melt", 128, 21'900});
    job.on_rank(0, Module::stdio, "in.polymer", {.reads = {{22, 22}}, .seconds = 0.001});
    job.during(0.5, 3);
    job.on_rank(0, Module::stdio, "melt.data", {.reads = {{767'000, 46}}, .seconds = 0.3});
    job.during(0.5, 21'899);
    job.on_rank(0, Module::stdio, "log.lammps", {.writes = {{10'090, 92}}, .flushes = 4, .seconds = 0.05});
    // 256,000 beads.
    constexpr std::int64_t snapshots = 41;
    job.on_rank(0, Module::stdio, "melt.lammpstrj",
                {.writes = {{snapshots * 128, 72'000}, {snapshots * 6, 38}}, .flushes = snapshots, .seconds = 0.9});
    for (const char* file : {"melt.restart.a", "melt.restart.b"}) {
        job.during(5470, 21'898);
        job.on_rank(0, Module::stdio, file,
                    {.writes = {{2 * job.ranks(), 240'000}, {760, 4}},
                     .opens = 2,
                     .extent = 128 * 240'000 + 380 * 4,
                     .seconds = 0.16});
    }
    return job;
}

Recorder gromacs_checkpoints() {
    Recorder job({"/opt/gromacs/2023.3/bin/gmx_mpi mdrun -deffnm md -cpi md.cpt -cpt 0.25 -maxh 1",
                  "/scratch/proj04/capsid", 128, 3570});
    run_gromacs(job, {.name = "md", .atoms = 3'000'000, .steps = 237'000, .checkpoints = 237, .seconds = 3570});
    return job;
}

Recorder gromacs_healthy() {
    Recorder job({"/opt/gromacs/2023.3/bin/gmx_mpi mdrun -deffnm prod -pin on", "/scratch/proj04/kinase", 128, 43'300});
    run_gromacs(job, {.name = "prod", .atoms = 82'000, .steps = 50'000'000, .checkpoints = 49, .seconds = 43'300});
    return job;
}

} // namespace iosage::scenarios
