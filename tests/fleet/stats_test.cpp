#include "base/calendar.h"
#include "common/job_builder.h"
#include "common/whole_table.h"
#include "fleet/accounting.h"
#include "fleet/fleets.h"
#include "fleet/schema.h"
#include "fleet/selection.h"
#include "formats/recorder/parquet_process.h"
#include "train/weak_runs.h"

namespace iosage::testing::stats_test {
namespace {

using FleetStats = Fleets;

TEST_F(FleetStats, FindsWhatWasPlantedAndAgreesWithSql) {
    generate(2000);
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db", "--sacct", "sacct.txt", "--by", "month", "--clean"});
    EXPECT_EQ(stats.at("users").items().at(0).at("user").text(), planted::wasteful_user);
    Words slow;
    for (const Node& target : stats.at("slow_targets").items()) {
        slow.push_back(target.at("day").text());
        EXPECT_EQ(target.at("target").number(), planted::slow_target);
    }
    EXPECT_THAT(slow, ElementsAre(planted::slow_dates[0], planted::slow_dates[1]));

    std::map<JobKind, double> kinds;
    for (std::size_t index = 0; index < 2000; ++index) {
        ++kinds[plan_job(index, 2000, 5).kind];
    }
    const auto left_after = [&](std::size_t step) { return stats.at("cleaning").items().at(step).at("jobs").number(); };
    EXPECT_EQ(left_after(1) - left_after(2), kinds[JobKind::no_posix]);
    EXPECT_EQ(left_after(2) - left_after(3), kinds[JobKind::under_a_second]);
    EXPECT_EQ(left_after(3) - left_after(4), kinds[JobKind::under_a_kib]);

    const std::string clean = " FROM jobs WHERE dropped IS NULL";
    EXPECT_NEAR(stats.at("recoverable_rank_seconds").number(),
                number("SELECT sum(recoverable_seconds * processes)" + clean), 1e-3);
    for (const Node& pattern : stats.at("patterns").members()) {
        const std::string with =
            " FROM jobs JOIN findings ON job = key WHERE dropped IS NULL AND pattern = '" + pattern.key() + "'";
        EXPECT_NEAR(pattern.at("share_of_jobs").number(),
                    number("SELECT count(*)" + with) / number("SELECT count(*)" + clean), 1e-9);
        EXPECT_NEAR(pattern.at("share_of_io_time").number(),
                    number("SELECT sum(seconds * processes)" + with) /
                        number("SELECT sum(io_seconds * processes)" + clean),
                    1e-6);
    }
    const std::string march = clean + " AND strftime('%m', start_time, 'unixepoch') = '03'";
    EXPECT_EQ(stats.at("trends").items().at(2).at("jobs").number(), number("SELECT count(*)" + march));
    EXPECT_EQ(json_of({"stats", "fleet.db", "--since", "2024-03-01", "--until", "2024-03-31", "--user", "m*", "--user",
                       "sven", "--pattern", "access_granularity", "--min-processes", "64", "--clean"})
                  .at("jobs")
                  .number(),
              number("SELECT count(*)" + march +
                     " AND (user LIKE 'm%' OR user = 'sven') AND patterns LIKE '%granul%' AND processes >= 64"));
    EXPECT_EQ(json_of({"stats", "fleet.db", "--user", "' OR 1 --"}).at("jobs").number(), 0);

    for (const Words& words : {Words{"stats", "fleet.db", "--sacct", "sacct.txt"},
                               {"stats", "fleet.db", "-f", "json"},
                               {"stats", "fleet.db", "-f", "csv"},
                               {"cluster", "fleet.db", "-f", "csv"}}) {
        Words hidden = words;
        hidden.emplace_back("--anonymize");
        EXPECT_THAT(fleet(words).out, HasSubstr("mallory"));
        EXPECT_THAT(
            fleet(hidden).out,
            AllOf(HasSubstr("user_"), Not(::testing::ContainsRegex("mallory|tracker|materials|/scratch|/logs"))));
    }
}

TEST_F(FleetStats, TheMainPatternIsACauseAndNoSymptom) {
    JobBuilder job(4);
    job.many_files(2000,
                   {.file = "/scratch/t.{}.{n}", .size = 512, .count = 4, .seconds = 0.005, .metadata_seconds = 0.02});
    top.write("logs/ann_x_id1-1.darshan", job.log().build());
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db"});
    EXPECT_EQ(stats.at("patterns").at("metadata_intensity").at("jobs").number(), 1);
    EXPECT_EQ(stats.at("users").items().at(0).at("pattern").text(), "file_strategy");
}

/// Two logs of 100 s that ran side by side in one job, each with 40 s of small writes on each of 8 ranks.
TEST_F(FleetStats, LogsOfOneJobShareItsNodes) {
    JobBuilder job(8, 100, "./=cmd|x");
    job.on_each_rank({.file = "/scratch/a{}", .size = 100, .count = 500'000, .seconds = 40});
    top.write("logs/ann_x_id77-1.darshan", job.log().build());
    top.write("logs/ann_x_id77-2.darshan", job.log().build());
    top.write("sacct", "JobIDRaw|Account|NNodes|ElapsedRaw\n77|physics|4|100\n");
    scan({"logs"});
    const Node stats = json_of({"stats", "fleet.db", "--sacct", "sacct"});
    const Node& project = stats.at("projects").items().at(0);
    EXPECT_EQ(project.at("project").text(), "physics");
    const double saving = 40 - 8 * 100 * 500'000 / (200 * std::sqrt(8) * MiB);
    EXPECT_NEAR(project.at("recoverable_rank_seconds").number(), 2 * 8 * saving, 1e-3);
    EXPECT_NEAR(project.at("recoverable_node_seconds").number(), 4 * saving, 1e-3);
    EXPECT_THAT(fleet({"stats", "fleet.db", "-f", "csv"}).out, HasSubstr(",ann,'=cmd|x,"));
    EXPECT_EQ(fleet({"stats", "fleet.db", "-o", "fleet.db"}).status, 2);
}

TEST_F(FleetStats, ALargeStoreIsReadWholeAndInOrder) {
    generate(100);
    scan({"logs"});
    // Most of the copies lie in one second, which takes several batches.
    const std::string rest = fleet::job_column_list().substr(std::string_view("key, ").size());
    shell("sqlite3 fleet.db \"WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 150) "
          "INSERT INTO jobs SELECT printf('%09x%04x%011x', iif(n % 4, 1710000000, start_time), n, job_id), " +
          rest + " FROM jobs, copy\"");
    const fleet::Store store(top / "fleet.db", fleet::Store::Access::read);
    ASSERT_GT(store.bytes(), 4 * MiB);
    for (const fleet::Filter& filter :
         {fleet::Filter(),
          {.since = parse_day("2024-03-09"), .until = parse_day("2024-05-01"), .least_processes = 8}}) {
        Words expected;
        for (auto keys = filter.select(store, "key"); keys.next();) {
            expected.emplace_back(keys.text(0));
        }
        Words read;
        fleet::read_jobs(store, filter.query(fleet::job_column_list()),
                         [&](const fleet::JobRow& row) { read.emplace_back(row.text(0)); });
        EXPECT_GT(expected.size(), 8000);
        EXPECT_TRUE(read == expected);
    }
}

TEST(Sacct, IsReadAsPeopleSaveIt) {
    for (const std::string text : {
             "JobID|Account|NNodes|Elapsed\n7|bio|2K|1-00:00:10\n7.batch|bio|1|00:00:09\n8_1|x|1|00:00:01\n",
             "\xEF\xBB\xBF"
             "Elapsed;AllocNodes;account;JobIDRaw\r\n\r\n24:00:10;2048;\"bio\";7\r\n",
             "JobID|Account|NNodes|ElapsedRaw|\n7|bio|2048|86410|\n7|x|1|3|\nJobID|Account|NNodes|ElapsedRaw|\n",
             "JobID           Account   NNodes    Elapsed \n------------ ---------- -------- ---------- \n"
             "7                   bio       2K 1-00:00:10 \n7.0                            1   00:00:01 \n",
         }) {
        const fleet::Accounting accounting = fleet::read_sacct(text, "sacct");
        ASSERT_EQ(accounting.jobs.size(), 1) << text;
        EXPECT_EQ(accounting.jobs.at(7).nodes, 2048);
        EXPECT_EQ(accounting.jobs.at(7).elapsed_seconds, 86'410);
        EXPECT_EQ(accounting.projects.at(accounting.jobs.at(7).project), "bio");
    }
    EXPECT_THAT(error_of([] { fleet::read_sacct("JobID|State\n7|DONE\n", "sacct"); }).cause(), HasSubstr("NNodes"));
    for (const std::string id : {"1,206,062", "1206062.batch"}) {
        EXPECT_THAT(error_of([&] { fleet::read_sacct("JobIDRaw|NNodes\n" + id + "|1\n", "sacct"); }).cause(),
                    HasSubstr(id));
    }
    EXPECT_EQ(error_of([] { fleet::read_sacct("JobID|NNodes\n7|many\n", "sacct"); }).subject(), "sacct:2");
}

TEST_F(FleetStats, ATablesUnitsAndTotalsAreNoJobs) {
    const std::string header = "application,POSIX_BYTES_READ,POSIX_BYTES_WRITTEN,POSIX_READS,POSIX_WRITES,throughput\n";
    const std::string jobs = "wrf,100,200,1,2,50\nsum,300,400,3,4,50\n";
    top.write("clean.csv", header + jobs);
    top.write("saved.csv", header + "-,B,B,-,-,B/s\n" + jobs + "Total,400,600,4,6,100\n");
    EXPECT_THAT(fleet({"stats", "clean.csv"}).out, ::testing::StartsWith("2 jobs"));
    EXPECT_EQ(fleet({"stats", "saved.csv"}).out, fleet({"stats", "clean.csv"}).out);
}

TEST(Calendar, DaysWeeksAndMonths) {
    const std::int64_t day = parse_day("2024-02-29").value_or(0);
    EXPECT_EQ(day, day_of(1'709'251'199));
    EXPECT_EQ(format_day(monday_before(day)), "2024-02-26");
    EXPECT_EQ(format_day(first_of_month(day)), "2024-02-01");
    for (const char* text : {"2023-02-29", "2024-13-01", "24-1-1", "2024", "yesterday"}) {
        EXPECT_EQ(parse_day(text), std::nullopt) << text;
    }
}

TEST_F(FleetStats, AnExportHasEveryJobAndReadsBack) {
    generate(150);
    scan({"logs"});
    ASSERT_EQ(fleet({"stats", "fleet.db", "-o", "jobs.csv"}).status, 0);
    const WholeTable table(read_file(top / "jobs.csv"), "key");
    EXPECT_EQ(table.rows().size(), 150);
    double seconds = 0;
    for (const CsvRow& row : table.rows()) {
        seconds += table.number(row, table.column("access_pattern_seconds").value_or(0)).value_or(0);
    }
    EXPECT_NEAR(seconds, number("SELECT sum(seconds) FROM findings WHERE pattern = 'access_pattern'"), 1e-3);
    scan({"jobs.csv"}, "copy.db");
    EXPECT_EQ(scan({"jobs.csv"}, "copy.db").at("added").number(), 0);
    const std::string kept =
        "SELECT job_id, user, throughput, posix_reads, posix_files, dropped FROM jobs ORDER BY job_id";
    EXPECT_TRUE(rows(kept) == rows(kept, "copy.db"));
}

TEST_F(FleetStats, ParquetHoldsTheSameOrNamesWhatIsMissing) {
    generate(150);
    scan({"logs"});
    const Outcome outcome = fleet({"stats", "fleet.db", "-o", "jobs.parquet"});
    if (!std::filesystem::exists(recorder::parquet_program())) {
        EXPECT_THAT(outcome.err, HasSubstr("optional component"));
        return;
    }
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Outcome read =
        run_command({recorder::parquet_program()}, {top / "jobs.parquet" + std::string("\0ijob_id\0\0", 10)});
    constexpr std::size_t header_bytes = sizeof parquet_protocol::greeting + sizeof(parquet_protocol::MessageHeader);
    std::vector<sqlite::Row> ids;
    for (std::size_t at = header_bytes; at < header_bytes + std::size_t{150} * 8; at += 8) {
        std::int64_t id = 0;
        read.out.copy(reinterpret_cast<char*>(&id), sizeof id, at);
        ids.push_back({id});
    }
    EXPECT_TRUE(ids == rows("SELECT job_id FROM jobs ORDER BY key"));
    EXPECT_THAT(fleet({"stats", "fleet.db", "-f", "parquet", "-o", "/dev/full"}).err,
                HasSubstr("could not be written"));
}

TEST_F(FleetStats, AStoreTrainsAsItsLogsWould) {
    generate(120);
    scan({"logs"});
    const train::WeakRuns found = train::weak_runs(fleet::Store(top / "fleet.db", fleet::Store::Access::read), 1);
    const std::vector<sqlite::Row> sources = rows("SELECT source FROM jobs WHERE dropped IS NULL ORDER BY key");
    ASSERT_EQ(found.runs.size(), sources.size());
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const Profile profile = read_bytes(read_file(std::get<std::string>(sources[index][0])));
        const train::LabelledRun direct = train::label_by_rules("", detect::JobView(profile).observe(true));
        const detect::Observation& stored = found.runs[index].observation;
        EXPECT_EQ(found.runs[index].labels, direct.labels);
        EXPECT_THAT(stored.scopes[0].features, ::testing::Pointwise(::testing::NanSensitiveFloatNear(1e-4),
                                                                    direct.observation.scopes[0].features));
        for (std::size_t feature = 0; feature < stored.totals.size(); ++feature) {
            EXPECT_NEAR(stored.totals[feature], direct.observation.totals[feature],
                        1e-3 + 1e-4 * std::abs(stored.totals[feature]));
        }
    }
    const Outcome trained = run_iosage(
        {"train", "default", "--data", source_path("examples"), "--weak", top / "fleet.db", "-o", top / "m.json"});
    EXPECT_EQ(trained.status, 0);
    EXPECT_THAT(trained.err, HasSubstr("120 jobs"));
}

TEST_F(FleetStats, DiagnoseComparesAJobWithItsPeers) {
    const auto log_taking = [&](const std::string& name, double seconds, const std::string& command = "./sim",
                                std::int64_t ranks = 8) {
        return top.write(
            name, JobBuilder(ranks, 100, command).on_each_rank({.file = "/a{}", .seconds = seconds}).log().build());
    };
    for (const int seconds : {1, 2, 4, 8, 16}) {
        log_taking("logs/" + std::to_string(seconds) + ".darshan", seconds);
    }
    const std::string own = log_taking("logs/own.darshan", 10);
    scan({"logs"});
    const auto peers_of = [&](const std::string& log) {
        return run_iosage({log, "--store", top / "fleet.db", "--format", "json"}).json().at("peers");
    };
    const Node peers = peers_of(own);
    EXPECT_EQ(peers.at("jobs").number(), 5);
    EXPECT_EQ(peers.at("chosen_by").text(), "application_and_size");
    EXPECT_EQ(peers.at("faster_than").number(), 0.2);
    EXPECT_NEAR(peers.at("median_throughput").number(), 8.0 * 64 * MiB / 4, 100);
    EXPECT_EQ(peers_of(log_taking("large.darshan", 1, "./sim", 512)).at("chosen_by").text(), "application");
    EXPECT_EQ(peers_of(log_taking("other.darshan", 1, "./other")).at("chosen_by").text(), "size");
    EXPECT_EQ(peers_of(log_taking("alone.darshan", 1, "./other", 512)).at("jobs").number(), 0);
    EXPECT_THAT(run_iosage({own, "--store", top / "fleet.db"}).out, HasSubstr("faster than 20% of them"));
}

} // namespace
} // namespace iosage::testing::stats_test
