#include <fmt/format.h>
#include <sys/stat.h>

#include "base/output_file.h"
#include "base/text.h"
#include "common/facility_builder.h"
#include "common/job_builder.h"
#include "fleet/fleets.h"

namespace iosage::testing::ranking_test {
namespace {

using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

class FleetRanking : public Fleets {
protected:
    /// A log of that user's, on a Lustre that is mounted at /scratch.
    std::string add_log(const std::string& user, const std::string& application, const JobBuilder& job,
                        const std::string& folder = "logs") {
        LogBuilder log = job.log();
        log.command_and_mounts = "./" + application + "\nlustre\t/scratch\next4\t/";
        log.job_id = ++jobs_;
        return top.write(fmt::format("{}/{}_{}_id{}-1.darshan", folder, user, application, jobs_), log.build());
    }
    static JobBuilder small_writes(const std::string& user, std::int64_t ranks = 8) {
        JobBuilder job(ranks);
        job.on_each_rank({.file = "/scratch/" + user + "/out{}", .size = 100, .count = 500'000, .seconds = 40});
        return job;
    }
    /// Each rank writes 1 GiB in large requests.
    static JobBuilder large_writes(double seconds, std::int64_t ranks = 8) {
        JobBuilder job(ranks);
        job.on_each_rank({.file = "/scratch/big/out{}", .size = 16 * MiB, .count = 64, .seconds = seconds});
        return job;
    }
    static Words texts_of(const Node& list, const std::string& field) {
        Words texts;
        for (const Node& entry : list.items()) {
            texts.push_back(entry.at(field).text());
        }
        return texts;
    }

private:
    std::int64_t jobs_ = 0;
};

TEST_F(FleetRanking, AFacilityGivesItsSavingsItsEventsAndItsFiles) {
    const Facility facility = write_facility(top.path(), 3000, 1, true);
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db"});
    std::size_t among_the_top = 0;
    for (const Facility::Saving& truth : std::span(facility.savings).first(10)) {
        for (const Node& found : stats.at("conversations").items()) {
            if (found.at("user").text() == truth.user && found.at("application").text() == truth.application) {
                ++among_the_top;
                EXPECT_LE(found.at("least_recoverable_rank_seconds").number(), truth.rank_hours * 3600) << truth.cause;
                // What its jobs would have taken without the bad afternoon is an estimate.
                EXPECT_GE(found.at("most_recoverable_rank_seconds").number(), 0.99 * truth.rank_hours * 3600)
                    << truth.cause;
            }
        }
    }
    EXPECT_GE(among_the_top, 9);
    EXPECT_THAT(texts_of(stats.at("conversations"), "pattern"), Contains("stragglers"));

    ASSERT_THAT(stats.at("regressions").items(), SizeIs(1));
    const Node& regression = stats.at("regressions").items()[0];
    EXPECT_EQ(regression.at("user").text(), Facility::regressed_user);
    EXPECT_EQ(regression.at("application").text(), Facility::regressed_application);
    EXPECT_EQ(regression.at("since").text(), Facility::regression_date);
    EXPECT_NEAR(regression.at("factor").number(), Facility::regression_factor, 0.6);
    ASSERT_THAT(stats.at("slow_hours").items(), SizeIs(1));
    const Node& hours = stats.at("slow_hours").items()[0];
    EXPECT_EQ(hours.at("file_system").text(), "/scratch");
    EXPECT_NEAR(hours.at("start_time").number(), Facility::afternoon_start, 3600);
    EXPECT_NEAR(hours.at("end_time").number(), Facility::afternoon_end, 3600);
    EXPECT_NEAR(hours.at("rank_seconds").number(), stats.at("storage_rank_seconds").number(), 1);

    EXPECT_THAT(texts_of(stats.at("costly_software"), "path"), ElementsAre(Facility::environment));
    ASSERT_THAT(texts_of(stats.at("shared_files"), "path"), ElementsAre(Facility::data_set));
    EXPECT_EQ(stats.at("shared_files").items()[0].at("users").number(), 4);
    double in_lines = 0;
    for (const Node& line : stats.at("time_budget").members()) {
        in_lines += line.at("share_of_io_time").number();
    }
    EXPECT_NEAR(in_lines, 1, 1e-4);

    // A filter narrows what is shown, and not what the jobs are compared with.
    const Node own = json_of({"stats", "fleet.db", "--user", "user20", "--since", "2024-02-20"});
    EXPECT_THAT(texts_of(own.at("regressions"), "since"), ElementsAre(Facility::regression_date));
    EXPECT_THAT(own.at("slow_hours").items(), IsEmpty());
    EXPECT_THAT(texts_of(json_of({"stats", "fleet.db", "--until", "2024-02-08"}).at("regressions"), "user"),
                ElementsAre("user20"));
    EXPECT_THAT(json_of({"stats", "fleet.db", "--user", "user21"}).at("regressions").items(), IsEmpty());
    for (const char* format : {"text", "json", "csv"}) {
        EXPECT_THAT(fleet({"stats", "fleet.db", "--anonymize", "-f", format}).out,
                    Not(::testing::ContainsRegex("user[0-9]|code[0-9]|scratch")));
    }
    const auto diagnosis_of = [&](const std::string& condition) {
        return run_iosage({std::get<std::string>(rows("SELECT source FROM jobs WHERE " + condition).at(0).at(0)),
                           "--store", top / "fleet.db"})
            .out;
    };
    EXPECT_THAT(diagnosis_of(fmt::format("start_time > {}", Facility::afternoon_start + 3600)),
                HasSubstr("the storage's fault"));
    EXPECT_THAT(diagnosis_of("user = 'user20' ORDER BY key DESC"), HasSubstr("since 2024-02-08, this application"));
    EXPECT_THAT(diagnosis_of("user = 'user20'"),
                AllOf(Not(HasSubstr("this application has")), Not(HasSubstr("storage's fault"))));
}

TEST_F(FleetRanking, AFacilityWithoutEventsHasNone) {
    write_facility(top.path(), 3000, 1, false);
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db"});
    EXPECT_THAT(stats.at("regressions").items(), IsEmpty());
    EXPECT_THAT(stats.at("slow_hours").items(), IsEmpty());
    EXPECT_EQ(stats.at("storage_rank_seconds").number(), 0);
}

TEST_F(FleetRanking, ItSaysWhenOneJobOrUserMakesAFigure) {
    for (int run = 0; run < 14; ++run) {
        add_log("ann", "bench", small_writes("ann", 2));
    }
    add_log("bob", "giant", small_writes("bob", 252));
    add_log("cy", "fine", large_writes(1));
    add_log("dee", "slow", large_writes(80));
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db"});
    const Node& change = stats.at("verdicts").at("change");
    EXPECT_EQ(change.at("share_of_jobs").number(), 15.0 / 17);
    EXPECT_EQ(change.at("share_of_users").number(), 0.5);
    EXPECT_NEAR(change.at("share_of_run_time").number(), 280.0 / 296, 1e-6);
    EXPECT_THAT(texts_of(stats.at("conversations"), "user"), ElementsAre("bob", "ann"));
    ASSERT_THAT(texts_of(stats.at("unexplained"), "user"), ElementsAre("dee"));
    EXPECT_NEAR(stats.at("unexplained_rank_seconds").number(), 8 * (80 - 8 * 1024 / (200 * std::sqrt(8))), 1);
    EXPECT_THAT(fleet({"stats", "fleet.db"}).out, AllOf(HasSubstr("One job of bob has 90% of that"),
                                                        HasSubstr("one job: 90% of the hours, ann: 93% of the jobs")));
    EXPECT_EQ(json_of({"stats", "fleet.db", "--verdict", "healthy", "--verdict", "unexplained"}).at("jobs").number(),
              2);
    EXPECT_EQ(fleet({"stats", "fleet.db", "--verdict", "slow"}).status, 2);
}

TEST_F(FleetRanking, JobsThatTheCleaningDropsAreRanked) {
    add_log("ann", "text",
            JobBuilder(4).on_each_rank(
                {.file = "/scratch/t{}", .size = 8, .count = 9'000'000, .api = Api::stdio, .seconds = 60}));
    scan({"logs"});
    EXPECT_THAT(texts_of(json_of({"stats", "fleet.db"}).at("conversations"), "user"), ElementsAre("ann"));
    EXPECT_EQ(json_of({"stats", "fleet.db", "--clean"}).at("jobs").number(), 0);
}

TEST_F(FleetRanking, FilesThatCostLittleEachAreSummedInTheirFolder) {
    for (int sample = 0; sample < 120; ++sample) {
        const std::string file =
            fmt::format(R"(/scratch/sets/"a\b"/{}{}/reads.bam)", static_cast<char>('g' + sample % 12),
                        static_cast<char>('g' + sample / 12));
        add_log(sample % 2 == 0 ? "ann" : "bob", "align",
                JobBuilder(1).on_rank(0, {.file = file, .reads = true, .seconds = 5}));
    }
    add_log("cy", "alone", large_writes(50));
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db"});
    ASSERT_THAT(texts_of(stats.at("costly_files"), "path"), ElementsAre(R"(/scratch/sets/"a\b")"));
    const Node& folder = stats.at("costly_files").items()[0];
    EXPECT_EQ(folder.at("jobs").number(), 120);
    EXPECT_EQ(folder.at("users").number(), 2);
    EXPECT_NEAR(folder.at("rank_seconds").number(), 600, 0.01);
}

TEST_F(FleetRanking, AStoreGivesEachFileSystemsRatesByScale) {
    // 4 GiB/s for 8 ranks and 16 GiB/s for 128, whatever one user's benchmark gets.
    for (const std::string user : {"ann", "bob", "cy"}) {
        add_log(user, user + "sim", large_writes(2));
        add_log(user, user + "sim", large_writes(8, 128));
    }
    for (int run = 0; run < 20; ++run) {
        add_log("dee", "bench", large_writes(0.5));
    }
    const auto diagnosis_of = [&](const std::string& log, const std::string& store = "fleet.db") {
        return run_iosage({log, "--store", top / store, "--format", "json"}).json();
    };
    scan({"logs"});
    const std::string middling = add_log("eve", "new", large_writes(20, 32), "new");
    EXPECT_EQ(run_iosage({middling, "--format", "json"}).json().at("verdict").text(), "healthy");
    const Node diagnosis = diagnosis_of(middling);
    EXPECT_EQ(diagnosis.at("verdict").text(), "unexplained");
    EXPECT_EQ(diagnosis.at("reference").at("source").text(), "peers");
    EXPECT_NEAR(diagnosis.at("reference").at("rate").number(), 8.0 * GiB, MiB);
    const std::string elsewhere = add_log(
        "eve", "new", JobBuilder(8).on_each_rank({.file = "/home/out{}", .size = 16 * MiB, .count = 64, .seconds = 20}),
        "new");
    EXPECT_EQ(diagnosis_of(elsewhere).at("reference").at("source").text(), "default");

    scan({"logs", "new"}, "with.db");
    EXPECT_NEAR(json_of({"stats", "with.db"}).at("unexplained").items().at(0).at("unexplained_rank_seconds").number(),
                32 * (20 - 4), 20);

    // One slow program does not clear another run, but storage that is slow for three unrelated ones does.
    const std::string slow = add_log("eve", "new", large_writes(80), "new");
    for (const std::string user : {"ann", "ann", "ann", "ann", "ann", "bob"}) {
        add_log(user, user + "sim", large_writes(80), "slow");
    }
    scan({"slow"}, "slow.db");
    EXPECT_EQ(diagnosis_of(slow, "slow.db").at("verdict").text(), "unexplained");
    add_log("cy", "cysim", large_writes(80), "slow");
    scan({"slow"}, "slow.db");
    EXPECT_EQ(diagnosis_of(slow, "slow.db").at("verdict").text(), "healthy");
}

TEST_F(FleetRanking, APageHoldsOneUsersJobsTheCauseTheChangeAndTheGain) {
    add_log("ann", "sim", small_writes("ann"));
    const std::string log = add_log("ann", "sim", small_writes("ann", 16));
    add_log("bob", "sim", small_writes("bob"));
    add_log("-x<b>", "<i>", small_writes("x"));
    add_log("cy", "fine", large_writes(1));
    scan({"logs"});
    const Outcome outcome = fleet({"pages", "fleet.db", "-o", "pages"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(split_words(outcome.out),
                UnorderedElementsAre("pages/ann-sim.html", "pages/bob-sim.html", "pages/_x_b_-_i_.html"));
    EXPECT_THAT(read_file(top / "pages/_x_b_-_i_.html"), AllOf(HasSubstr("&lt;i&gt;"), Not(HasSubstr("x<b>"))));
    struct stat status{};
    ASSERT_EQ(::stat((top / "pages/ann-sim.html").c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0077U, 0);

    const auto page = [&] {
        EXPECT_EQ(fleet({"pages", "fleet.db", "-o", "pages", "-f", "text", "--top", "1"}).out, "pages/ann-sim.txt\n");
        return read_file(top / "pages/ann-sim.txt");
    };
    const auto whole =
        AllOf(HasSubstr("Your 2 runs of sim"), HasSubstr("many small requests"), HasSubstr("/scratch/ann/out*"),
              HasSubstr("Change:"), HasSubstr("as fast"), Not(HasSubstr("bob")));
    EXPECT_THAT(page(), whole);
    // The store alone is enough.
    top.write(log.substr(top.path().size() + 1), "no log");
    EXPECT_THAT(page(), whole);
    std::filesystem::remove(log);
    EXPECT_THAT(page(), whole);
    EXPECT_EQ(fleet({"pages", "fleet.db"}).status, 2);
}

TEST_F(FleetRanking, APageHasTheSettingsThatFitItsLogButNoOtherUsers) {
    const auto one_stripe = [](const std::string& file) {
        JobBuilder job(64);
        job.shared({.file = file, .size = 64 * MiB, .api = Api::collective, .seconds = 90}, 1).stripe(file, {7});
        return job;
    };
    const std::string log = add_log("ann", "sim", one_stripe("/scratch/ann/big"));
    scan({"logs"});
    const auto page = [&] {
        EXPECT_EQ(fleet({"pages", "fleet.db", "-o", "pages", "-f", "text"}).status, 0);
        return read_file(top / "pages/ann-sim.txt");
    };
    EXPECT_THAT(page(), ::testing::ContainsRegex("lfs setstripe -c [0-9]+ "));
    LogBuilder other = one_stripe("/scratch/bob/secret").log();
    ++other.start_time;
    write_file(log, other.build());
    EXPECT_THAT(page(), AllOf(HasSubstr("lfs setstripe -c with"), Not(HasSubstr("secret"))));
}

TEST_F(FleetRanking, APageSaysWhatItLeavesOut) {
    const auto add = [&](const std::string& name, const JobBuilder& job, std::int64_t day, std::int64_t uid) {
        LogBuilder log = job.log();
        log.start_time += day * 86'400;
        log.end_time += day * 86'400;
        log.job_id = day + 1;
        log.uid = uid;
        top.write(fmt::format("logs/{}_id{}-1.darshan", name, log.job_id), log.build());
    };
    add("ann_lee_APP", small_writes("ann"), 0, 7);
    add("ann_lee_APP", large_writes(1), 1, 7);
    add("ann_lee_APP", small_writes("ann"), 2, 7);
    add("ann_lee_APP", small_writes("other"), 3, 8);
    top.write("sacct", "JobIDRaw|NNodes\n1|1\n");
    shell("tar -cf logs.tar logs");
    scan({"logs.tar"});
    EXPECT_EQ(fleet({"pages", "fleet.db", "-o", "p", "-f", "text", "--verdict", "change", "--sacct", "sacct"}).out,
              "p/ann_lee.7-app.txt\np/ann_lee.8-app.txt\n");
    EXPECT_THAT(read_file(top / "p/ann_lee.7-app.txt"),
                AllOf(HasSubstr("(user id 7)"), HasSubstr("2 runs of app from 2023-11-14 to 2023-11-16"),
                      HasSubstr("leaves out 1 other run"), Not(HasSubstr("node-hours")),
                      Not(HasSubstr("iosage diagnose")), Not(HasSubstr("/other"))));
}

TEST_F(FleetRanking, ADamagedLogCountsUntilAWholeCopyComes) {
    const std::string whole = read_file(example("many-files"));
    constexpr std::size_t in_job_record = 1340;
    for (const std::size_t place : {whole.size() - 1000, whole.size() - 3000, in_job_record}) {
        const std::string store = std::to_string(place);
        const std::string damaged = std::string(whole).replace(place, 64, 64, 'x');
        top.write("damaged/job.darshan", damaged);
        top.write("whole/job.darshan", whole);
        ASSERT_THAT(run_iosage({top / "damaged/job.darshan"}).out, HasSubstr("damaged"));
        EXPECT_EQ(scan({"damaged"}, store).at("damaged").number(), 1);
        EXPECT_EQ(number("SELECT count(*) FROM jobs WHERE NOT complete", store), 1);
        scan({"whole"}, store);
        scan({"whole"}, store + "b");
        scan({"damaged"}, store + "b");
        expect_same_stores(store, store + "b");
        EXPECT_EQ(number("SELECT count(*) FROM jobs", store), 1);
        // A failed copy over the only whole one loses nothing.
        scan({"whole"}, store + "c");
        top.write("whole/job.darshan", damaged);
        scan({"whole"}, store + "c");
        EXPECT_THAT(rows("SELECT complete FROM jobs", store + "c"), ElementsAre(sqlite::Row{std::int64_t{1}}));
    }
}

TEST_F(FleetRanking, ProductionLogsAreRankedAsTheirOwnersKnowThem) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    EXPECT_EQ(scan({outside_data("production")}).at("added").number(), 30);
    const auto saving_of = [&](const std::string& log) {
        return number("SELECT total(recoverable_seconds) / runtime_seconds FROM jobs WHERE source LIKE '%/" + log +
                      ".darshan'");
    };
    for (const char* log : {"hacc-undisturbed", "warpdrive-independent", "ior-file-per-process", "ior-eight-stripes",
                            "atlas-python", "warpx", "bd-cats", "nwchem", "io500-garbled-records"}) {
        EXPECT_EQ(saving_of(log), 0) << log;
    }
    // With the speed-ups that their twins show.
    for (const auto& [log, speedup] : {std::pair("hacc-cpu-stressor", 19.0),
                                       {"h5bench-shared-80", 3.5},
                                       {"warpdrive-collective", 2.0},
                                       {"ior-one-stripe", 2.5},
                                       {"ior-shared-one-stripe", 1.7},
                                       {"stat-all-ranks", 2.1}}) {
        EXPECT_NEAR(saving_of(log), 1 - 1 / speedup, 0.32) << log;
    }
    EXPECT_GT(saving_of("e2e-fill-and-sync"), 0.5);
    EXPECT_THAT(fleet({"stats", "fleet.db"}).out, HasSubstr("One job has 99% of that"));
}

} // namespace
} // namespace iosage::testing::ranking_test
