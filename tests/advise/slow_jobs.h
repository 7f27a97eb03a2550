#pragma once

#include "advise/advice_fixture.h"

// Constructed jobs of 64 ranks, each with one kind of fault.
namespace iosage::testing::slow_jobs {

inline JobBuilder job(const std::string& command) {
    return JobBuilder(64, 100, command);
}
inline JobBuilder one_writer(const std::string& command, const std::string& file, Api api = Api::posix) {
    return std::move(job(command).on_rank(0, {.file = file, .count = 1024, .api = api, .seconds = 40}));
}
inline JobBuilder small(const std::string& command, const std::string& file, std::uint64_t size = 512,
                        bool reads = false) {
    return std::move(job(command).on_each_rank({.file = file, .size = size, .count = 51'200, .reads = reads}));
}
inline JobBuilder small_shared(const std::string& command, const std::string& file) {
    return std::move(job(command).shared({.file = file, .size = 4096, .count = 20'000, .api = Api::independent}));
}
inline JobBuilder synced(const std::string& command, Api api = Api::posix) {
    return std::move(
        job(command).on_each_rank({.file = "/scratch/run/f{}", .size = MiB, .count = 256, .api = api, .syncs = 256}));
}
inline JobBuilder shuffled(const std::string& command, bool reads) {
    return std::move(job(command).on_each_rank(
        {.file = "/scratch/run/f{}", .size = 256 * KiB, .count = 4000, .reads = reads, .order = Order::random}));
}
inline JobBuilder reread(const std::string& command, const std::string& file) {
    return std::move(job(command).on_each_rank({.file = file, .count = 64, .reads = true, .passes = 10}));
}
inline JobBuilder many(const std::string& command, const std::string& file, bool reads = false) {
    return std::move(job(command).many_files(
        300, {.file = file, .size = 256 * KiB, .count = 1, .reads = reads, .seconds = 0.01, .metadata_seconds = 0.1}));
}
inline JobBuilder with_module(JobBuilder builder, Module module, const std::string& file) {
    builder.blank_record(module, file, shared_rank);
    return builder;
}
/// Collective calls that MPI-IO passes on one by one.
inline JobBuilder unbuffered(bool reads) {
    JobBuilder builder = job("./app");
    const Access access{.file = "/scratch/run/f.nc", .size = 4096, .count = 20'000, .reads = reads};
    builder.shared(access);
    const std::span<Word> words = builder.blank_record(Module::mpiio, access.file, shared_rank);
    const auto set = [&](std::string_view counter, std::int64_t value) {
        words[info(Module::mpiio).word_of(counter).value_or(0)] = integer_word(value);
    };
    set(reads ? "COLL_READS" : "COLL_WRITES", 64);
    set(reads ? "BYTES_READ" : "BYTES_WRITTEN", std::int64_t{64} * 4096 * 20'000);
    return builder;
}
inline Files script(const std::string& lines, Files others = {}) {
    others["job.sh"] = "#!/bin/bash\n#SBATCH -N 2\n" + lines + "\n";
    return others;
}

} // namespace iosage::testing::slow_jobs
