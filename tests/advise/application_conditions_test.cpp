// What the job files and the log decide about the remedies for applications. Every profile here is constructed.
#include "advise/slow_jobs.h"

namespace iosage::testing::application_conditions_test {
namespace {

using namespace advise;
using namespace slow_jobs;

Files namelist(const std::string& lines, const std::string& groups = "") {
    return {{"namelist.input", "&time_control\n" + lines + "/\n" + groups}};
}

TEST(WrfRemedies, PnetcdfIsAHazardUnlessTheBuildIsKnownToHaveIt) {
    const Profile wrf = scenario_profile("wrf-restart");
    Files files = namelist(" io_form_restart = 2,\n");
    EXPECT_EQ(patched(wrf, files, {.other_layout = true}), files);
    EXPECT_THAT(remedy_in(advise(wrf, files), "wrf-parallel-restart").hazard, HasSubstr("without PnetCDF"));
    files["configure.wrf"] = "ARCHFLAGS = -DNETCDF \\\n -DPNETCDF\n";
    EXPECT_EQ(remedy_in(advise(wrf, files), "wrf-parallel-restart").hazard, "");
    EXPECT_EQ(remedy_in(advise(wrf, namelist(" io_form_input = 11\n")), "wrf-parallel-restart").hazard, "");
}

TEST(WrfRemedies, ARunThatRestartsKeepsFindingItsFile) {
    const Files files = namelist(" restart = .true.,\n io_form_history = 2,\n io_form_restart = 2,\n");
    EXPECT_THAT(remedy_ids(advise(scenario_profile("wrf-restart"), files)), ElementsAre("wrf-no-deflate"));
    const Profile history = scenario_profile("wrf-history");
    EXPECT_EQ(patched(history, files, any_change), files);
    const Recommendation change = remedy_in(advise(history, files), "wrf-parallel-history");
    EXPECT_THAT(change.hazard, HasSubstr("no longer finds the restart file"));
    EXPECT_THAT(change.settings.at(0).text, HasSubstr("tr : _"));
    EXPECT_EQ(patched(history, namelist(" restart = T,\n nocolons = T,\n"), any_change),
              namelist(" restart = T,\n nocolons = T,\n io_form_history = 11,\n"));
}

TEST(WrfRemedies, DatedInputsAndQuiltingRuleOutParallelRestarts) {
    JobBuilder wrf = one_writer("wrf.exe", "/scratch/run/wrfrst_d01");
    EXPECT_THAT(remedy_ids(advise(wrf.profile(), namelist("", "&namelist_quilt\n nio_tasks_per_group = 2\n/\n"))),
                ElementsAre("wrf-no-deflate"));
    wrf.on_rank(0, {.file = "/scratch/run/wrfchemi_d01_2020-01-01_00:00:00", .count = 1, .reads = true, .seconds = 0});
    EXPECT_THAT(remedy_ids(advise(wrf.profile(), namelist(""))), ElementsAre("wrf-no-deflate"));
}

TEST(WrfRemedies, AScriptThatRunsRealKeepsItsColons) {
    const Files files = script("srun ./real.exe\nsrun ./wrf.exe", namelist(""));
    for (const char* scenario : {"wrf-restart", "wrf-history"}) {
        EXPECT_THAT(remedy_ids(advise(scenario_profile(scenario), files)), Each(Not(StartsWith("wrf-parallel"))));
    }
}

TEST(WrfRemedies, AMissingGroupIsAddedOnce) {
    const std::string domains = "&domains\n max_dom = 1,\n/\n";
    const Files files{{"namelist.input", domains}};
    const Profile restart = scenario_profile("wrf-restart");
    const Files expected{
        {"namelist.input", domains + "\n&time_control\n io_form_restart = 11,\n nocolons = .true.,\n/\n"}};
    EXPECT_EQ(patched(restart, files, any_change), expected);
    EXPECT_EQ(applied(files, advise(restart, files).advice.recommendations.at(0)), expected);

    JobBuilder both = one_writer("wrf.exe", "/scratch/wrfrst_d01");
    both.on_rank(0, {.file = "/scratch/wrfout_d01", .count = 512, .seconds = 20});
    EXPECT_EQ(patched(both.profile(), files, any_change).at("namelist.input"),
              domains + "\n&time_control\n io_form_restart = 11,\n nocolons = .true.,\n io_form_history = 11,\n/\n");
}

TEST(OpenFoamRemedies, TheHandlerIsSetOnceForAllTools) {
    const Profile foam = scenario_profile("openfoam-uncollated");
    const std::string start = "#!/bin/sh\ncd \"${0%/*}\" || exit 1\n. $WM_PROJECT_DIR/bin/tools/RunFunctions\n";
    const std::string exported = start + "export FOAM_FILEHANDLER=collated\n";
    for (const std::string tools :
         {"runApplication decomposePar\nrunParallel $(getApplication)\n",
          "decomposePar\nmpirun \"${solver}\" -parallel\n", "decomposePar\nfoamJob -p -w $app\n",
          "runApplication decomposePar\nrunParallel createZones\nrunParallel foamRun\n",
          "split() {\n decomposePar\n}\nsplit\nrunParallel foamRun\n"}) {
        EXPECT_EQ(patched(foam, {{"Allrun", start + tools}}, {.other_layout = true}).at("Allrun"), exported + tools);
    }
    for (const std::string tools :
         {"cp -r 0.orig processor0/0\n", "decomposePar -fileHandler uncollated\n",
          "for d in processor*; do cp -r 0 $d; done\n",
          "export FOAM_FILEHANDLER=uncollated\ndecomposePar\nexport FOAM_FILEHANDLER=uncollated\n"}) {
        const Files files{{"Allrun", start + tools + "runParallel foamRun\n"}};
        EXPECT_EQ(patched(foam, files, any_change), files);
    }
}

TEST(Nek5000Remedies, TheFilesDivideTheRanksAndNekRsGetsNone) {
    const Files files{{"job.sh", "#SBATCH -N 6\nsrun ./app\n"}, {"pipe.par", "[GENERAL]\ndt = 1\n"}};
    EXPECT_EQ(patched(one_writer("nek5000", "/scratch/run/pipe0.f00001").profile(), files, any_change).at("pipe.par"),
              "[GENERAL]\ndt = 1\nwriteNFiles = 4\n");
    EXPECT_EQ(patched(one_writer("nekrs --setup pipe", "/scratch/run/pipe0.f00001").profile(), files, any_change),
              files);
}

TEST(LammpsRemedies, AnOutputThatIsReadAgainKeepsItsName) {
    const Profile lammps = scenario_profile("lammps-dump");
    const std::string dump = "units lj\ndump d all atom 10 shock.lammpstrj\nrun 100\nundump d\n";
    for (const Files& files :
         std::vector<Files>{{{"in.x", dump + "rerun shock.lammpstrj dump x y z\n"}},
                            {{"in.x", dump + "read_dump ${file} 0 x y z\n"}},
                            {{"in.x", dump + "shell gzip shock.lammpstrj\n"}},
                            {{"in.x", dump}, {"in.y", "units lj\nrerun ../shock.lammpstrj dump x\n"}},
                            {{"in.x", dump}, {"job.sh", "srun lmp -in in.x\ncp shock.lammpstrj ~\n"}}}) {
        EXPECT_THAT(remedy_ids(advise(lammps, files)), Not(Contains("lammps-split-output"))) << files.rbegin()->second;
    }
    EXPECT_THAT(patched(lammps, {{"in.x", dump + "rerun other.lammpstrj dump x y z\n"}}, any_change).at("in.x"),
                HasSubstr("shock.%.lammpstrj"));
    const Files chained{{"in.x", "units lj\nread_restart a.rst\nrestart 100 a.rst b.rst\n"}};
    EXPECT_EQ(patched(one_writer("lmp", "/scratch/run/a.rst").profile(), chained, any_change), chained);
}

TEST(LammpsRemedies, OnlyAStyleThatCanBufferIsToldTo) {
    const Files files{{"in.x", "units lj\ndump 1 all dcd 10 d.0\ndump_modify 1 buffer no\n"}};
    EXPECT_EQ(patched(small("lmp", "/scratch/run/d.{}").profile(), files), files);
}

TEST(LammpsRemedies, ADumpThatIsReadWhileOpenIsStillFlushed) {
    JobBuilder dumps = job("lmp");
    dumps.on_each_rank({.file = "/scratch/run/d.{}", .size = 512, .count = 50'000, .api = Api::stdio});
    const std::string start = "units lj\ndump 1 all atom 10 d.%\nrun 50\n";
    EXPECT_THAT(remedy_ids(advise(dumps.profile(), {{"in.x", start + "shell cp d.0 e\n"}})),
                Not(Contains("lammps-dump-flush")));
    EXPECT_THAT(remedy_ids(advise(dumps.profile(), {{"in.x", start + "undump 1\nshell cp d.0 e\n"}})),
                Contains("lammps-dump-flush"));
}

TEST(DlioRemedies, TheLaunchNeedNotNameTheInterpreter) {
    JobBuilder reads = many("python3 /opt/bin/dlio_benchmark", "/scratch/d/{n}_{}.png", true);
    EXPECT_EQ(patched(reads.profile(), script("dlio_benchmark ++workload.reader.read_threads=0")),
              script("dlio_benchmark ++workload.reader.read_threads=4"));
}

TEST(GromacsRemedies, TheEnergyIntervalStaysAMultipleOfItsCalculation) {
    const auto interval = [](const std::string& others) {
        const std::string text = patched(small("gmx mdrun", "/scratch/run/md{}.edr").profile(),
                                         {{"md.mdp", "nstenergy = 30\n" + others}}, any_change)
                                     .at("md.mdp");
        return text.substr(0, text.find('\n'));
    };
    EXPECT_EQ(interval("nstcalcenergy = 30\n"), "nstenergy = 30");
    EXPECT_EQ(interval("free_energy = yes\nnstdhdl = 150\n"), "nstenergy = 30");
    EXPECT_EQ(interval("nstcalcenergy = 10\n"), "nstenergy = 1000");
}

TEST(AmrexRemedies, NoKeyIsAddedWhereAnUnreadOneIsFatal) {
    const Files files{{"inputs", "amr.n_cell = 64 64 64\namrex.abort_on_unused_inputs = 1\n"}};
    EXPECT_EQ(patched(many("a.ex", "/scratch/plt{n}/Level_0/Cell_D_{}").profile(), files, any_change), files);
}

TEST(PyTorchRemedies, WorkersNeedADataSetThatTheyCanShare) {
    const auto hazard = [](const std::string& data) {
        const diagnose::JobReport report =
            advise(scenario_profile("pytorch-workers"), {{"train.py", "DataLoader(d)\n"}, {"data.py", data}});
        const Recommendation& first = report.advice.recommendations.at(0);
        return first.remedy == "pytorch-workers" ? first.hazard : "not offered";
    };
    const std::string indexed = "class D:\n    def __getitem__(self, i): ...\n";
    EXPECT_EQ(hazard("class D(torch.utils.data.IterableDataset): ...\n"), "not offered");
    EXPECT_EQ(hazard(indexed + "class DataLoader:\n    pass\n"), "not offered");
    EXPECT_EQ(hazard(indexed + "from mine import DataLoader\n"), "not offered");
    EXPECT_THAT(hazard(indexed + "        return self.read(i).cuda()\n"), HasSubstr("GPU"));
    EXPECT_THAT(hazard("from elsewhere import d\n"), HasSubstr("repeats every sample"));
    EXPECT_EQ(hazard("# Not an IterableDataset.\n" + indexed), "");
    EXPECT_THAT(hazard(indexed + "    def __init__(self): self.f = h5py.File(p)\n"), HasSubstr("keep a file open"));
    EXPECT_THAT(hazard(indexed + "torch.manual_seed(1)\nt = transforms.RandomCrop(8)\n"), HasSubstr("seeds"));
}

std::string ior_after(JobBuilder job, const std::string& options) {
    const std::string text = patched(job.profile(), {{"job.sh", "srun ior " + options}}, any_change).at("job.sh");
    return text == "srun ior " + options ? "unchanged" : text.substr(text.find("ior ") + 4);
}

TEST(IorRemedies, ATransferFitsTheBlockHoweverThatIsGiven) {
    const auto after = [](const std::string& options) {
        return ior_after(small("ior " + options, "/scratch/f.{}"), options);
    };
    EXPECT_EQ(after("-t 4k -O blockSize=512k -s 50"), "-t 1m -O blockSize=1m -s 25");
    EXPECT_EQ(after("-O api=POSIX,transfersize=4k,blockSize=8m"), "-O api=POSIX,transfersize=1m,blockSize=8m");
    EXPECT_EQ(after("-wt4k -b=8m"), "-wt1m -b=8m");
    for (const char* options : {"-t 4k -b 4m -O blockSize=1536k", "-t 4k -b 1m -z", "-t 4k -b 8m -f script",
                                "-t 4k -b 8m -D 30", "-t 4k -b 8m -r -R -G 7", "-t 4k -b $BLOCK", "-t 4k $MORE"}) {
        EXPECT_EQ(after(options), "unchanged") << options;
    }
    JobBuilder uneven = job("ior -t 512 -b 512");
    uneven.on_each_rank({.file = "/scratch/f.{}", .size = 512, .count = 50'000});
    EXPECT_EQ(ior_after(uneven, "-t 512 -b 512 -s 50000"), "unchanged");
}

TEST(IorRemedies, AFlagStaysBesideWhatNeedsIt) {
    EXPECT_EQ(ior_after(shuffled("ior -z", true), "-ozone -wz"), "-ozone -w");
    for (const char* options : {"-z --randomPrefill=1m", "-z -z", "-z -O randomOffset=1"}) {
        EXPECT_EQ(ior_after(shuffled("ior -z", true), options), "unchanged") << options;
    }
    for (const char* options : {"-F -w -k", "-F -r", "-F -u"}) {
        EXPECT_EQ(ior_after(many("ior -F", "/scratch/f{n}.{}"), options), "unchanged") << options;
    }
    JobBuilder shared = small_shared("ior", "/scratch/f", 64 * KiB);
    const Files hdf5 = script("srun ior -aHDF5");
    EXPECT_EQ(applied(hdf5, remedy_in(advise(shared.profile(), hdf5), "ior-collective")), script("srun ior -aHDF5 -c"));
    EXPECT_THAT(remedy_ids(advise(shared.profile(), script("srun ior -a DFS"))), Not(Contains("ior-collective")));
    const Files create_only = script("srun mdtest -n 300 -C");
    EXPECT_EQ(patched(many("mdtest", "/scratch/f{n}.{}").profile(), create_only, any_change), create_only);
}

} // namespace
} // namespace iosage::testing::application_conditions_test
