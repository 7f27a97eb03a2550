// Every profile here is constructed.
#include "advise/actions/step.h"
#include "advise/advice_fixture.h"
#include "advise/patch.h"
#include "advise/slow_jobs.h"
#include "base/glob.h"
#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing::advisor_test {
namespace {

using namespace advise;

Profile one_stripe(const std::string& file) {
    return JobBuilder(128).shared({.file = file, .count = 16, .seconds = 40}).stripe(file, {3}).profile();
}

std::string patched_script(const Profile& profile, const std::string& script, const std::string& site = "") {
    const Files files{{"job.sh", script}};
    const diagnose::JobReport report = advise(profile, files, site);
    return report.advice.recommendations.empty() ? "no change"
                                                 : applied(files, report.advice.recommendations[0]).at("job.sh");
}

TEST(Advisor, WithoutJobFilesItGivesTheSettingAndItsUsualPlace) {
    const Recommendation first = advise(scenario_profile("wrf-restart")).advice.recommendations.at(0);
    EXPECT_THAT(first.edits, IsEmpty());
    EXPECT_EQ(first.settings.at(0).text, "io_form_restart = 11");
    EXPECT_THAT(first.where, HasSubstr("namelist.input"));
}

TEST(Advisor, TheCostliestFilesComeFirst) {
    for (const auto& [restart_seconds, first] :
         {std::pair(30.0, "wrf-parallel-restart"), std::pair(12.0, "wrf-parallel-history")}) {
        JobBuilder job(64, 100, "wrf.exe");
        job.on_rank(0, {.file = "/scratch/wrfrst_d01", .count = 512, .seconds = restart_seconds});
        job.on_rank(0, {.file = "/scratch/wrfout_d01", .count = 512, .seconds = 20});
        const Files files{{"namelist.input", "&time_control\n io_form_history = 2\n io_form_restart = 2\n/\n"}};
        const diagnose::JobReport report = advise(job.profile(), files);
        EXPECT_EQ(remedy_ids(report).at(0), first);
        const Patch patch =
            make_patch(report.advice.recommendations, folder_of(files), {.other_layout = true, .hazard = true});
        EXPECT_EQ(patch.changes, 2U);
        EXPECT_EQ(patch.text.find("nocolons"), patch.text.rfind("nocolons"));
    }
}

TEST(Advisor, AnyEquivalentSettingCountsAsMade) {
    const Profile wrf = scenario_profile("wrf-restart");
    for (const char* line :
         {"IO_FORM_RESTART=11", "io_form_restart = 102,", "io_form_restart = 2\n io_form_restart = 13"}) {
        EXPECT_THAT(remedy_ids(advise(wrf, {{"namelist.input", std::string("&time_control\n") + line + "\n/\n"}})),
                    IsEmpty())
            << line;
    }
    EXPECT_THAT(remedy_ids(advise(wrf, {{"namelist.input", "&time_control\n! io_form_restart = 11\n/\n"}})),
                Contains("wrf-parallel-restart"));

    const Profile pmd = scenario_profile("openpmd-independent");
    for (const Files& files : std::vector<Files>{
             {{"job.sh", "OPENPMD_HDF5_INDEPENDENT=OFF srun ./bench\n"}},
             {{"job.sh", "MODE=OFF\nexport OPENPMD_HDF5_INDEPENDENT=$MODE\nsrun ./bench\n"}},
             {{"job.sh", ". ./env.sh\nsrun ./bench\n"}, {"env.sh", "export OPENPMD_HDF5_INDEPENDENT='OFF'\n"}},
             {{"job.sh", "export OPENPMD_HDF5_INDEPENDENT=${OPENPMD_HDF5_INDEPENDENT:-OFF}\nsrun ./bench\n"}},
             {{"job.csh", "#!/bin/csh\nsetenv OPENPMD_HDF5_INDEPENDENT OFF\n"}},
             {{"options.json", R"({"hdf5": {"independent_stores": false}})"}}}) {
        EXPECT_THAT(remedy_ids(advise(pmd, files)), IsEmpty()) << files.begin()->second;
    }
}

TEST(Advisor, AVariableThatTheProgramCannotSeeIsNotSet) {
    const Profile pmd = scenario_profile("openpmd-independent");
    for (const char* script :
         {"OPENPMD_HDF5_INDEPENDENT=OFF\nsrun ./bench\n", "srun ./bench\nexport OPENPMD_HDF5_INDEPENDENT=OFF\n",
          "# export OPENPMD_HDF5_INDEPENDENT=OFF\nsrun ./bench\n"}) {
        const std::string result = patched_script(pmd, script);
        EXPECT_EQ(run_command({"bash", "-c", "srun() { printenv OPENPMD_HDF5_INDEPENDENT; }\n" + result}).out, "OFF\n")
            << result;
    }
}

TEST(Advisor, TheLaunchIsTheCommandThatRunsTheLoggedProgram) {
    EXPECT_EQ(patched_script(one_stripe("/scratch/run/out/f"),
                             "cp ~/app .\nsrun ./prepare\nmkdir -p out\nsrun ./app\nsrun ./plot\n"),
              "cp ~/app .\nsrun ./prepare\nmkdir -p out\nlfs setstripe -c 2 out\nsrun ./app\nsrun ./plot\n");
    const diagnose::JobReport twice =
        advise(one_stripe("/scratch/run/f"), {{"a.sh", "srun ./app\n"}, {"b.sh", "srun ./app\n"}});
    EXPECT_THAT(twice.diagnosis.warnings, Contains(HasSubstr("a.sh and b.sh")));
}

TEST(Advisor, TheScriptDecidesAmongSettingsFilesAndADoubtIsSaid) {
    const std::string namelist = "&time_control io_form_restart=2 /\n";
    const auto first = [&](const std::string& script, const std::string& one, const std::string& other) {
        return advise(scenario_profile("wrf-restart"),
                      {{"job.sh", script + "\nsrun ./wrf.exe\n"}, {one, namelist}, {other, namelist}})
            .advice.recommendations.at(0);
    };
    EXPECT_EQ(first("cd b", "a/namelist.input", "b/namelist.input").edits.at(0).file, "b/namelist.input");
    EXPECT_EQ(first("cp nl.prod namelist.input", "namelist.input", "nl.prod").edits.at(0).file, "nl.prod");
    const Recommendation unsure = first("", "a/namelist.input", "b/namelist.input");
    EXPECT_THAT(unsure.cautions, ElementsAre(HasSubstr("b/namelist.input may be")));
    EXPECT_THAT(unsure.edits.at(1).lines.at(0).new_lines, ElementsAre(AllOf(HasSubstr("=11"), HasSubstr("nocolons"))));
}

TEST(Advisor, ASortedLammpsDumpIsNotSplit) {
    const Files files{{"in.x", "units lj\ndump d all atom 10 shock.lammpstrj\ndump_modify d sort id\n"}};
    EXPECT_THAT(remedy_ids(advise(scenario_profile("lammps-dump"), files)), Not(Contains("lammps-split-output")));
}

TEST(Stripes, AFolderNamedForTheJobIsStripedUnderThatName) {
    EXPECT_EQ(
        patched_script(one_stripe("/scratch/run/out_17/f"), "lfs setstripe -c 1 logs_$JOB\nsrun ./app out_${JOB}\n"),
        "lfs setstripe -c 1 logs_$JOB\nmkdir -p out_${JOB}\nlfs setstripe -c 2 out_${JOB}\nsrun ./app out_${JOB}\n");
}

TEST(Stripes, AnExistingCommandIsChangedOrRespected) {
    const Profile profile = one_stripe("/scratch/run/out/f");
    EXPECT_EQ(patched_script(profile, "#PBS -l select=4\nlfs setstripe -c 1 -S 4m out\nsrun ./app\n"),
              "#PBS -l select=4\nlfs setstripe -c 4 -S 4m out\nsrun ./app\n");
    EXPECT_EQ(patched_script(profile, "lfs setstripe -S 4m /scratch/run\nsrun ./app\n"),
              "lfs setstripe -c 2 -S 4m /scratch/run\nsrun ./app\n");
    for (const std::string options : {"-c -1", "--stripe-count=16", "-E 1G -c 1 -E -1 -c 8"}) {
        EXPECT_EQ(patched_script(profile, "lfs setstripe " + options + " $SCRATCH/run\nsrun ./app\n"), "no change");
    }
    EXPECT_THAT(patched_script(profile, "lfs setstripe -c 8 /scratch/other\nsrun ./app\n"),
                HasSubstr("lfs setstripe -c 2 /scratch/run/out\n"));
}

TEST(Stripes, AFolderFromTheLogStaysOneWordAndAWholeFileSystemIsNeverStriped) {
    const std::string script = patched_script(one_stripe("/scratch/a b;$(echo no)'/f"), "srun ./app\n");
    EXPECT_EQ(run_command({"bash", "-c", "mkdir() { :; }; srun() { :; }; lfs() { printf %s \"$4\"; }\n" + script}).out,
              "/scratch/a b;$(echo no)'");
    for (const char* file : {"/scratch/f", "/scratch/3981085427", "/scratch/a\nb/f"}) {
        EXPECT_THAT(patched_script(one_stripe(file), "mkdir -p /scratch/o\ncd /scratch/run\nsrun ./app\n"),
                    HasSubstr("lfs setstripe -c 2 /scratch/o\n"));
        EXPECT_THAT(advise(one_stripe(file), {{"job.sh", "srun ./app\n"}}).advice.recommendations.at(0).cautions,
                    Contains(HasSubstr("folder")));
    }
}

TEST(Site, ItsFactsSetTheNumbersAndPlaces) {
    const std::string site = "[site]\nranks_per_node = 4\nlocal_scratch = '$TMPDIR'\n[[site.file_system]]\npath = "
                             "'/scratch'\nstorage_targets = 12\n";
    EXPECT_THAT(patched_script(one_stripe("/scratch/run/f"), "srun ./app\n", site), HasSubstr("-c 12 "));
    EXPECT_THAT(patched_script(scenario_profile("shared-input-sbcast"), "srun ./mctransport xsections.bin\n", site),
                StartsWith("local_copy=$TMPDIR/$SLURM_JOB_ID.xsections.bin\n"));
}

TEST(Site, ItsDefaultStripingStandsInForLustreRecordsButNeverOnGpfs) {
    const auto remedies_on = [](const std::string& path) {
        JobBuilder job(128);
        job.shared({.file = path + "/run/f", .size = 4096, .count = 20'000});
        return remedy_ids(advise(job.profile(), {}, "[[site.file_system]]\nstripe_count = 1\npath = '" + path + "'\n"));
    };
    EXPECT_THAT(remedies_on("/scratch"), Contains("lustre-stripe-default"));
    EXPECT_THAT(remedies_on("/gpfs"), AllOf(Not(IsEmpty()), Each(Not(StartsWith("lustre")))));
}

TEST(Site, ItBansByIdOrKeyAndItsOwnRemediesComeFirst) {
    const Profile wrf = scenario_profile("wrf-restart");
    for (const std::string ban : {"wrf-parallel-*", "IO_FORM_RESTART"}) {
        EXPECT_THAT(remedy_ids(advise(wrf, {}, "[site]\nban = ['" + ban + "']\n")), ElementsAre("wrf-no-deflate"));
    }
    EXPECT_THAT(advise(wrf, {}, "site.ban = '*'").diagnosis.warnings,
                Contains(HasSubstr("bans the remedy wrf-parallel-restart")));
    EXPECT_EQ(patched_script(wrf, "srun ./wrf.exe\n", R"([[remedy]]
        id = "flash"
        findings = "parallelism_efficiency"
        when = ["file_system = lustre", "bytes > 1g"]
        summary = "Use the flash pool."
        class = "A"
        change = [{ key = "pool", lines = ["lfs setstripe -p flash {folder}"] }])"),
              "lfs setstripe -p flash /scratch/proj01/plains4km\nsrun ./wrf.exe\n");
}

TEST(Site, TheManualsExampleWorks) {
    const std::string page = read_file(source_path("docs/remedies.md"));
    const std::size_t start = page.find("[site]");
    const std::string site = page.substr(start, page.find("```", start) - start);
    EXPECT_EQ(remedy_ids(advise(scenario_profile("gfortran-buffer"), {}, site)).at(0), "flash-pool");
}

TEST(Site, AMistakeNamesItsLineAndTheChoices) {
    const std::string start = "[[remedy]]\nid = 'x'\nfindings = '*'\nclass = 'A'\n";
    for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
             {start + "summary = 'Use {nodez}.'\n", "nodez"},
             {start + "summary = 's'\nwhen = ['nodes about 3']\n", "an operator is missing"},
             {start + "summary = 's'\nchange = [{ value = '1' }]\n", "names nothing"},
             {start + "summary = 's'\nchange = [{ setting.cobol = 'k' }]\n", "not a syntax"},
             {start + "summary = 's'\nunless = [{ in = '*.py' }]\n", "looks for nothing"},
             {start + "summary = 's'\nhazard_if = [{ text = 'x' }]\n", "has a hazard"},
             {start + "summary = 's'\nchange = [{ fio = 'size' }]\n", "cannot change"},
             {"[site]\nmpi = 'lam'\n", "not a known MPI"},
             {"[site]\nranks_per_nod = 3\n", "ranks_per_nod"}}) {
        const std::string& site = text;
        const Error error = error_of([&] { advise(scenario_profile("fio"), {}, site); });
        EXPECT_THAT(error.subject(), HasSubstr("site.toml:"));
        EXPECT_THAT(error.cause(), HasSubstr(expected));
    }
}

TEST(Advisor, APythonArgumentIsEditedOnlyWhereItIsALiteralInCode) {
    const Profile profile = scenario_profile("pytorch-workers");
    const auto edited = [&](const std::string& source) {
        const Files files{{"t.py", source}};
        return applied(files, advise(profile, files).advice.recommendations.at(0)).at("t.py");
    };
    EXPECT_EQ(edited("# DataLoader(x)\nl = DataLoader(f(a, ')'), b==1,\n)\n"),
              "# DataLoader(x)\nl = DataLoader(f(a, ')'), b==1, num_workers=4,\n)\n");
    for (const char* source :
         {"DataLoader(d, num_workers=args.n)\n", "DataLoader(d, **options)\n", "DataLoader(d, num_workers=2*3)\n",
          "DataLoader(x for x in y)\n", "'''DataLoader(x)'''\nMyDataLoader(y)\n", "DataLoader(z"}) {
        EXPECT_EQ(edited(source), source);
    }
    EXPECT_EQ(edited("DataLoader(t, 64, True, None, None, 0)"), "DataLoader(t, 64, True, None, None, 4)");
}

TEST(Advisor, APythonArgumentIsFollowedToWhereItsValueIsWritten) {
    const Profile profile = scenario_profile("pytorch-workers");
    const auto edited = [&](const Files& files) {
        return applied(files, advise(profile, files).advice.recommendations.at(0));
    };
    for (const std::string source :
         {"p.add_argument('-j', '--workers', type=int, default=@)\nDataLoader(d, num_workers=args.workers)\n"
          "DataLoader(e, num_workers=args.workers)\n",
          "options = {'batch_size': 8}\nif cuda:\n    more = {'num_workers': @}\n    options.update(more)\n"
          "torch.utils.data.DataLoader(d, **options)\n",
          "options = dict(num_workers=@)\nDataLoader(d, **options)\n",
          "def loader(d, workers=@):\n    return DataLoader(d, num_workers=workers)\nloader(e)\n"}) {
        EXPECT_EQ(edited({{"t.py", replace_all(source, "@", "0")}}).at("t.py"), replace_all(source, "@", "4"));
    }
    const std::string parser = "p.add_argument('--workers', default=0)\nDataLoader(d, num_workers=args.workers)\n";
    const Files launched = edited({{"train.py", parser}, {"job.sh", "#!/bin/sh\npython3 train.py --workers 0\n"}});
    EXPECT_EQ(launched, (Files{{"train.py", parser}, {"job.sh", "#!/bin/sh\npython3 train.py --workers 4\n"}}));
    // The option also sets the number of shards.
    const Files shared{{"t.py", parser + "shards = split(d, args.workers)\n"}};
    EXPECT_EQ(edited(shared), shared);
}

TEST(Advisor, WorkersAreAHazardWherePythonRunsTheScriptAgainForEach) {
    const std::string script = "class D:\n    def __getitem__(self, i): pass\nDataLoader(D())\n";
    const auto hazard = [](const std::string& python, const std::string& text) {
        JobBuilder job = slow_jobs::many("python train.py", "/scratch/samples/{n}_{}.npy", true);
        job.on_rank(
            0,
            {.file = "/env/lib/" + python + "/site-packages/torch/utils.py", .count = 1, .reads = true, .seconds = 0});
        return remedy_in(advise(job.profile(), {{"train.py", text}}), "pytorch-workers").hazard;
    };
    EXPECT_THAT(hazard("python3.14", script), HasSubstr("run the script again"));
    EXPECT_EQ(hazard("python3.12", script), "");
    EXPECT_EQ(hazard("python3.14", script + "if __name__ == '__main__': pass\n"), "");
}

TEST(Conditions, ValuesMeetDemandsWhateverTheirUnits) {
    EXPECT_TRUE(meets("1024K", "1m") && meets("4MiB", ">= 1m") && meets("8", "1 to 8") &&
                meets("3g", "multiple of 1m") && meets("T", ".true."));
    EXPECT_FALSE(meets("512k", ">= 1m") || meets("-1", "1 to 8") || meets("1536k", "multiple of 1m") ||
                 meets("$N", ">= 1") || meets("4x", ">= 1"));
    EXPECT_TRUE(meets("250", "divides 1000") && meets("2m", ">=1m") && meets("-1", "-2 to 0") && meets("-n 4", "-n 4"));
    EXPECT_FALSE(meets("0", "divides 1000") || meets("4", "1 to N") || meets("4", "-1 -1") || meets("4", "-n 4"));
}

TEST(Conditions, GlobsMatchWholeNames) {
    EXPECT_TRUE(matches_glob("*.f#####", "a.b.f00012") && matches_glob("a*b*c", "abxbc") && matches_glob("*", ""));
    EXPECT_FALSE(matches_glob("*.f#", "a.fx") || matches_glob("a?", "a") || matches_glob("", "a") ||
                 path_matches("run*", "/run1/f"));
}

} // namespace
} // namespace iosage::testing::advisor_test
