#include <fmt/format.h>

#include <numeric>

#include "common/checks.h"
#include "common/dice.h"
#include "common/job_builder.h"
#include "common/program.h"
#include "common/property.h"
#include "common/trace_builder.h"
#include "core/summarise/profile_builder.h"
#include "detect/budget/budget_report.h"
#include "detect/budget/projection.h"

namespace iosage::testing::time_budget_test {
namespace {

using namespace detect;

Diagnosis diagnosis_of(JobBuilder job) {
    return shipped().diagnose(job.profile()).diagnosis;
}

/// The first rule that a diagnosis breaks; empty if it keeps all.
std::string broken_rule(const Diagnosis& diagnosis) {
    const double io = diagnosis.job.io_seconds.value_or(0);
    const double slack = 1e-6 * io + 1e-12;
    double sum = 0;
    for (const BudgetLine& line : diagnosis.budget.lines) {
        if (!(line.seconds > 0) || line.is_finding != (diagnosis.find(line.cause) != nullptr)) {
            return fmt::format("the line {} has {} s, or no finding", line.cause, line.seconds);
        }
        sum += line.seconds;
    }
    if (std::abs(sum - io) > slack) {
        return fmt::format("the lines add up to {} s of {} s", sum, io);
    }
    if (const double run = diagnosis.job.runtime_seconds.value_or(0); run > 0 && io > run + slack) {
        return fmt::format("I/O takes {} s of {} s", io, run);
    }
    for (const Finding& finding : diagnosis.findings) {
        const Speedup speedup = finding.speedup.value_or(Speedup());
        if (finding.saving_seconds > finding.seconds + slack || finding.seconds > io + slack) {
            return fmt::format("{} saves {} s of its {} s", finding.id, finding.saving_seconds, finding.seconds);
        }
        if (!std::ranges::is_sorted(std::array{1.0, speedup.lowest, speedup.expected, speedup.highest + 1e-9,
                                               finding.max_speedup.value_or(speedup.highest) + 2e-9})) {
            return finding.id + " has a forecast outside its range or above its ceiling";
        }
    }
    const bool has_change = std::ranges::any_of(diagnosis.findings, &Finding::worth_changing);
    return has_change == (diagnosis.verdict == Verdict::change) ? "" : "the verdict disagrees with the findings";
}

Access draw_access(Dice& dice, std::string file, Api api) {
    const std::int64_t count = dice.whole_spread(1, 100000);
    return {.file = std::move(file),
            .size = static_cast<std::uint64_t>(dice.whole_spread(8, 16 * MiB)),
            .count = count,
            .reads = dice.happens(0.4),
            .api = api,
            .order = dice.happens(0.3) ? Order::random : Order::forward,
            .passes = dice.one_of({1, 1, 1, 6}),
            .opens = dice.one_of({1, 1, 3000}),
            .syncs = dice.happens(0.2) ? count : 0,
            .seconds = dice.spread(0.001, 60),
            .metadata_seconds = dice.happens(0.5) ? dice.spread(0.001, 30) : 0};
}

PROPERTY(TimeBudget, AddsUpToTheIoTimeAndStaysWithinTheRunOfGeneratedLogs) {
    Dice dice(*rc::gen::arbitrary<std::uint64_t>(), 0);
    JobBuilder job(dice.one_of({1, 2, 7, 32}), dice.whole_spread(1, 1000));
    for (std::int64_t number = dice.between(0, 5); number > 0; --number) {
        const std::array folders{"/scratch", "/gpfs", "/home/user", "/usr/lib/python3"};
        const std::string file = fmt::format("{}/{}", folders.at(dice.between(0, 3)), std::string(number, 'f'));
        const Api own = dice.happens(0.3) ? Api::stdio : Api::posix;
        switch (dice.between(0, 3)) {
        case 0:
            job.on_rank(dice.between(0, job.profile().job.processes - 1), draw_access(dice, file, own));
            break;
        case 1:
            for (std::int64_t rank = 0; rank < job.profile().job.processes; ++rank) {
                job.on_rank(rank, {.file = file + ".{}", .seconds = dice.spread(0.1, 50)});
            }
            break;
        case 2:
            job.many_files(dice.one_of({1, 40}), draw_access(dice, file + ".{}.{n}", own));
            break;
        default:
            job.shared(draw_access(dice, file, static_cast<Api>(dice.between(0, 3))), 1).stripe(file, {3});
        }
    }
    RC_ASSERT(broken_rule(diagnosis_of(job)) == std::string());
}

PROPERTY(TimeBudget, AddsUpForGeneratedTracesWhoseCallsOverlap) {
    Dice dice(*rc::gen::arbitrary<std::uint64_t>(), 0);
    TraceBuilder trace(dice.spread(1, 100));
    for (std::int64_t left = dice.between(1, 8); left > 0; --left) {
        const std::array calls{"read", "write", "stat", "fsync", "open"};
        trace.repeat(dice.between(0, 3), static_cast<int>(dice.whole_spread(1, 1500)),
                     {.call = calls.at(dice.between(0, 4)),
                      .file = fmt::format("/scratch/{}", std::string(dice.between(1, 3), 'f')),
                      .start = dice.fraction(),
                      .seconds = dice.spread(1e-6, 0.02),
                      .size = dice.whole_spread(1, 8 * MiB),
                      .layer = dice.happens(0.2) ? EventLayer::mpiio : EventLayer::posix,
                      .thread = dice.between(0, 1)});
    }
    RC_ASSERT(broken_rule(shipped().diagnose(summarise(trace, 1)).diagnosis) == std::string());
}

TEST(TimeBudget, AddsUpForEverySample) {
    std::vector<std::string> logs;
    for (const std::string& folder : {source_path("examples"), source_path("data/training")}) {
        std::ranges::move(files_below(folder, ".darshan"), std::back_inserter(logs));
    }
    if (has_outside_data()) {
        for (const char* folder : {"darshan", "production"}) {
            std::ranges::move(files_below(outside_data(folder), ".darshan"), std::back_inserter(logs));
        }
    }
    ASSERT_GT(logs.size(), 150U);
    for (const std::string& log : logs) {
        EXPECT_EQ(broken_rule(shipped().diagnose(log).diagnosis), "") << log;
    }
}

TEST(TimeBudget, WhatNoEvidenceExplainsHasItsOwnLineAndClearsNothing) {
    // Four ranks have a reference of 400 MiB/s.
    const Diagnosis slow =
        diagnosis_of(JobBuilder(4).on_each_rank({.file = "/scratch/f.{}", .count = 100, .seconds = 60}));
    EXPECT_EQ(slow.verdict, Verdict::unexplained);
    EXPECT_DOUBLE_EQ(slow.budget.seconds_of("transfer"), 4);
    EXPECT_DOUBLE_EQ(slow.budget.seconds_of("unexplained"), 56);
    EXPECT_THAT(slow.findings, IsEmpty());
}

TEST(TimeBudget, AJobNearTheReferenceOrWithLittleIoIsHealthy) {
    const Access large{.file = "/scratch/f.{}", .count = 100, .seconds = 6};
    EXPECT_EQ(diagnosis_of(JobBuilder(4, 7).on_each_rank(large)).verdict, Verdict::healthy);
    EXPECT_EQ(diagnosis_of(JobBuilder(4, 1000).on_each_rank({.file = "/scratch/f.{}", .seconds = 60})).verdict,
              Verdict::healthy);
}

TEST(TimeBudget, AFailedCommandMissingWorkersOrUnseenIoClearNoJob) {
    const auto verdict_if = [](const std::function<void(JobBuilder&)>& change) {
        JobBuilder job(1, 100, "python3 train.py");
        job.on_rank(0, {.file = "/scratch/out", .seconds = 0.1});
        change(job);
        return diagnosis_of(job).verdict;
    };
    EXPECT_EQ(verdict_if([](JobBuilder& /*job*/) {}), Verdict::healthy);
    EXPECT_EQ(verdict_if([](JobBuilder& job) { job.profile().job.exit_status = 1; }), Verdict::incomplete);
    EXPECT_EQ(verdict_if([](JobBuilder& job) { job.profile().mapped_bytes[1] = GiB; }), Verdict::incomplete);
    EXPECT_EQ(verdict_if([](JobBuilder& job) { job.on_rank(0, {.file = "/scratch/model.pt", .seconds = 0.1}); }),
              Verdict::incomplete);
}

TEST(TimeBudget, ASavingOfMillisecondsIsNotUrged) {
    JobBuilder job(1);
    job.on_rank(0, {.file = "/scratch/out", .size = 16, .count = 20000, .seconds = 0.01})
        .profile()
        .job.runtime_seconds = 0.02;
    const Diagnosis diagnosis = diagnosis_of(job);
    EXPECT_THAT(detected(diagnosis), ElementsAre("access_granularity"));
    EXPECT_EQ(diagnosis.verdict, Verdict::healthy);
}

TEST(TimeBudget, ARunThatOnlyItsShortnessClearsIsToldSo) {
    const auto verdict_in = [](std::int64_t run_seconds) {
        return describe_verdict(
            diagnosis_of(JobBuilder(1, run_seconds).on_rank(0, {.file = "/scratch/out", .count = 1, .seconds = 0.2})));
    };
    EXPECT_THAT(verdict_in(1), AllOf(HasSubstr("I/O is 20% of this run, but only 0.20 s"), HasSubstr("longer job")));
    EXPECT_THAT(verdict_in(100), HasSubstr("would gain this job little"));
}

TEST(TimeBudget, SmallFilesAreOneCauseWithOneLine) {
    const Diagnosis diagnosis = diagnosis_of(JobBuilder(4).many_files(
        2000, {.file = "/scratch/tile.{}.{n}", .size = 512, .count = 4, .seconds = 0.005, .metadata_seconds = 0.02}));
    ASSERT_THAT(finding_ids(diagnosis),
                UnorderedElementsAre("file_strategy", "metadata_intensity", "access_granularity"));
    EXPECT_EQ(diagnosis.findings[0].id, "file_strategy");
    EXPECT_EQ(diagnosis.findings[1].symptom_of, "file_strategy");
    EXPECT_EQ(diagnosis.findings[2].symptom_of, "file_strategy");
    EXPECT_NEAR(diagnosis.budget.seconds_of("file_strategy"), 50, 0.1);
}

TEST(TimeBudget, FindingsAreRankedByTheirSavingsAndNotByTheirTime) {
    JobBuilder job(4);
    job.on_each_rank({.file = "/scratch/table.{}", .size = 64 * KiB, .count = 40000, .seconds = 40});
    job.on_each_rank({.file = "/scratch/state.{}", .count = 0, .opens = 30000, .seconds = 0, .metadata_seconds = 20});
    const Diagnosis diagnosis = diagnosis_of(job);
    ASSERT_THAT(finding_ids(diagnosis), ElementsAre("metadata_intensity", "access_granularity"));
    EXPECT_DOUBLE_EQ(diagnosis.findings[0].saving_seconds, 20);
    EXPECT_DOUBLE_EQ(diagnosis.findings[0].speedup.value_or(Speedup()).expected, 1.25);
    // Its 10,000 MiB take 25 s at the reference.
    EXPECT_DOUBLE_EQ(diagnosis.findings[1].saving_seconds, 15);
}

TEST(TimeBudget, OnlyAChangeOfStorageForOneProcessHasACeiling) {
    const Access at_home{.file = "/home/ada/frames.{}", .count = 2000, .seconds = 50};
    const auto ceiling_for = [](int processes, const Access& access) {
        JobBuilder job(processes);
        job.on_each_rank(access).profile().job.mounts = MountTable("nfs\t/home\nlustre\t/scratch");
        return diagnosis_of(job).findings.at(0).max_speedup;
    };
    EXPECT_EQ(ceiling_for(1, at_home), 2);
    EXPECT_EQ(ceiling_for(4, at_home), std::nullopt);
    // One transaction in place of many spares SQLite far more than its syncs.
    EXPECT_EQ(ceiling_for(1, {.file = "/scratch/db", .count = 200, .syncs = 200, .seconds = 50}), std::nullopt);
}

TEST(TimeBudget, ChunksThatAreReadAgainCountForMoreThanTheirReads) {
    const auto verdict_on = [](const std::string& file) {
        return diagnosis_of(
                   JobBuilder(1).on_rank(0, {.file = file, .size = MiB, .reads = true, .passes = 100, .seconds = 0.2}))
            .verdict;
    };
    EXPECT_EQ(verdict_on("/scratch/counts.h5"), Verdict::change);
    EXPECT_EQ(verdict_on("/scratch/counts.raw"), Verdict::healthy);
}

TEST(TimeBudget, OnOtherStorageTheCallsCostWhatItsProbeMeasured) {
    StorageProfile storage{.mount = "/scratch", .type = "lustre", .host = "login"};
    for (const auto& [measure, value] :
         {std::pair(StorageMeasure::create, 0.01), std::pair(StorageMeasure::write_rate, 1e8),
          std::pair(StorageMeasure::read_rate, 1e8)}) {
        storage.measures.at(static_cast<std::size_t>(measure)) = Spread{.median = value};
    }
    JobBuilder laptop(1, 10);
    laptop.many_files(5000,
                      {.file = "/data/tile.{n}", .size = 2000, .count = 1, .seconds = 1e-6, .metadata_seconds = 1e-5});
    EXPECT_EQ(diagnosis_of(laptop).verdict, Verdict::healthy);
    project_onto(laptop.profile(), storage);
    const Diagnosis there = diagnosis_of(laptop);
    EXPECT_NEAR(there.job.io_seconds.value_or(0), 5000 * 0.01 + 5000 * 2000 / 1e8, 1e-6);
    EXPECT_NEAR(there.job.runtime_seconds.value_or(0), 10 - 0.055 + 50.1, 1e-6);
    EXPECT_EQ(there.findings.at(0).id, "file_strategy");
    EXPECT_EQ(broken_rule(there), "");
}

TEST(TimeBudget, DiagnoseExploreAndCompareGiveTheSameSeconds) {
    for (const char* name :
         {"dxt-small-random-writes", "fsync-every-write", "many-files", "stat-storm", "healthy-collective"}) {
        const std::string log = source_path(fmt::format("examples/{}.darshan", name));
        const auto lines_of = [](const Node& report, const char* key) {
            std::map<std::string, std::string> lines;
            for (const Node& line : report.at("time_budget").items()) {
                lines[std::string(line.at("cause").text())] = fmt::format("{:.6g}", line.at(key).number());
            }
            lines.erase("outside_io");
            return lines;
        };
        const Node diagnosed = run_iosage({log, "-f", "json"}).json();
        const Node explored = run_iosage({"explore", log, "-f", "json"}).json();
        ASSERT_FALSE(lines_of(diagnosed, "seconds").empty());
        EXPECT_EQ(lines_of(explored, "seconds"), lines_of(diagnosed, "seconds")) << name;
        EXPECT_EQ(explored.at("verdict").text(), diagnosed.at("verdict").text()) << name;
        EXPECT_EQ(lines_of(run_iosage({"compare", log, log, "-f", "json"}).json(), "seconds_after"),
                  lines_of(diagnosed, "seconds"))
            << name;
    }
}

} // namespace
} // namespace iosage::testing::time_budget_test
