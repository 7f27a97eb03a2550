#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "base/calendar.h"
#include "base/environment.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "install/installs.h"

namespace iosage::testing::slurm_epilog_test {
namespace {

namespace fs = std::filesystem;

struct stat status_of(const std::string& path) {
    struct stat status{};
    EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
    return status;
}

/// Under root the jobs are nobody's, who may be unable to enter the build folder.
class Epilog : public ::testing::Test {
protected:
    void SetUp() override {
        install(site.path(), "program");
        fs::copy_file(source_path("packaging/slurm/iosage-epilog"), epilog);
        fs::permissions(site.path(), static_cast<fs::perms>(0755));
        site.write("site.toml", "");
        give(home.path());
        today = trim(run_command({"date", "+%Y/%-m/%-d"}).out);
    }

    std::string give(const std::string& path) const {
        EXPECT_EQ(::chown(path.c_str(), user, static_cast<gid_t>(-1)), 0);
        return path;
    }
    std::string put_log(const std::string& job, const std::string& name = "checkpoint-small-writes") {
        const std::string path = fmt::format("logs/{}/ada_{}_id{}-9_1-2-3-4_1.darshan", today, name, job);
        return give(site.write(path, read_file(example(name))));
    }
    [[nodiscard]] Words settings() const {
        return {fmt::format("IOSAGE_EPILOG_PATH={}:{}", site / "bin", environment_variable("PATH").value_or("")),
                "IOSAGE_LOG_DIR=" + site / "logs", "IOSAGE_SITE=" + site / "site.toml"};
    }
    [[nodiscard]] Words reports() const { return files_below(home.path(), ".txt"); }

    const uid_t user = ::geteuid() == 0 ? 65534 : ::geteuid();
    TempFolder site;
    TempFolder home;
    std::string epilog = site / "iosage-epilog";
    std::string today;
};

class SlurmEpilog : public Epilog {
protected:
    struct Job {
        std::string output;
        std::string id = "42";
        std::string array = "42";
        std::string task = "N/A";
        std::string name = "sim";
        std::string is_batch = "1";
    };

    void queue(const std::vector<Job>& jobs) {
        std::string rows;
        for (const Job& job : jobs) {
            const Words fields{job.id,   job.is_batch, job.array, job.task, "n1", std::to_string(std::time(nullptr)),
                               job.name, job.output};
            rows += join(fields, "\x1f") + "\x1e\n";
        }
        write_script(site, "bin/squeue", fmt::format("cat '{}'", site.write("rows", rows)));
        write_script(site, "bin/scontrol", "tr , '\\n' <<<$3");
    }

    void end_job(const Words& changes = {}) {
        const Words slurm{"SLURM_JOB_ID=42", fmt::format("SLURM_JOB_UID={}", user), "SLURM_NODELIST=n1,n2",
                          "SLURMD_NODENAME=n1"};
        const Outcome outcome = run_command(Words{"env"} + slurm + settings() + changes + Words{epilog});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.out + outcome.err, "");
    }
};

TEST_F(SlurmEpilog, LeavesAReportThatIsTheUsersAndAsPrivateAsTheOutput) {
    put_log("42");
    put_log("420", "stat-storm");
    queue({{give(home.write("slurm-42.out", "result"))}});
    fs::permissions(home / "slurm-42.out", static_cast<fs::perms>(0640));
    end_job({"SLURMD_NODENAME=n2"});
    EXPECT_THAT(reports(), IsEmpty());
    end_job();
    const std::string report = home / "iosage-42.txt";
    EXPECT_EQ(read_file(report), run_iosage({example("checkpoint-small-writes")}).out);
    EXPECT_EQ(status_of(report).st_uid, user);
    EXPECT_EQ(status_of(report).st_mode & 0777U, 0640U);
    EXPECT_EQ(read_file(home / "slurm-42.out"), "result");
}

TEST_F(SlurmEpilog, ExpandsPatternsAndRunsNoTextOfTheJob) {
    put_log("42");
    const std::string name = "a b*%j'$(touch ran.txt)\n-";
    for (const auto& [pattern, folder] : std::vector<std::pair<std::string, std::string>>{
             {"%x", name}, {"%05j-%N-%%j-%z", "00042-n1-%j-%z"}, {"a\\%j", "a%j"}}) {
        fs::create_directory(home / folder);
        give(home / folder);
        queue({{.output = home / pattern + "/out", .name = name}});
        end_job();
        EXPECT_THAT(reports(), ElementsAre(home / folder + "/iosage-42.txt"));
        fs::remove_all(home / folder);
    }
}

TEST_F(SlurmEpilog, NamesTheTaskOfAnArrayAndReadsAllItsLogs) {
    put_log("42");
    put_log("42", "many-files");
    queue({{home / "slurm-43.out", "43", "42", "1"}, {home / "slurm-42.out", "42", "42", "2"}});
    end_job();
    EXPECT_THAT(reports(), ElementsAre(home / "iosage-42_2.txt"));
    EXPECT_THAT(read_file(home / "iosage-42_2.txt"), AllOf(HasSubstr("checkpoint"), HasSubstr("tiler")));
}

TEST_F(SlurmEpilog, TakesNoOlderJobsLogButSearchesAFolderWithoutDays) {
    const std::string log = put_log("42");
    queue({{home / "out"}});
    fs::create_directories(site / "logs/2001/1");
    fs::rename(fs::path(log).parent_path(), site / "logs/2001/1/1");
    end_job();
    EXPECT_THAT(reports(), IsEmpty());
    end_job({"IOSAGE_LOG_DIR=" + site / "logs/2001/1/1"});
    EXPECT_THAT(reports(), ElementsAre(home / "iosage-42.txt"));
}

TEST_F(SlurmEpilog, WritesNothingWhereThereIsNothingToSayOrNoRight) {
    queue({{home / "out"}});
    end_job();
    write_file(put_log("42"), "damaged");
    end_job();
    put_log("42");
    end_job({"SLURM_JOB_UID=none"});
    end_job({"IOSAGE_EPILOG_PATH=/nonexistent"});
    fs::create_directory(site / "locked");
    fs::permissions(site / "locked", static_cast<fs::perms>(0555));
    for (const Job& job : {Job{"/dev/null"}, Job{home / "gone/out"}, Job{site / "locked/out"}, Job{home / "out", "7"},
                           Job{.output = home / "out", .is_batch = "0"}}) {
        queue({job});
        end_job();
    }
    EXPECT_THAT(files_below(home.path(), ""), IsEmpty());
    EXPECT_THAT(files_below(site / "locked", ""), IsEmpty());

    queue({{home / "out"}});
    fs::create_symlink(give(home.write("thesis", "mine")), home / "iosage-42.txt");
    end_job();
    EXPECT_EQ(read_file(home / "thesis"), "mine");

    fs::remove(home / "iosage-42.txt");
    end_job();
    EXPECT_THAT(reports(), ElementsAre(home / "iosage-42.txt"));
}

TEST_F(SlurmEpilog, GivesUpAtItsTimeOut) {
    put_log("42");
    queue({{home / "out"}});
    write_script(site, "bin/squeue", fmt::format("sleep 30; cat '{}'", site / "rows"));
    end_job({"IOSAGE_EPILOG_SECONDS=0.5"});
    EXPECT_THAT(reports(), IsEmpty());
}

TEST_F(SlurmEpilog, ByHandItSaysWhyThereIsNoReport) {
    put_log("7");
    queue({{home / "out"}});
    const Outcome outcome = run_command({epilog, "42"}, {.environment = settings()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("job 42 has no Darshan log"));
}

class RealSlurmEpilog : public Epilog {
protected:
    void SetUp() override {
        if (!environment_variable("IOSAGE_TEST_SLURM")) {
            GTEST_SKIP() << "run it under scripts/local-slurm";
        }
        Epilog::SetUp();
        before = read_file(configuration);
        fs::permissions(fs::path(configuration).parent_path(), static_cast<fs::perms>(0711));
        const std::string wrapper = fmt::format("exec /usr/bin/env '{}' {}", join(settings(), "' '"), epilog);
        configure(fmt::format("{}Epilog={}\n", before, write_script(site, "with-settings", wrapper)));
    }
    void TearDown() override {
        if (!before.empty()) {
            configure(before);
        }
    }

    std::string slurm(const Words& words) {
        const Outcome outcome = run_command(words, {"", {"SLURM_CONF=" + configuration}, home.path()});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return std::string(trim(outcome.out));
    }
    void configure(const std::string& text) {
        write_file(configuration, text);
        slurm({"scontrol", "reconfigure"});
    }
    std::string submit(const Words& options) {
        const Words as_user{"setpriv", "--reuid=65534", "--regid=65534", "--init-groups"};
        return slurm((user == ::geteuid() ? Words() : as_user) + Words{"sbatch", "--parsable"} + options);
    }

    std::string configuration = environment_variable("SLURM_CONF").value_or("");
    std::string before;
};

TEST_F(RealSlurmEpilog, EachJobWithALogGetsItsReportAndTheNodeStaysUp) {
    const std::string log = put_log("0");
    const std::string day = give(fs::path(log).parent_path());
    const std::string leave_log = fmt::format("--wrap=cp {} {}/ada_sim_id$SLURM_JOB_ID-9_1.darshan", log, day);
    fs::create_directory(home / "my sim-007");
    give(home / "my sim-007");

    const std::string plain = submit({leave_log});
    const std::string array = submit({"--array=1-2", leave_log});
    const std::string odd =
        submit({"--array=7", "--job-name=my sim", "--output=%x-%3a/%N.%j.out", leave_log + "; false"});
    submit({"--wrap=true"});
    submit({"--output=/dev/null", leave_log});
    for (const Stopwatch waited; !slurm({"squeue", "--noheader"}).empty() && waited.seconds() < 120;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }

    EXPECT_THAT(reports(), UnorderedElementsAre(home / "iosage-" + plain + ".txt", home / "iosage-" + array + "_1.txt",
                                                home / "iosage-" + array + "_2.txt",
                                                home / "my sim-007/iosage-" + odd + "_7.txt"));
    for (const std::string& report : reports()) {
        EXPECT_THAT(read_file(report), HasSubstr("many small requests"));
        EXPECT_EQ(status_of(report).st_uid, user);
    }
    EXPECT_EQ(slurm({"sinfo", "--noheader", "--format=%T"}), "idle");
}

} // namespace
} // namespace iosage::testing::slurm_epilog_test
