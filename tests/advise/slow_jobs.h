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
    return std::move(
        job(command).on_each_rank({.file = file, .size = size, .count = 51'200, .reads = reads, .seconds = 40}));
}
inline JobBuilder small_shared(const std::string& command, const std::string& file, std::uint64_t size = 4096) {
    const auto count = static_cast<std::int64_t>(4096 * std::uint64_t{20'000} / size);
    return std::move(job(command).shared({.file = file, .size = size, .count = count, .api = Api::independent}));
}
inline JobBuilder synced(const std::string& command, Api api = Api::posix) {
    return std::move(
        job(command).on_each_rank({.file = "/scratch/run/f{}", .size = MiB, .count = 256, .api = api, .syncs = 256}));
}
inline JobBuilder shuffled(const std::string& command, bool reads) {
    return std::move(job(command).on_each_rank({.file = "/scratch/run/f{}",
                                                .size = 256 * KiB,
                                                .count = 1000,
                                                .reads = reads,
                                                .order = Order::random,
                                                .seconds = 60}));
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
inline JobBuilder contended(const std::string& command, const std::string& file, std::int64_t block,
                            Api api = Api::posix) {
    JobBuilder builder = job(command);
    builder.shared({.file = file, .size = 2 * MiB + 8, .count = 20, .api = api, .seconds = 40});
    return std::move(builder.set(Module::posix, "FILE_ALIGNMENT", integer_word(block))
                         .set(Module::posix, "FILE_NOT_ALIGNED", integer_word(1279)));
}
/// 40 s in collective calls of this size, above 1.8 s in POSIX.
inline JobBuilder slow_collectives(const std::string& command, std::uint64_t size) {
    JobBuilder builder = job(command);
    builder.shared({.file = "/scratch/run/f",
                    .size = size,
                    .count = static_cast<std::int64_t>(40 * MiB / size),
                    .api = Api::collective,
                    .seconds = 2});
    return std::move(builder.set(Module::mpiio, "F_WRITE_TIME", real_word(64 * 40))
                         .set(Module::mpiio, "F_SLOWEST_RANK_TIME", real_word(40)));
}
/// POSIX reads each of the last file's `writes` first, for 20 s on the slowest rank.
inline JobBuilder reading_first(JobBuilder builder, std::int64_t writes, double busy_ranks) {
    const auto bytes = builder.profile().table(Module::posix)[0].integer(posix::BYTES_WRITTEN);
    if (!builder.profile().table(Module::mpiio).empty()) {
        builder.set(Module::mpiio, "F_WRITE_TIME", real_word(busy_ranks * 22))
            .set(Module::mpiio, "F_SLOWEST_RANK_TIME", real_word(22));
    }
    builder.set(Module::posix, "F_READ_TIME", real_word(busy_ranks * 20))
        .set(Module::posix, "F_SLOWEST_RANK_TIME", real_word(22));
    for (const auto& [counter, value] : {std::pair("READS", writes),
                                         {"SIZE_READ_100K_1M", writes},
                                         {"SEQ_READS", writes},
                                         {"BYTES_READ", bytes},
                                         {"RW_SWITCHES", 2 * writes - 1}}) {
        builder.set(Module::posix, counter, integer_word(value));
    }
    return builder;
}
/// Small independent writes to a data set for which collective ones were asked; `chunk` is 0 if it has none.
inline JobBuilder refused_data_set(std::int64_t chunk) {
    JobBuilder builder = with_module(small_shared("./app", "/scratch/f.h5"), Module::h5d, "/scratch/f.h5:/u");
    builder.set(Module::h5d, "USE_MPIIO_COLLECTIVE", integer_word(1)).set(Module::h5d, "F_WRITE_TIME", real_word(640));
    builder.set(Module::h5d, "FILE_REC_ID", builder.profile().table(Module::posix)[0].id());
    return std::move(builder.set(Module::h5d, "DATATYPE_SIZE", integer_word(8))
                         .set(Module::h5d, "CHUNK_SIZE_D1", integer_word(chunk)));
}
inline Files script(const std::string& lines, Files others = {}) {
    others["job.sh"] = "#!/bin/bash\n#SBATCH -N 2\n" + lines + "\n";
    return others;
}

} // namespace iosage::testing::slow_jobs
