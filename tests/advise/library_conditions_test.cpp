// What the job files and the log decide about the remedies for libraries and systems. The profiles are constructed.
#include "advise/slow_jobs.h"
#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing::library_conditions_test {
namespace {

using namespace advise;
using namespace slow_jobs;

/// What a script prints, where `functions` stand in for the programs that it starts.
std::string output_of(const std::string& functions, const Files& files, const TempFolder& folder,
                      const std::vector<std::string>& environment = {}) {
    const Outcome outcome = run_command({"bash", "-euc", "module() { :; }\n" + functions + "\n" + files.at("job.sh")},
                                        {.environment = environment, .folder = folder.path()});
    return outcome.out + outcome.err;
}

TEST(FortranRemedies, ABufferIsClassCAndStandardOutputStaysUnbuffered) {
    const Files files = script("export GFORTRAN_UNBUFFERED_ALL=y\n./app");
    JobBuilder records = small("./app", "/scratch/fort.{}");
    EXPECT_EQ(patched(records.profile(), files), files);
    EXPECT_EQ(patched(records.profile(), files, {.less_data = true}),
              script("export GFORTRAN_UNBUFFERED_PRECONNECTED=y\n./app"));
    for (const std::uint64_t size : {8 * KiB, 64 * KiB}) {
        const diagnose::JobReport report = advise(small("./app", "/scratch/fort.{}", size).profile(), script("./app"));
        EXPECT_THAT(remedy_ids(report).at(0), StartsWith("gfortran-"));
        EXPECT_EQ(report.advice.recommendations[0].change_class, ChangeClass::less_data);
    }
}

TEST(Hdf5Remedies, SyncsThatTheSourceAsksForAreNotBlamedOnTheLibrary) {
    const auto remedies = [](const std::string& name, const std::string& source) {
        return remedy_ids(advise(scenario_profile("hdf5-sync"), script("srun ./plume", {{name, source}})));
    };
    EXPECT_THAT(remedies("a.c", "  nc_sync(file);\n"), ElementsAre("code-sync-less"));
    EXPECT_THAT(remedies("a.f90", "  CALL H5FFLUSH_F(file, scope, e)\n"), ElementsAre("code-sync-less"));
    EXPECT_THAT(remedies("a.c", "  // nc_sync(file);\n"), ElementsAre("hdf5-no-sync"));
}

TEST(Hdf5Remedies, NorAreThoseThatTheLogCountsAsFlushes) {
    Profile profile = scenario_profile("hdf5-sync");
    profile.table(Module::h5f).edit(0)[info(Module::h5f).word_of("FLUSHES").value_or(0)] = integer_word(100'000);
    EXPECT_THAT(remedy_ids(advise(profile)), ElementsAre("code-sync-less"));
}

TEST(Adios2Remedies, TheAliasChangesToo) {
    const auto config = [](const std::string& parameters) {
        return Files{{"adios2.yaml", "- IO: out\n  Engine:\n    Type: BP4\n" + parameters}};
    };
    const Profile profile = scenario_profile("adios2-aggregators");
    EXPECT_EQ(patched(profile, config("    SubStreams: 1\n")), config("    SubStreams: 8\n    NumAggregators: 8\n"));
    for (const char* parameters : {"    SubStreams: 64\n", "    AggregatorRatio: 256\n"}) {
        EXPECT_EQ(patched(profile, config(parameters)), config(parameters));
    }
}

TEST(MpiIoRemedies, OpenMpiLeavesLustreToRomioUntilVersion41) {
    const auto first = [](const std::string& lines) {
        return remedy_ids(advise(unbuffered(false).profile(), script(lines + "\nmpirun ./app"))).at(0);
    };
    for (const char* module : {"openmpi/4.0.5", "OpenMPI/3.1.4-GCC-8.3.0", "openmpi/gcc/4.0.3"}) {
        EXPECT_EQ(first(std::string("module load ") + module), "mpiio-collective-buffering-write");
    }
    for (const char* module : {"gcc/4.0 openmpi/4.1.5", "openmpi/5.0.3", "openmpi/4.0.5\nexport OMPI_MCA_io=ompio"}) {
        EXPECT_EQ(first(std::string("module load ") + module), "mpiio-collective-component");
    }
}

TEST(MpiIoRemedies, AnOptionThatOutranksTheVariableIsChanged) {
    EXPECT_EQ(patched(unbuffered(false).profile(), script("mpirun --mca fcoll individual ./app")),
              script("mpirun --mca fcoll vulcan ./app"));
}

TEST(MpiIoRemedies, TheSitesHintsStayInForce) {
    TempFolder folder;
    const std::string site = folder.write("site", "cb_nodes 4\nromio_cb_write disable\n");
    const Files romio =
        patched(unbuffered(false).profile(), script("module load mpich\nfor i in 1 2; do\nsrun ./app\ndone"));
    EXPECT_EQ(output_of("srun() { cat \"$ROMIO_HINTS\"; }", romio, folder, {"ROMIO_HINTS=" + site}),
              "romio_cb_write enable\ncb_nodes 4\nromio_cb_write enable\ncb_nodes 4\n");
    EXPECT_EQ(read_file(site), "cb_nodes 4\nromio_cb_write disable\n");

    const Files cray = patched(unbuffered(false).profile(), script("module load cray-mpich\nsrun ./app"));
    const std::string show = "srun() { printenv MPICH_MPIIO_HINTS; }";
    EXPECT_EQ(output_of(show, cray, folder, {"MPICH_MPIIO_HINTS=*.h5:a=1"}), "*.h5:a=1,*:romio_cb_write=enable\n");
    EXPECT_EQ(output_of(show, cray, folder), "*:romio_cb_write=enable\n");
    EXPECT_EQ(patched(unbuffered(false).profile(), cray), cray);
}

TEST(MpiIoRemedies, AHintThatTheSourceSetsIsNotSetOutside) {
    const Files files =
        script("module load mpich\nsrun ./app", {{"a.c", "MPI_Info_set(i, \"romio_cb_write\", \"disable\");\n"}});
    EXPECT_EQ(patched(unbuffered(false).profile(), files), files);
}

TEST(SlurmRemedies, TheProgramReadsThisJobsCopyOrElseTheOriginal) {
    TempFolder folder;
    folder.write("xsections.bin", "new");
    folder.write("local/xsections.bin", "old");
    folder.write("local/7.xsections.bin", "old");
    const Files files = script("srun ./mctransport xsections.bin");
    const diagnose::JobReport report =
        advise(scenario_profile("shared-input-sbcast"), files, "site.local_scratch = 'local'");
    const Files after = applied(files, report.advice.recommendations.at(0));
    const std::string srun = "srun() { echo \"$2\"; cat \"$2\"; }\n";
    EXPECT_EQ(output_of(srun + "sbcast() { false; }", after, folder, {"SLURM_JOB_ID=7"}), "xsections.bin\nnew");
    EXPECT_EQ(output_of(srun + "sbcast() { [ $1 = --force ] && cp \"$2\" \"$3\"; }", after, folder, {"SLURM_JOB_ID=7"}),
              "local/7.xsections.bin\nnew");
}

TEST(SlurmRemedies, AnInputStaysWhereACopyMightNotDo) {
    JobBuilder reads = job("./app");
    reads.on_each_rank({.file = "/scratch/d/t.fa", .count = 64, .reads = true, .passes = 10, .seconds = 40});
    for (const char* launch :
         {"./generate && srun ./app t.fa", "srun --chdir=b ./app t.fa", "srun ./app a/t.fa b/t.fa"}) {
        EXPECT_EQ(patched(reads.profile(), script(launch)), script(launch));
    }
    const Files plain = script("srun ./app t.fa");
    EXPECT_THAT(patched(reads.profile(), plain).at("job.sh"), HasSubstr("sbcast"));
    reads.on_rank(0, {.file = "/scratch/d/t.fa.fai", .size = 100, .count = 1, .reads = true, .seconds = 0});
    EXPECT_THAT(remedy_in(advise(reads.profile(), plain), "slurm-broadcast-input").edits, IsEmpty());
}

TEST(SlurmRemedies, ALargeCopyIsAHazardUnlessTheSiteNamesADisk) {
    JobBuilder reads = job("./app");
    reads.on_each_rank({.file = "/scratch/d/t.fa", .count = 1024, .reads = true, .passes = 10, .seconds = 40});
    EXPECT_THAT(remedy_in(advise(reads.profile()), "slurm-broadcast-input").hazard, HasSubstr("in memory"));
    EXPECT_EQ(remedy_in(advise(reads.profile(), {}, "site.local_scratch = '/local'"), "slurm-broadcast-input").hazard,
              "");
}

TEST(SlurmRemedies, ACommandForEachNodeNamesItsTasks) {
    for (const diagnose::JobReport& report :
         {advise(scenario_profile("python-imports")), advise(many("./app", "/scratch/d/{n}_{}.png", true).profile())}) {
        std::vector<std::string_view> lines = split(report.advice.recommendations.at(0).settings.at(0).text, '\n');
        EXPECT_THAT(lines.at(0), AllOf(StartsWith("sbcast --force "), HasSubstr("$SLURM_JOB_ID")));
        std::erase_if(lines, [](std::string_view line) { return !line.starts_with("srun"); });
        EXPECT_THAT(lines, AllOf(Not(IsEmpty()), Each(HasSubstr(" --ntasks=$SLURM_JOB_NUM_NODES "))));
    }
}

Profile one_stripe() {
    const std::string file = "/scratch/run/out/f";
    return JobBuilder(128).shared({.file = file, .count = 16, .seconds = 40}).stripe(file, {3}).profile();
}

TEST(LustreRemedies, ALayoutThatTakesNoCountIsLeftAlone) {
    for (const std::string options : {"-d", "--copy=model", "--yaml layout.yml", "-o 1", "-N2", "$LAYOUT"}) {
        const Files files = script("lfs setstripe " + options + " out\nsrun ./app");
        EXPECT_EQ(patched(one_stripe(), files, any_change), files);
    }
    EXPECT_EQ(patched(one_stripe(), script("lfs setstripe -i -1 -S $SIZE -p flash out\nsrun ./app")),
              script("lfs setstripe -c 2 -i -1 -S $SIZE -p flash out\nsrun ./app"));
}

TEST(LustreRemedies, NoLineIsAddedWhereItsFolderIsNotThereYet) {
    const Files chained = script("mkdir out && srun ./app");
    EXPECT_EQ(patched(one_stripe(), chained, any_change), chained);
    EXPECT_THAT(advise(one_stripe(), script("srun ./app out")).advice.recommendations.at(0).hazard,
                HasSubstr("makes it itself"));
    EXPECT_EQ(advise(one_stripe(), script("mkdir out\nsrun ./app out")).advice.recommendations.at(0).hazard, "");
}

TEST(LustreRemedies, NoMoreStripesThanTheLogSaysThereAreTargets) {
    EXPECT_THAT(run_iosage({source_path("tests/advise/twelve-targets.darshan")}).out,
                HasSubstr("lfs setstripe -c 12 "));
}

} // namespace
} // namespace iosage::testing::library_conditions_test
