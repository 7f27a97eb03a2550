#include <fmt/format.h>

#include <array>

#include "scenarios/applications.h"

namespace iosage::scenarios {
namespace {

/// Python asks for the file's size, reads that much, and reads once more to see the end.
Traffic whole_file(std::int64_t bytes, std::int64_t times, double seconds, double metadata_seconds) {
    return {.reads = {{times, bytes}, {times, 0}},
            .opens = times,
            .stats = 2 * times,
            .seeks = 2 * times,
            .jumps = times - 1,
            .extent = bytes,
            .seconds = seconds,
            .metadata_seconds = metadata_seconds};
}

} // namespace

Recorder python_imports() {
    Recorder job({"/scratch/proj09/envs/fit/bin/python fit_curves.py curves.npy periods.csv",
                  "/scratch/proj09/lightcurves", 512, 205});
    constexpr std::array<std::pair<const char*, int>, 8> packages{{{"site-packages/numpy/core", 40},
                                                                   {"site-packages/numpy/lib", 45},
                                                                   {"email", 15},
                                                                   {"site-packages/pandas/core", 140},
                                                                   {"site-packages/pandas/io", 40},
                                                                   {"site-packages/scipy/sparse", 70},
                                                                   {"site-packages/scipy/stats", 60},
                                                                   {"site-packages/scipy/signal", 40}}};
    constexpr std::array<std::int64_t, 5> sizes{2300, 7900, 14'600, 31'000, 88'000};
    constexpr std::array stems{"base",   "common", "utils",   "api",      "ops",     "types",
                               "arrays", "compat", "missing", "indexing", "methods", "helpers"};
    double now = 1;
    for (const auto& [package, modules] : packages) {
        const std::string folder = fmt::format("/scratch/proj09/envs/fit/lib/python3.11/{}", package);
        for (std::size_t number = 0; number < static_cast<std::size_t>(modules); ++number) {
            const std::string name = fmt::format("_{}_{}", stems[number / stems.size()], stems[number % stems.size()]);
            job.during(now, now + 0.25);
            now += 0.25;
            // The source is only checked for its age.
            job.shared(Module::posix, fmt::format("{}/{}.py", folder, name),
                       {{.ranks = 512, .opens = 0, .stats = 2, .metadata_seconds = 0.08}});
            Traffic compiled = whole_file(sizes[number % sizes.size()], 1, 0.02, 0.12);
            compiled.ranks = 512;
            job.shared(Module::posix, fmt::format("{}/__pycache__/{}.cpython-311.pyc", folder, name), {compiled});
        }
    }
    job.during(now, now + 1);
    job.on_rank(0, Module::stdio, "curves.npy", {.reads = {{1, 32'768'000}}, .seconds = 0.06});
    job.during(203, 204);
    job.on_rank(0, Module::posix, "periods.csv", {.writes = {{1, 97'000}}, .seconds = 0.002});
    return job;
}

Recorder dlio_read_threads() {
    Recorder job({"/opt/venvs/dlio/bin/python /opt/venvs/dlio/bin/dlio_benchmark --config-dir config workload=tiles",
                  "/scratch/proj10/dlio", 8, 34});
    Traffic workload = whole_file(440, 1, 0.001, 0.004);
    workload.ranks = 8;
    job.shared(Module::posix, "config/workload/tiles.yaml", {workload});
    for (int sample = 0; sample < 8000; ++sample) {
        const int batch = sample / 160;
        job.during(4 + batch * 0.56, 4.36 + batch * 0.56);
        job.on_rank(sample % 8, Module::posix, fmt::format("/scratch/proj10/tiles/train/img_{:04}_of_8000.png", sample),
                    whole_file(148'100, 1, 0.005, 0.012));
    }
    job.during(3, 33);
    job.on_rank(0, Module::posix, "hydra_log/tiles/dlio.log", {.writes = {{70, 130}}, .seconds = 0.004});
    for (int rank = 0; rank < 8; ++rank) {
        job.during(33, 33.5);
        job.on_rank(rank, Module::posix, fmt::format("hydra_log/tiles/{}_output.json", rank),
                    {.writes = {{1, 5200}}, .seconds = 0.001});
    }
    return job;
}

Recorder pytorch_workers() {
    Recorder job({"python train.py --data /gpfs/proj10/leaves/train --epochs 2", "/gpfs/proj10/leaves", 1, 410});
    job.on_rank(0, Module::posix, "train.py", whole_file(1100, 1, 0.001, 0.003));
    job.during(9, 10);
    job.on_rank(0, Module::posix, "start.pt", {.reads = {{43, mib}}, .seeks = 130, .seconds = 0.07});
    constexpr std::array<std::int64_t, 4> sizes{61'000, 94'000, 118'000, 172'000};
    job.during(11, 405);
    for (const char* label : {"blight", "healthy", "mildew", "mosaic", "rust", "scab"}) {
        for (std::size_t number = 0; number < 2000; ++number) {
            // Once in each epoch.
            job.on_rank(0, Module::posix, fmt::format("train/{}/IMG_{:04}.jpg", label, number),
                        whole_file(sizes[number % sizes.size()], 2, 0.006, 0.015));
        }
    }
    job.during(407, 408);
    job.file_stream(0, "leaves.pt", {.writes = {{20, 2'230'000}, {60, 2100}}, .seconds = 0.06});
    return job;
}

Recorder tfdata_buffer() {
    Recorder job({"/opt/tensorflow/2.13/bin/python train_picker.py /scratch/proj11/waveforms", "/scratch/proj11/picker",
                  8, 560});
    constexpr std::int64_t shard_bytes = 400 * mib;
    for (int shard = 0; shard < 256; ++shard) {
        const int turn = shard / 8;
        job.during(14 + turn * 8.4, 292 + turn * 8.4);
        // Once in each epoch.
        job.on_rank(shard % 8, Module::posix,
                    fmt::format("/scratch/proj11/waveforms/train-{:05}-of-00256.tfrecord", shard),
                    {.reads = {{2 * shard_bytes / (8 * kib), 8 * kib}, {2, 0}},
                     .opens = 2,
                     .jumps = 1,
                     .extent = shard_bytes,
                     .seconds = 9.5,
                     .metadata_seconds = 0.006});
    }
    job.during(557, 558);
    job.on_rank(0, Module::posix, "picker.weights.h5",
                {.writes = {{3, 3'072'000}, {24, 1400}}, .jumps = 8, .seconds = 0.02});
    return job;
}

} // namespace iosage::scenarios
