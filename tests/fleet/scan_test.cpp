#include <sys/inotify.h>

#include <fmt/format.h>

#include <csignal>

#include "fleet/fleets.h"
#include "fleet/schema.h"
#include "safety/mishaps.h"
#include "trace/tracing.h"

namespace iosage::testing::scan_test {
namespace {

using FleetScan = Fleets;

TEST_F(FleetScan, EachRowSaysWhatDiagnoseSays) {
    EXPECT_EQ(scan({example_folder()}).at("added").number(), 10);
    const Node diagnoses = run_iosage({example_folder(), "--format", "json"}).json();
    for (const Node& diagnosis : diagnoses.items()) {
        const Node& job = diagnosis.at("job");
        const std::string row =
            " FROM jobs WHERE source LIKE '%/" + std::string(base_name(job.at("source").text())) + "'";
        for (const std::string column : {"processes", "runtime_seconds", "io_seconds", "bytes_read", "bytes_written"}) {
            EXPECT_EQ(number(fmt::format("SELECT {}{}", column, row)), job.at(column).number());
        }
        const std::string findings = " FROM findings WHERE job = (SELECT key" + row + ")";
        EXPECT_EQ(number("SELECT count(*)" + findings), diagnosis.at("findings").items().size());
        double costliest = 0;
        for (const Node& finding : diagnosis.at("findings").items()) {
            const double seconds = finding.at("seconds").number();
            EXPECT_NEAR(number("SELECT seconds" + findings + " AND pattern = '" + finding.at("id").text() + "'"),
                        seconds, 1e-6);
            costliest =
                std::max(costliest, finding.at("worth_changing").flag() ? finding.at("saving_seconds").number() : 0);
        }
        EXPECT_GE(number("SELECT recoverable_seconds" + row), 0.999 * costliest);
        EXPECT_LE(number("SELECT recoverable_seconds" + row), costliest > 0 ? job.at("io_seconds").number() : 0);
    }
}

TEST_F(FleetScan, ThroughputIsTheParsers) {
    scan({example("checkpoint-small-writes"), source_path("examples/checkpoint-small-writes.txt")});
    const std::string text = read_file(source_path("examples/checkpoint-small-writes.txt"));
    const double stated = std::stod(text.substr(text.find("agg_perf_by_slowest:") + 20));
    EXPECT_NEAR(number("SELECT min(throughput) FROM jobs") / MiB, stated, stated * 1e-4);
    EXPECT_NEAR(number("SELECT max(throughput) FROM jobs") / MiB, stated, stated * 1e-4);
}

TEST_F(FleetScan, AgainItReadsOnlyWhatHasChanged) {
    generate(60);
    scan({"logs"});
    shell("cp fleet.db before.db");
    EXPECT_EQ(scan({"./logs/../logs"}).at("unchanged").number(), 60);
    expect_same_stores("fleet.db", "before.db");

    top.write("logs/" + plan_job(7, 60, 5).path, log_of(plan_job(1, 2, 99)));
    top.write("logs/new_name", log_of(plan_job(0, 2, 99)));
    top.write("logs/README", "notes");
    const Node again = scan({"logs"});
    EXPECT_EQ(again.at("added").number(), 2);
    EXPECT_EQ(again.at("unchanged").number(), 59);
    EXPECT_EQ(scan({"logs", "logs/../logs"}, "logs/inside.db").at("bad").number(), 0);
    EXPECT_EQ(scan({"logs/inside.db", "logs"}, "logs/inside.db").at("bad").number(), 0);
    expect_same_stores("fleet.db", "logs/inside.db");
}

TEST_F(FleetScan, ANewModelUpdatesTheRows) {
    generate(60);
    const std::string first = scan({"logs"}).at("model").text();
    const Node again = scan({"logs", "--detector", "rules"});
    EXPECT_NE(again.at("model").text(), first);
    EXPECT_EQ(again.at("updated").number(), 60);
    scan({"logs", "--detector", "rules"}, "fresh.db");
    expect_same_stores("fleet.db", "fresh.db");
    scan({"logs/2024/1"});
    EXPECT_THAT(json_of({"stats", "fleet.db"}).at("warnings").texts(), Contains(HasSubstr("2 different models")));
}

TEST_F(FleetScan, ArchivesListsAndCopiesHoldTheSameJobs) {
    generate(40);
    scan({"logs"});
    shell(R"(tar -cf a.tar logs truth.csv; tar -czf download logs; mkdir deep; tar -cJf deep/a.tar.xz -C logs .
             cp -r logs packed; gzip -r packed; find logs >list.txt; cd logs
             { printf '\357\273\277path\r\n# January on\r\n\r\n'; find . -type f | sed 's/.*/"&"\r/'; } >saved.txt)");
    const std::string jobs = "SELECT key, user, patterns, throughput FROM jobs";
    int count = 0;
    for (const std::string input : {"a.tar", "download", "deep", "packed", "list.txt", "logs/saved.txt"}) {
        const std::string store = std::to_string(++count) + ".db";
        EXPECT_EQ(scan({input}, store).at("logs").number(), 40) << input;
        EXPECT_TRUE(rows(jobs, store) == rows(jobs)) << input;
        EXPECT_EQ(scan({input}).at("added").number(), 0) << input;
    }
    EXPECT_EQ(scan({"a.tar"}).at("unchanged_archives").number(), 1);
    EXPECT_THAT(fleet({"scan", "-", "--store", "piped.db"}, read_file(top / "list.txt")).out, HasSubstr("40 new"));
}

TEST_F(FleetScan, BadLogsAreRecordedAndTriedAgain) {
    generate(30);
    const std::string whole = read_file(example("many-files"));
    top.write("logs/cut.darshan", whole.substr(0, whole.size() - 200));
    top.write("logs/empty.darshan", "");
    top.write("logs/it's \x1b[2J\xff.darshan", "no log");
    shell("ln -s gone logs/link.darshan; tar -cf a.tar -C logs 2024; head -c 30000 a.tar >logs/cut.tar");
    const Outcome outcome = fleet({"scan", "logs", "--store", "fleet.db"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("30 new"), HasSubstr("5 that could not be read")));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cut.tar: the archive is damaged"), Not(HasSubstr("\x1b"))));
    EXPECT_EQ(number("SELECT count(*) FROM logs WHERE length(error) > 10"), 5);
    EXPECT_EQ(json_of({"stats", "fleet.db"}).at("cleaning").items().at(0).at("jobs").number(), 35);

    top.write("logs/cut.darshan", whole);
    shell("cp a.tar logs/cut.tar");
    EXPECT_EQ(scan({"logs"}).at("added").number(), 1);
    EXPECT_EQ(number("SELECT count(error) FROM logs"), 3);
}

TEST_F(FleetScan, NoLogVanishesOrDoublesOverLinksMovesAndMerges) {
    generate(20);
    shell(R"(mkdir top; ln -s ../logs top/2024; ln -s .. logs/up; echo x | xz >top/packed.darshan.xz
             ln -s $PWD/$(find logs/ -type f | head -1) top/latest.darshan; printf 'gone.tar\nlogs\n' >list)");
    const Node linked = scan({"top"});
    EXPECT_EQ(linked.at("added").number(), 20);
    EXPECT_EQ(linked.at("bad").number(), 1);
    const Node listed = scan({"list"}, "listed.db");
    EXPECT_EQ(listed.at("added").number(), 20);
    EXPECT_EQ(listed.at("bad").number(), 1);

    shell("rm top/packed.darshan.xz top/latest.darshan; mv logs moved");
    scan({"top", "moved"});
    EXPECT_EQ(number("SELECT count(*) FROM jobs WHERE source LIKE '%/moved/%'"), 20);
    EXPECT_EQ(number("SELECT count(error) FROM logs"), 0);
    shell("cp -r moved/2024 copy");
    scan({"copy", "--threshold", "0.9"});
    EXPECT_EQ(scan({"moved"}).at("updated").number(), 20);

    EXPECT_EQ(fleet({"stats", "fleet.db", "-o", "jobs.csv"}).status, 0);
    EXPECT_EQ(scan({"jobs.csv"}).at("duplicates").number(), 20);
    EXPECT_EQ(number("SELECT count(patterns) FROM jobs"), 20);

    for (const int part : {0, 1}) {
        top.write("one/job.darshan", log_of(plan_job(part, 2, 99)));
        scan({"one"}, std::to_string(part));
    }
    EXPECT_EQ(fleet({"merge", "0", "1", "--store", "both.db"}).status, 0);
    EXPECT_EQ(number("SELECT count(*) FROM jobs", "both.db"), 2);
    EXPECT_EQ(run_iosage({"train", "default", "--data", source_path("examples"), "--weak", top / "0", "-o", top / "0"})
                  .status,
              2);
}

TEST_F(FleetScan, KilledOrOutOfRoomItResumes) {
    generate(1200);
    const double seconds = scan({"logs", "-j1"}, "whole.db").at("seconds").number();
    for (const double part : {0.02, 0.1, 0.3, 0.6}) {
        for (const std::string signal : {"KILL", "TERM"}) {
            run_command({"timeout", "-s", signal, std::to_string(part * seconds), program_path(), "fleet", "scan",
                         "logs", "-j1", "--store", "fleet.db"},
                        {"", {}, top.path()});
        }
    }
    EXPECT_EQ(scan({"logs"}).at("logs").number(), 1200);
    expect_same_stores("fleet.db", "whole.db");

    scan({"logs/2024/2"}, "full.db");
    const double saved = number("SELECT count(*) FROM jobs", "full.db");
    // Out of room, and then killed in the middle of a commit.
    for (const Mishap& mishap :
         {Mishap{.room = 819'200}, Mishap{.signal = SIGKILL, .watched = "full.db", .events = IN_MODIFY}}) {
        const Aftermath after = run_with(mishap, {"fleet", "scan", "logs", "--store", "full.db"}, top.path());
        EXPECT_EQ(after.termination.signal, mishap.signal);
        EXPECT_THAT(after.messages, HasSubstr(mishap.room ? "the same command goes on" : ""));
        EXPECT_GE(json_of({"stats", "full.db", "--all"}).at("jobs").number(), saved);
    }
    scan({"logs"}, "full.db");
    expect_same_stores("full.db", "whole.db");
}

TEST_F(FleetScan, OtherFilesAreRefusedAndLeftAlone) {
    generate(5);
    scan({"logs"}, "newer.db");
    shell("sqlite3 newer.db 'PRAGMA user_version = 3'; sqlite3 other.db 'CREATE TABLE jobs (a)'");
    for (const auto& [name, cause] :
         {std::pair("newer.db", "version 3"), {"other.db", "not a fleet store"}, {"truth.csv", "not a fleet store"}}) {
        const std::string before = read_file(top / name);
        for (const Words& words : {Words{"scan", "logs", "--store", name},
                                   {"stats", name},
                                   {"cluster", name},
                                   {"merge", name, "--store", "new.db"}}) {
            const Outcome outcome = fleet(words);
            EXPECT_EQ(outcome.status, 1);
            EXPECT_THAT(outcome.err, HasSubstr(cause));
        }
        EXPECT_EQ(read_file(top / name), before);
    }
    EXPECT_THAT(fleet({"scan", "typo", "--store", "new.db"}).err, HasSubstr("typo"));
    EXPECT_FALSE(std::filesystem::exists(top / "new.db"));
    EXPECT_EQ(fleet({"scan", "logs"}).status, 2);
    EXPECT_EQ(fleet({"scan", "logs", "--store", "a.db", "--shard", "4/3"}).status, 2);
    EXPECT_THAT(fleet({"scna"}).err, HasSubstr("fleet scan"));
}

TEST_F(FleetScan, ShardsMergeToTheWhole) {
    generate(90);
    top.write("logs/bad.darshan", "x");
    shell("tar -C logs -czf logs/march.tgz 2024/3; rm -r logs/2024/4");
    scan({"logs"});
    for (const int first : {0, 1}) {
        Words merge{"merge", "--store", "merged" + std::to_string(first)};
        for (int shard = first; shard < first + 3; ++shard) {
            merge.push_back("part" + std::to_string(10 * first + shard));
            EXPECT_GT(scan({"logs", "--shard", std::to_string(shard) + "/3"}, merge.back()).at("added").number(), 10);
        }
        EXPECT_EQ(fleet(merge).status, 0);
        EXPECT_THAT(fleet(merge).err, HasSubstr(" 0 jobs added"));
        expect_same_stores("fleet.db", merge[2]);
    }
}

TEST_F(FleetScan, RanksGiveTheStoreOfOneProcess) {
    generate(700);
    top.write("logs/bad.darshan", "x");
    shell("tar -C logs -czf logs/march.tgz 2024/3");
    scan({"logs"});
    for (const int ranks : {2, 3}) {
        const std::string store = "ranks" + std::to_string(ranks);
        const Words command = mpi_launch(ranks) + Words{program_path(), "fleet", "scan", "logs", "--store", store};
        const Outcome outcome = run_command(command, {"", mpi_environment, top.path()});
        EXPECT_THAT(outcome.out, HasSubstr("on " + std::to_string(ranks) + " ranks: 700 new")) << outcome.err;
        expect_same_stores("fleet.db", store);
        EXPECT_THAT(run_command(command, {"", mpi_environment, top.path()}).out, HasSubstr("0 new, 700 unchanged"));
    }
    const Outcome refused =
        run_command(mpi_launch(2) + Words{program_path(), "fleet", "scan", "logs", "--store", "truth.csv"},
                    {"", mpi_environment, top.path()});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("not a fleet store"));
}

TEST_F(FleetScan, AStoreOfVersionOneOpensWhole) {
    shell("gzip -dc " + source_path("tests/stored/store-1.db.gz") + " >fleet.db");
    const Node stats = json_of({"stats", "fleet.db"});
    EXPECT_EQ(stats.at("cleaning").items().at(0).at("jobs").number(), 61);
    EXPECT_EQ(stats.at("bad_logs").items().at(0).at("logs").number(), 1);
    generate(60, 1);
    scan({"logs"}, "fresh.db");
    const std::string kept = "SELECT key, totals, throughput, posix_files FROM details JOIN jobs USING (key)";
    EXPECT_TRUE(rows(kept) == rows(kept, "fresh.db"));
    // Later amounts follow those of the first version.
    const auto stored = rows("SELECT hex(behaviour) FROM details ORDER BY key");
    const auto fresh = rows("SELECT hex(behaviour) FROM details ORDER BY key", "fresh.db");
    ASSERT_EQ(stored.size(), fresh.size());
    for (std::size_t job = 0; job < stored.size(); ++job) {
        EXPECT_THAT(std::get<std::string>(fresh[job][0]), StartsWith(std::get<std::string>(stored[job][0])));
    }
    EXPECT_EQ(scan({"logs"}).at("added").number(), 0);
}

TEST_F(FleetScan, AStoreOfVersionOneSaysWhatToScanAgainAndMigrates) {
    shell("gzip -dc " + source_path("tests/stored/store-1.db.gz") + " >fleet.db; cp fleet.db old.db");
    const std::string before = read_file(top / "fleet.db");
    const Node stats = json_of({"stats", "fleet.db"});
    EXPECT_EQ(stats.at("outdated_jobs").number(), 60);
    EXPECT_THAT(stats.at("warnings").texts(), Contains(HasSubstr("a rescan is needed for 60 jobs from 2024-01-0")));
    EXPECT_NEAR(stats.at("recoverable_rank_seconds").number(),
                number("SELECT sum(recoverable_seconds * processes) FROM jobs"), 1e-3);
    EXPECT_THAT(fleet({"stats", "fleet.db"}).out, HasSubstr("should save at most"));
    EXPECT_THAT(fleet({"pages", "fleet.db", "-o", "pages"}).out, HasSubstr(".html"));
    EXPECT_EQ(fleet({"cluster", "fleet.db"}).status, 0);
    EXPECT_TRUE(read_file(top / "fleet.db") == before);

    generate(60, 1);
    const double january = scan({"logs/2024/1"}).at("updated").number();
    EXPECT_GT(january, 5);
    EXPECT_EQ(number("SELECT user_version FROM pragma_user_version"), 2);
    const std::string later =
        "SELECT " + fleet::job_column_list(fleet::column::verdict) + " FROM jobs WHERE start_time >= 1706745600";
    EXPECT_TRUE(rows(later) == rows(later, "old.db"));
    EXPECT_EQ(json_of({"stats", "fleet.db", "--verdict", "outdated"}).at("jobs").number(), 60 - january);

    scan({"logs"});
    scan({"logs"}, "fresh.db");
    // An old row never replaces a new one.
    EXPECT_EQ(fleet({"merge", "old.db", "--store", "fleet.db"}).status, 0);
    for (const std::string table : {"jobs", "details", "budgets"}) {
        EXPECT_TRUE(rows("SELECT * FROM " + table) == rows("SELECT * FROM " + table, "fresh.db")) << table;
    }
}

TEST_F(FleetScan, AnOldRowIsScannedAgainEvenByTheSameModel) {
    generate(20);
    scan({"logs"});
    shell("sqlite3 fleet.db 'UPDATE jobs SET verdict = NULL WHERE job_id % 4 = 0'");
    const Node again = scan({"logs"});
    EXPECT_EQ(again.at("updated").number(), 5);
    EXPECT_EQ(again.at("unchanged").number(), 15);
}

TEST_F(FleetScan, AStoreOfVersionTwoOpensWhole) {
    shell("gzip -dc " + source_path("tests/stored/store-2.db.gz") + " >fleet.db");
    const Node stats = json_of({"stats", "fleet.db"});
    EXPECT_EQ(stats.at("jobs").number(), 60);
    EXPECT_EQ(stats.at("outdated_jobs").number(), 0);
    EXPECT_EQ(stats.at("verdicts").at("change").at("jobs").number(),
              number("SELECT count(*) FROM jobs WHERE verdict = 'change'"));
    EXPECT_NEAR(
        stats.at("time_budget").at("transfer").at("rank_seconds").number(),
        number("SELECT sum(seconds * processes) FROM budgets JOIN jobs ON key = job WHERE budgets.cause = 'transfer'"),
        1e-3);
    EXPECT_EQ(stats.at("costly_software").items().at(0).at("path").text(), "/scratch/shared/envs/torch");
}

TEST_F(FleetScan, TheRealLogsGoThroughEveryCommand) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Node scanned = scan({outside_data("darshan"), source_path("data/training")});
    EXPECT_GT(scanned.at("added").number(), 200);
    EXPECT_EQ(scanned.at("logs").number(), files_below(outside_data("darshan"), ".darshan").size() +
                                               files_below(outside_data("darshan"), ".darshan.gz").size() + 144);
    EXPECT_GT(json_of({"stats", "fleet.db"}).at("recoverable_rank_seconds").number(), 0);
    EXPECT_GT(json_of({"cluster", "fleet.db", "--min-bytes", "1M"}).at("tree").items().size(), 2);
}

} // namespace
} // namespace iosage::testing::scan_test
