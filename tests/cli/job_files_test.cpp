// The logs of the scenarios used here are constructed.
#include <filesystem>

#include "advise/advice_fixture.h"
#include "advise/job_files.h"
#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing::job_files_test {
namespace {

namespace fs = std::filesystem;

class JobFilesOption : public ::testing::Test {
protected:
    Outcome run(std::vector<std::string> words) {
        words.insert(words.begin(), log);
        return run_iosage(words, {.folder = folder.path()});
    }

    TempFolder folder;
    std::string log = copy_scenario("wrf-restart", folder);
};

TEST_F(JobFilesOption, TheTextAndTheJsonNameTheLine) {
    EXPECT_THAT(run({"--job-files", "namelist.input", "run_wrf.slurm"}).out,
                AllOf(HasSubstr("namelist.input:19\n"), HasSubstr("= 11,"), HasSubstr("class B"),
                      HasSubstr("Needs: WRF built with PnetCDF")));
    const Node first = run({"--job-files", ".", "-f", "json"}).json().at("recommendations").items().at(0);
    EXPECT_EQ(first.at("class").text(), "B");
    EXPECT_EQ(first.at("source").text(), "knowledge");
    EXPECT_THAT(first.at("hazard").text(), HasSubstr("without PnetCDF"));
    const Node& edit = first.at("edits").items().at(0);
    EXPECT_EQ(edit.at("file").text() + edit.at("key").text() + edit.at("old").text() + edit.at("new").text(),
              "namelist.inputio_form_restart211");
    EXPECT_EQ(edit.at("line").number(), 19);
}

TEST_F(JobFilesOption, TheLogMayComeAfterTheFiles) {
    EXPECT_EQ(run_iosage({"--job-files", "namelist.input", log}, {.folder = folder.path()}).out,
              run({"--job-files", "namelist.input"}).out);
}

TEST_F(JobFilesOption, OtherLayoutsAndHazardsEnterAPatchOnlyOnRequest) {
    const std::string before = read_file(folder / "namelist.input");
    EXPECT_THAT(run({"--job-files", ".", "--patch", "fix.patch"}).err,
                AllOf(HasSubstr("needs --allow B"), HasSubstr("empty")));
    EXPECT_EQ(read_file(folder / "fix.patch"), "");
    EXPECT_THAT(run({"--job-files", ".", "--patch", "fix.patch", "--allow", "B,hazard"}).err,
                HasSubstr("patch -p1 < fix.patch"));
    EXPECT_THAT(read_file(folder / "fix.patch"), StartsWith("--- a/namelist.input"));
    EXPECT_EQ(read_file(folder / "namelist.input"), before);

    const TempFolder other;
    log = copy_scenario("openpmd-independent", other);
    EXPECT_THAT(run({"--job-files", other.path(), "--patch", "-", "--allow", "B,C"}).err,
                HasSubstr("needs --allow hazard"));
    EXPECT_THAT(run({"--job-files", other.path(), "--patch", "p", "--allow", "hazard"}).err,
                HasSubstr("patch -p1 -d " + fs::canonical(other.path()).string()));
    EXPECT_EQ(run_command({"patch", "-p1", "-d", other.path()}, {.input = read_file(folder / "p")}).status, 0);
}

TEST_F(JobFilesOption, ContradictoryOptionsAreRefusedAndNoJobFileIsOverwritten) {
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"--patch", "p"},
                                               {"--allow", "B"},
                                               {"--job-files", ".", "--patch", "p", "--allow", "D"},
                                               {log, "--job-files", ".", "--patch", "p"},
                                               {"--job-files", ".", "--patch", "p", "--anonymize"},
                                               {"--job-files", ".", "--patch", "p", "-o", "p"},
                                               {"--job-files", ".", "--patch", "namelist.input"},
                                               {"--job-files", ".", "-o", "run_wrf.slurm"},
                                               {"--llm-model", "m"}}) {
        EXPECT_EQ(run(words).status, 2) << join(words, " ");
    }
    EXPECT_THAT(read_file(folder / "namelist.input"), StartsWith(" &time_control"));
}

TEST_F(JobFilesOption, AnUnusableFileIsReportedAndTheRestStillServe) {
    folder.write("wide.nml", std::string("\xFF\xFE&\0", 4));
    folder.write("broken.nml", "&a\n x = 'y\n");
    const Outcome result = run({"--job-files", "missing.sh", "wide.nml", folder.write("mac.nml", "&a\r/\r"),
                                "broken.nml", "namelist.input", "--patch", "p"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("error: missing.sh"), HasSubstr("UTF-16"), HasSubstr("CR alone"),
                                  HasSubstr("no patch was written")));
    EXPECT_THAT(result.out, AllOf(HasSubstr("namelist.input:19"), HasSubstr("broken.nml:2 does not read as")));
}

TEST_F(JobFilesOption, AFaultInAFoldersYamlIsNamed) {
    folder.write("settings.yaml", "a: 1\n  b: 2\n");
    EXPECT_THAT(run({"--job-files", "."}).out, HasSubstr("settings.yaml:2 does not read as"));
}

TEST_F(JobFilesOption, AFilesTextCannotSteerTheTerminalOrMarkdown) {
    folder.write("namelist.input", "&time_control\n io_form_restart = 2, ! \x1b[2J ``` <b> password=hunter2222\n/\n");
    EXPECT_THAT(run({"--job-files", "."}).out, AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("hunter2222"))));
    EXPECT_THAT(run({"--job-files", ".", "-f", "markdown"}).out, HasSubstr("````"));
}

TEST(JobFolderSearch, TakesScriptsSettingsAndSourcesAndNothingElse) {
    TempFolder folder;
    TempFolder elsewhere;
    for (const char* name : {"job.slurm", "system/controlDict", "src/main.f90", "slurm-1.out", "job.o123", "job.slurm~",
                             ".env", ".git/config", "processor0/0/U", "0.5/U", "secrets.yaml", "namelist.output",
                             "a/b/c/d/deep.sh", "venv/pyvenv.cfg", "venv/x.py"}) {
        folder.write(name, "x = 1\n");
    }
    folder.write("notes.txt", "Some words.\n");
    folder.write("binary.ini", std::string("a=\0", 3));
    folder.write("large.json", std::string(300'000, ' '));
    fs::create_symlink(elsewhere.write("other.ini", "x = 1\n"), folder / "link.ini");
    fs::create_directory_symlink(folder.path(), folder / "loop");

    const advise::JobFolder found = advise::load_job_files({folder.path(), folder / "job.slurm"}).folder;
    std::vector<std::string> paths;
    paths.reserve(found.files.size());
    for (const jobfiles::JobFile& file : found.files) {
        paths.push_back(file.path);
    }
    EXPECT_THAT(paths, UnorderedElementsAre("job.slurm", "system/controlDict", "src/main.f90"));
    EXPECT_THAT(found.notes, ElementsAre(HasSubstr("link.ini is a link")));
    EXPECT_THAT(advise::load_job_files({folder / "processor0/0/U", folder / "a/b/c/d/none"}).errors.size(), 1U);
}

TEST(Anonymize, NoOutputHoldsAUserOrPathName) {
    TempFolder folder;
    JobBuilder job(128, 100, "/home/jdoe/bin/fusionx --case tokamak");
    const std::string file = "/scratch/04567/jdoe/Müller/tokamak_7.h5";
    job.shared({.file = file, .count = 16, .seconds = 40}).stripe(file, {3});
    const std::string log = folder.write("jdoe_fusionx_id1.darshan", job.log().build());
    folder.write(
        "tokamak/jdoe.sh",
        "#!/bin/bash\n#SBATCH -A plasma42\n#SBATCH --mail-user=jane@uni.example\n# jdoe's run\nsrun fusionx\n");
    folder.write("tokamak/other.sh",
                 "#SBATCH -Jgrant1\n#PBS -W group_list=grant2\nexport USER=grant3\nsbatch -A grant4 x\n");
    folder.write("tokamak/jdoe.nml", "&a x = 'y\n");
    const std::vector<std::string> advice{log, "--job-files", folder / "tokamak", folder / "tokamak/jdoe.nml",
                                          "--anonymize"};
    std::vector<std::vector<std::string>> commands;
    for (const std::string format : {"text", "json", "csv", "markdown"}) {
        std::vector<std::string> words = advice;
        words.push_back("--format=" + format);
        commands.push_back(words);
        words.emplace_back("--show-prompt");
        commands.push_back(words);
        commands.push_back({"dump", log, "--anonymize", "-f", format == "markdown" ? "text" : format});
    }
    for (const std::vector<std::string>& words : commands) {
        const Outcome result = run_iosage(words);
        ASSERT_EQ(result.status, 0) << result.err;
        EXPECT_THAT(result.out, HasSubstr("/scratch/name"));
        for (const char* name :
             {"jdoe", "fusionx", "tokamak", "ller", "04567", "plasma42", "grant", "jane", "uni.example"}) {
            EXPECT_THAT(result.out + result.err, Not(HasSubstr(name))) << join(words, " ");
        }
    }
}

} // namespace
} // namespace iosage::testing::job_files_test
