// Writes a log whose DXT region inflates to just over 1 GiB. Usage: make_dxt_log FILE

#include <cstdio>
#include <random>

#include "base/output_file.h"
#include "common/job_builder.h"

int main(int argc, char** argv) try {
    using namespace iosage;
    using namespace iosage::testing;
    constexpr std::int64_t ranks = 256;
    constexpr std::int64_t segments = 131072;
    constexpr std::int64_t size = 4096;
    JobBuilder job(ranks);
    job.on_each_rank({.file = "/scratch/out.{}", .size = size, .count = segments});

    std::mt19937 random(1);
    std::string region;
    for (const Record record : job.profile().table(Module::posix)) {
        Bytes trace;
        trace.integer(record.integer(id_word))
            .integer(record.rank())
            .integer(0)
            .text("node", 64)
            .integer(segments)
            .integer(0);
        double time = 0;
        for (std::int64_t segment = 0; segment < segments; ++segment) {
            const double end = time + 1e-4 * std::generate_canonical<double, 53>(random);
            trace.integer(segment * size).integer(size).real(time).real(end);
            time = end;
        }
        region += compress(trace.str(), Compression::zlib);
    }
    LogBuilder log = job.log();
    log.slots[10] = {1, std::move(region), true};
    write_file(argc > 1 ? argv[1] : "dxt.darshan", log.build());
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
}
