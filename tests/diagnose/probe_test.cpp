#include <fmt/format.h>

#include "base/folders.h"
#include "base/input_file.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "common/program.h"

namespace iosage::testing::probe_test {
namespace {

class Probe : public ::testing::Test {
protected:
    Outcome iosage(std::vector<std::string> words) const {
        return run_iosage(std::move(words), {"", {"XDG_CACHE_HOME=" + cache.path()}, folder.path()});
    }
    Outcome shell(const std::string& script) const {
        return run_command({"sh", "-c", script},
                           {"", {"XDG_CACHE_HOME=" + cache.path(), "IOSAGE=" + program_path()}, folder.path()});
    }

    TempFolder folder;
    TempFolder cache;
};

TEST_F(Probe, KeepsToItsBudgetAndItsOwnFiles) {
    folder.write("data_0_0.dat", "mine");
    // A larger file would end it.
    const Outcome outcome = shell("prlimit --fsize=8388608 $IOSAGE probe . --quick --budget 8M --format json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(list_folder(folder.path()), ::testing::SizeIs(1));
    EXPECT_EQ(read_file(folder / "data_0_0.dat"), "mine");
    const Node profile = outcome.json();
    for (const Node& spread : profile.at("measures").members()) {
        if (contains(spread.key(), "_of_all") || spread.key() == "sharing_penalty") {
            EXPECT_EQ(spread.type(), Node::Type::null);
        } else {
            EXPECT_LE(spread.at("lowest").number(), spread.at("median").number());
            EXPECT_LE(spread.at("median").number(), spread.at("highest").number());
        }
    }
    EXPECT_EQ(read_file(files_in(cache / "iosage/storage").at(0)), outcome.out);
    EXPECT_THAT(iosage({"probe", ".", "--quick", "--budget", "4M"}).err, HasSubstr("an earlier, fuller probe"));
    EXPECT_EQ(read_file(files_in(cache / "iosage/storage").at(0)), outcome.out);
}

TEST_F(Probe, LeavesNothingWhenItIsStoppedOrFails) {
    EXPECT_NE(
        shell(
            "$IOSAGE probe . --budget 8M & until [ -d iosage-probe-*/names2_0 ]; do sleep 0.01; done; kill $!; wait $!")
            .status,
        0);
    const Outcome full = shell("prlimit --fsize=1000000 $IOSAGE probe . --quick");
    EXPECT_EQ(full.status, 1);
    EXPECT_THAT(full.err, HasSubstr("cannot probe"));
    EXPECT_THAT(list_folder(folder.path()), IsEmpty());
    EXPECT_THAT(files_in(cache / "iosage/storage"), IsEmpty());
}

TEST_F(Probe, RefusesWhatItCannotMeasure) {
    EXPECT_THAT(iosage({"probe", "missing"}).err, HasSubstr("missing: there is no such folder"));
    EXPECT_THAT(iosage({"probe", ".", "--budget", "1M"}).err, HasSubstr("the probe needs 4 MiB"));
    EXPECT_EQ(iosage({"probe"}).status, 2);
}

/// Lustre at /scratch, where one process writes 500 MiB/s and 8 write 2,000.
std::string stored_profile() {
    return read_file(source_path("tests/stored/storage-profile-1.json"));
}

class ProbedReference : public Probe {
protected:
    /// Each rank writes 1,000 MiB.
    std::string log_of(std::int64_t ranks, double seconds, std::int64_t runtime = 100) {
        JobBuilder job(ranks, runtime);
        job.on_each_rank({.file = "/scratch/out.{}", .count = 250, .seconds = seconds});
        job.profile().job.mounts = MountTable("\nlustre\t/scratch");
        return folder.write("job.darshan", job.log().build());
    }
    Node references(const std::string& log, const std::vector<std::string>& options = {}) const {
        std::vector<std::string> words{log, "--format", "json"};
        words.insert(words.end(), options.begin(), options.end());
        return iosage(words).json().at("references");
    }
};

TEST_F(ProbedReference, IsTheRateOfAsManyProcessesAsTheProbeCouldFeed) {
    EXPECT_THAT(references(log_of(1, 20)).items(), IsEmpty());
    cache.write("iosage/storage/scratch.json", stored_profile());
    for (const auto& [ranks, seconds] : {std::pair(1, 2.0), std::pair(2, 2.0), std::pair(64, 32.0)}) {
        EXPECT_DOUBLE_EQ(references(log_of(ranks, 40)).items().at(0).at("reference_seconds").number(), seconds);
    }
}

TEST_F(ProbedReference, DecidesWhetherAJobWithoutAPatternIsCleared) {
    folder.write("site/scratch.json", stored_profile());
    const std::string site = folder.write("site/site.toml", "[[site.file_system]]\nprofile = \"scratch.json\"");
    EXPECT_THAT(iosage({log_of(8, 5, 10), "--site", site}).out, HasSubstr("about as fast as the reference"));
    // The probe's 2,000 MiB/s would clear this job, but so many processes should get more.
    EXPECT_THAT(iosage({log_of(512, 300, 400), "--site", site}).out,
                AllOf(HasSubstr("iosage probe FOLDER, with as many"), Not(HasSubstr("Change nothing"))));
    const std::string slow = iosage({log_of(2, 40), "--site", site}).out;
    EXPECT_THAT(slow, AllOf(HasSubstr("that much takes 2.0 s"), Not(HasSubstr("Change nothing"))));
}

TEST_F(ProbedReference, AFaultyProfileStopsOnlyThoseWhoNamedIt) {
    std::string newer = stored_profile();
    newer.replace(newer.find("\"format_version\": 1") + 18, 1, "2");
    const std::string path = cache.write("iosage/storage/scratch.json", newer);
    const Outcome unnamed = iosage({log_of(1, 20), "--format", "json"});
    EXPECT_THAT(unnamed.json().at("warnings").texts(), Contains(HasSubstr("has format version 2")));
    const Outcome named =
        iosage({log_of(1, 20), "--site",
                folder.write("site.toml", fmt::format("[[site.file_system]]\nprofile = '{}'", path))});
    EXPECT_EQ(named.status, 1);
    EXPECT_THAT(named.err, HasSubstr("use a newer IOSage"));
}

} // namespace
} // namespace iosage::testing::probe_test
