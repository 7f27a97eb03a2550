#include "common/checks.h"
#include "common/job_builder.h"
#include "common/property.h"

namespace iosage::testing::scale_test {
namespace {

using namespace detect;

/// Large requests in order, with or without the habits that look like a pattern.
Access healthy_access(const std::string& file) {
    const std::int64_t count = *rc::gen::inRange(16, 2000);
    return {.file = file,
            .size = *rc::gen::element(200 * KiB, MiB, MiB + 13, 4 * MiB, 64 * MiB),
            .count = count,
            .reads = *rc::gen::arbitrary<bool>(),
            .api = *rc::gen::element(Api::posix, Api::stdio, Api::independent),
            .passes = *rc::gen::inRange(1, 3)};
}

Access any_access(const std::string& file) {
    const std::int64_t count = std::int64_t{1} << *rc::gen::inRange(0, 15);
    const std::uint64_t size = std::uint64_t{1} << *rc::gen::inRange(4, 25);
    return {.file = file,
            .size = size,
            .count = count,
            .reads = *rc::gen::arbitrary<bool>(),
            .api = *rc::gen::element(Api::posix, Api::stdio),
            .order = *rc::gen::element(Order::forward, Order::forward, Order::random),
            .seconds = static_cast<double>(count) * (1e-4 + static_cast<double>(size) / GiB)};
}

PROPERTY(Scale, AThousandTimesTheRanksAndFilesInventNoImbalanceRandomAccessOrSmallRequests) {
    const std::int64_t ranks = *rc::gen::inRange(1, 13);
    const Access data = *rc::gen::arbitrary<bool>() ? healthy_access("/data.{}") : any_access("/data.{}");
    const Access of_all = any_access("/side.{}");
    const Access of_first = any_access("/first.{}");
    const bool has_side = *rc::gen::arbitrary<bool>();
    const bool has_first = *rc::gen::arbitrary<bool>();
    const auto patterns_of = [&](std::int64_t copies) {
        JobBuilder job(ranks * copies);
        job.on_each_rank(data);
        if (has_side) {
            job.on_each_rank(of_all);
        }
        for (std::int64_t copy = 0; copy < copies && has_first; ++copy) {
            job.on_rank(copy * ranks, of_first);
        }
        return detected(job.profile());
    };
    // Counts are those of the eight busiest ranks, so what one rank does a little of, may cross a floor.
    std::vector<std::string> allowed = patterns_of(1);
    allowed.insert(allowed.end(), {"file_strategy", "metadata_intensity"});
    for (const auto& [access, is_used] : {std::pair(data, true), {of_all, has_side}, {of_first, has_first}}) {
        const bool may_cross = is_used && (ranks < 8 || access.file == of_first.file) && access.count >= 32;
        if (may_cross && access.size <= 100 * KiB) {
            allowed.emplace_back("access_granularity");
        }
        if (may_cross && access.order == Order::random) {
            allowed.emplace_back("access_pattern");
        }
    }
    for (const std::string& pattern : patterns_of(1000)) {
        RC_ASSERT(std::ranges::count(allowed, pattern) > 0);
    }
}

/// Each copy has its own ranks and files. Darshan's shared records cannot say that, so the job must share no data.
Profile replicated(const Profile& job, std::int64_t copies) {
    Profile result;
    result.job = job.job;
    result.job.processes *= copies;
    result.present = job.present;
    for (const Module module : {Module::posix, Module::stdio, Module::mpiio}) {
        for (const Record record : job.table(module)) {
            for (std::int64_t copy = 0; copy < copies && !console_name(record.id()); ++copy) {
                const std::span<Word> words = result.table(module).append(record);
                words[id_word] += copy;
                words[rank_word] = std::max<std::int64_t>(record.rank(), 0) + copy * job.job.processes;
                result.names.add(words[id_word],
                                 std::string(job.names.find(record.id()).value_or("")) + '.' + std::to_string(copy));
            }
        }
    }
    return result;
}

TEST(Scale, RecordedJobsGainNoneOfThoseThreeAtAThousandTimesTheirSize) {
    int tried = 0;
    for (const std::string& log : files_below(source_path("data/training"), ".darshan")) {
        const Profile job = formats::Source::open(log).read_profile(diagnosed_modules);
        const Activity activity = join_files(job);
        const auto is_of_all = [](const FileUse& file) { return file.is_shared && file.role == FileRole::data; };
        if (activity.files.size() > 20 || std::ranges::any_of(activity.files, is_of_all)) {
            continue;
        }
        ++tried;
        const std::vector<std::string> before = detected(job);
        Diagnosis large = shipped().diagnose(replicated(job, 1000)).diagnosis;
        // One rank's 270 lines of settings and log are 2,160 on eight, which is past the floor but costs nothing.
        std::erase_if(large.findings,
                      [&](const Finding& finding) { return job.job.processes == 1 && !finding.worth_changing; });
        const std::vector<std::string> after = finding_ids(large);
        for (const char* pattern : {"parallelism_efficiency", "access_pattern", "access_granularity"}) {
            EXPECT_LE(std::ranges::count(after, pattern), std::ranges::count(before, pattern)) << log << ' ' << pattern;
        }
    }
    EXPECT_GE(tried, 60);
}

PROPERTY(Scale, StartUpNoiseLeavesALargeHealthyJobHealthy) {
    JobBuilder job(*rc::gen::element(16, 48), 3600);
    job.on_each_rank(healthy_access("/scratch/field.{}"));
    RC_PRE(detected(job.profile()).empty());
    const double seconds_each = *rc::gen::element(0.0, 0.0001, 0.002);
    job.many_files(*rc::gen::inRange(1, 400), {.file = "/env/lib/python3/site-packages/m{n}.pyc",
                                               .size = *rc::gen::element(300U, 4096U, 30000U),
                                               .count = 2,
                                               .reads = true,
                                               .stats = *rc::gen::inRange(0, 12),
                                               .seconds = seconds_each,
                                               .metadata_seconds = seconds_each});
    job.on_each_rank({.file = "/scratch/settings.yaml",
                      .size = 80,
                      .count = *rc::gen::inRange(1, 2000),
                      .reads = true,
                      .api = Api::stdio,
                      .seconds = 0.01});
    job.on_each_rank({.file = "/scratch/out.{}.log",
                      .size = 60,
                      .count = *rc::gen::inRange(1, 20000),
                      .api = Api::stdio,
                      .seconds = 0.1});
    RC_ASSERT(detected(job.profile()).empty());
}

} // namespace
} // namespace iosage::testing::scale_test
