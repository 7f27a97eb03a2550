// What a prompt takes from job files. Each "@@" is a secret in a form that no search could know.
#include "advise/llm/shown_file.h"

#include "advise/advice_fixture.h"
#include "advise/llm/prompt.h"
#include "common/dice.h"

namespace iosage::testing::shown_file_test {
namespace {

using namespace advise;

const Files with_secrets{
    {"job.sh", R"(#!/bin/bash
#SBATCH --nodes=4 --comment=@@
#SBATCH --export=ALL,X=@@
# the key is @@
site-login me @@
wget "https://host.test/f?x=@@"
export MINE=@@ OMP_NUM_THREADS=2
export MPICH_MPIIO_HINTS="*:romio_cb_write=enable"  # @@
OUT=@@
open-vault <<EOF
@@
EOF
cat > hints <<EOF
romio_cb_write enable
user @@
EOF
if [ "$1" = @@ ]; then mkdir -p $(lookup @@); fi
for x in @@; do echo @@ | tool; done
lfs setstripe -c 8 .
X=@@ srun -n 128 ./wrf.exe -x@@ --licence @@ --out=@@ $OUT > log.txt
)"},
    {"job.csh", "#!/bin/csh\nsetenv THING @@\nsite-login @@\n"},
    {"namelist.input", "&time_control ! @@\n io_form_restart = 2,\n site = '@@',\n rst_outname = '@@',\n/\n"},
    {"run.yaml", "# @@\nlicence: @@\noutput:\n  interval: 50\n  file: @@\nnotes: |\n  @@\n"},
    {"run.json", R"({"who": "@@", "list": ["@@"], "buffer_size": 1048576})"},
    {"run.xml", "<io><!-- @@ --><login>@@</login><parameter key=\"x\" value=\"@@\"/></io>\n"},
    {"run.toml", "[site]\nlogin = \"@@\"\nsteps = 10 # @@\n"},
    {"in.melt", "units lj\natom_style atomic\nshell login @@\nprint \"@@\"\ndump 1 all atom 100 d\nrun 5\n"},
    {"train.py", "# @@\nlogin('@@')\n\"\"\"\n@@\n\"\"\"\nloader = DataLoader(data, num_workers=0)\n"},
    {"main.c", "/* @@ */\nconst char* x = \"@@\"; // @@\nFILE* f = fopen(name, \"w\");\n"}};

class PromptOfFiles : public ::testing::Test {
protected:
    Prompt prompt_with(const std::string& secret) {
        Files files = with_secrets;
        for (auto& [name, text] : files) {
            text = replace_all(text, "@@", secret);
        }
        folder = folder_of(files);
        Profile profile = scenario_profile("wrf-restart");
        profile.job.command = "./wrf.exe --licence " + secret + " -n 4";
        const diagnose::JobReport report = shipped().diagnose(profile, {.folder = &folder});
        detect::JobView job(profile);
        const Advisor advisor({}, Site());
        return build_prompt({job, report.diagnosis, report.advice, shipped().cards(), advisor, folder, {}}, {},
                            llm::LlmOptions().budget);
    }

    /// The script after a model's edit, or why that was refused.
    std::string edited(const std::string& old_text, const std::string& new_text) {
        const Prompt prompt = prompt_with("hunter22");
        const auto shown =
            std::ranges::find(prompt.files, "job.sh", [](const ShownFile& file) { return file.file().path; });
        const auto edit = shown->real_edit(old_text, new_text);
        const auto* bytes = std::get_if<jobfiles::TextEdit>(&edit);
        return bytes == nullptr ? std::get<std::string>(edit) : jobfiles::apply_edits(script(), std::vector{*bytes});
    }
    [[nodiscard]] std::string script() const { return folder.find("job.sh")->text; }

    JobFolder folder;
};

TEST_F(PromptOfFiles, HoldsNoSecretInAnyPlace) {
    std::vector<std::string> secrets{"LEAK3abc", "swordfish", "83749201", "Tr0ub4dor"};
    for (std::uint64_t round = 0; round < 8; ++round) {
        Dice dice(14, round);
        std::string& secret = secrets.emplace_back();
        for (auto left = dice.between(8, 30); left > 0; --left) {
            secret += "abcdefXYZ0123456789"[dice.between(0, 18)];
        }
    }
    for (const std::string& secret : secrets) {
        const Prompt prompt = prompt_with(secret);
        ASSERT_EQ(prompt.files.size(), with_secrets.size());
        EXPECT_THAT(prompt.request.user, Not(HasSubstr(secret)));
    }
}

TEST_F(PromptOfFiles, HoldsWhatBearsOnIoOnItsOwnLine) {
    const Prompt prompt = prompt_with("hunter22");
    for (const char* text :
         {"command: ./wrf.exe <removed> -n 4\n", "#SBATCH --nodes=4 <removed>\n",
          "export <removed> OMP_NUM_THREADS=2\n", "export MPICH_MPIIO_HINTS=\"*:romio_cb_write=enable\"  <removed>\n",
          "\nOUT=<removed>\n", "\nromio_cb_write enable\n", "\nlfs setstripe -c 8 .\n",
          "srun -n 128 ./wrf.exe <removed> --out=<removed> $OUT", " io_form_restart = 2,\n",
          "output:\n  interval: 50\n", "\"buffer_size\": 1048576", "dump 1 all atom 100 d\n",
          "loader = DataLoader(data, num_workers=0)\n", "fopen(name, \"w\");"}) {
        EXPECT_THAT(prompt.request.user, HasSubstr(text));
    }
    for (const ShownFile& shown : prompt.files) {
        EXPECT_EQ(std::ranges::count(shown.file().text, '\n'),
                  std::ranges::count(folder.find(shown.file().path)->text, '\n'));
    }
}

TEST_F(PromptOfFiles, AnEditLeavesWhatTheModelDidNotSee) {
    const std::string launch = "X=<removed> srun -n 128 ./wrf.exe <removed> --out=<removed> $OUT";
    const std::string before = edited(launch, "export A=1\n" + launch);
    EXPECT_EQ(before, replace_all(script(), "X=hunter22 srun", "export A=1\nX=hunter22 srun"));
    const std::string around = edited(launch, replace_all(replace_all(launch, "128", "64"), "$OUT", "$OUT -v"));
    EXPECT_EQ(around, replace_all(replace_all(script(), "128", "64"), "$OUT >", "$OUT -v >"));
    EXPECT_THAT(edited("./wrf.exe <removed>", "./wrf.exe"), HasSubstr("not sent"));
    EXPECT_THAT(edited("./wrf.exe <removed>", "./wrf.exe <remover>"), HasSubstr("not sent"));
    EXPECT_THAT(edited("-c 8", "-c <removed>"), HasSubstr("not sent"));
}

} // namespace
} // namespace iosage::testing::shown_file_test
