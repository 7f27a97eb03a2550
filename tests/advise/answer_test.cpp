// The profiles here are constructed, and the replies are written by the tests.
#include "advise/llm/llm_advice.h"

#include <fmt/format.h>

#include "advise/advice_fixture.h"
#include "base/json_writer.h"
#include "base/secrets.h"
#include "support/llm/response.h"

namespace iosage::testing::answer_test {
namespace {

using namespace advise;

struct Proposal {
    std::string file = "namelist.input";
    std::string old_text = "io_form_restart = 2,";
    std::string new_text = "io_form_restart = 11,";
    std::string pattern = "parallelism_efficiency";
    std::string reason = "One rank writes it all.";
};

class ModelAnswer : public ::testing::Test {
protected:
    CheckedAnswer check_text(const std::string& reply) {
        const JobFolder folder = folder_of(files);
        const Advisor advisor({}, read_site(parse_toml(site, "site.toml")));
        const diagnose::JobReport report = shipped().diagnose(profile, {.folder = &folder});
        detect::JobView job(profile);
        const Question question{job, report.diagnosis, report.advice, shipped().cards(), advisor, folder, style};
        return check_answer(llm::json_in_reply(reply), question, build_prompt(question, {}, llm::LlmOptions().budget));
    }
    CheckedAnswer check(const Proposal& proposal) {
        std::string reply;
        JsonWriter json(reply);
        json.begin_object().key("recommendations").begin_array().begin_object().field("pattern", proposal.pattern);
        json.field("summary", "Change it.").field("reason", proposal.reason).field("class", "A").field("hazard", "");
        json.key("edits").begin_array().begin_object().field("file", proposal.file).field("key", "k");
        json.field("old_text", proposal.old_text).field("new_text", proposal.new_text);
        json.end_object().end_array().end_object().end_array().end_object();
        return check_text(reply);
    }
    std::string dropped(const Proposal& proposal) {
        const CheckedAnswer answer = check(proposal);
        return answer.dropped.empty() ? "kept" : answer.dropped[0].reason;
    }
    std::string doubts(const Proposal& proposal) { return join(check(proposal).recommendations.at(0).doubts, "; "); }
    static Proposal in_script(const std::string& new_text) { return {"job.sh", "srun ./wrf.exe", new_text}; }

    Profile profile = scenario_profile("wrf-restart");
    Files files{
        {"namelist.input",
         "&time_control\r\n io_form_restart    = 2,\r\n io_form_input = 2,\r\n history_interval = 20,\r\n/\r\n"},
        {"job.sh", "#!/bin/bash\nexport API_TOKEN=abcdef123456\nrm -f rsl.*\nsrun ./wrf.exe\n"}};
    std::string site;
    PromptOptions style;
};

TEST_F(ModelAnswer, ASoundEditKeepsTheFilesSpacingAndGetsTheKnownClass) {
    const Recommendation advice = check({}).recommendations.at(0);
    EXPECT_EQ(applied(files, advice).at("namelist.input"),
              replace_all(files.at("namelist.input"), "    = 2", "    = 11"));
    EXPECT_EQ(advice.source, AdviceSource::model);
    EXPECT_EQ(advice.change_class, ChangeClass::other_layout);
    EXPECT_THAT(advice.doubts, IsEmpty());
}

TEST_F(ModelAnswer, AnEditThatTheJobRulesOutIsMarked) {
    files["namelist.input"] = "&time_control\n restart = T,\n io_form_restart = 2,\n/\n";
    EXPECT_THAT(doubts({}), HasSubstr("rule out this change of io_form_restart"));

    profile = scenario_profile("fio");
    const Proposal larger{"stream.fio", "bs=4k", "bs=1m", "access_granularity"};
    files = {{"stream.fio", "[a]\nrw=write\nbs=4k\nsize=8m\n"}};
    EXPECT_EQ(doubts(larger), "");
    files = {{"stream.fio", "[a]\nrw=write\nbs=4k\nsize=256k\n"}};
    EXPECT_THAT(doubts(larger), HasSubstr("rule out this change of bs"));
}

TEST_F(ModelAnswer, AnAddedLineGetsTheFilesLineEnding) {
    const Recommendation advice =
        check({.old_text = "io_form_input = 2,", .new_text = "io_form_input = 2,\n nocolons = T"})
            .recommendations.at(0);
    EXPECT_THAT(applied(files, advice).at("namelist.input"), HasSubstr("2,\r\n nocolons = T\r\n"));
}

TEST_F(ModelAnswer, WhatCannotBeRightIsDroppedWithItsReason) {
    EXPECT_THAT(dropped({.pattern = "access_pattern"}), HasSubstr("was not detected"));
    EXPECT_THAT(dropped({.pattern = "slowness"}), HasSubstr("is not a pattern"));
    for (const char* file : {"namelist.wps", "../namelist.input", "/etc/passwd", ""}) {
        EXPECT_THAT(dropped({.file = file}), HasSubstr("was not supplied"));
    }
    EXPECT_THAT(dropped({.old_text = "io_form_restart = 3,"}), HasSubstr("not in the file"));
    EXPECT_THAT(dropped({.old_text = "history_interval = 2"}), HasSubstr("not in the file"));
    EXPECT_THAT(dropped({.old_text = "= 2,"}), HasSubstr("more than once"));
    EXPECT_THAT(dropped({.old_text = ""}), HasSubstr("quotes no text"));
    EXPECT_THAT(dropped({.new_text = "io_form_restart  =  2,"}), HasSubstr("changes nothing"));
    EXPECT_THAT(dropped({.new_text = "io_form_restart = '11,"}), HasSubstr("no longer parse"));
    EXPECT_THAT(dropped({.new_text = "io_form_restart = 11, \x1b[2K"}), HasSubstr("control"));
    EXPECT_THAT(dropped({"job.sh", "export <removed>", "export A=1"}), HasSubstr("secret"));
}

TEST_F(ModelAnswer, InventedKeysAndNewCommandsAreMarked) {
    EXPECT_THAT(doubts({.new_text = "io_form_restart = 11, io_turbo = T,"}), HasSubstr("io_turbo is not a setting"));
    EXPECT_THAT(doubts({.old_text = "history_interval = 20", .new_text = "history_interval = 60"}),
                HasSubstr("history_interval"));
    EXPECT_THAT(doubts(in_script("export WRF_FAST_IO=1\nsrun ./wrf.exe")), HasSubstr("WRF_FAST_IO is not"));
    EXPECT_THAT(doubts(in_script("./other-program\nsrun ./wrf.exe")), HasSubstr("the command ./other-program"));
    EXPECT_THAT(doubts(in_script("srun ./other-program")), HasSubstr("the command srun"));
    EXPECT_THAT(doubts(in_script("srun ./wrf.exe > notes.txt")), HasSubstr("\">\""));
    EXPECT_THAT(doubts(in_script("export FORT_BUFFERED=$(date)\nsrun ./wrf.exe")), HasSubstr("\"$(\""));
    EXPECT_THAT(doubts({"job.sh", "rm -f rsl.*", "rm -f results/*"}), HasSubstr("the command rm"));
    EXPECT_THAT(doubts({"job.sh", "rm -f rsl.*", "rm -f results"}), HasSubstr("the command rm"));
    EXPECT_THAT(doubts(in_script("lfs rmfid 1\nsrun ./wrf.exe")), HasSubstr("the command lfs"));
    EXPECT_EQ(doubts(in_script("lfs setstripe -c 4 .\nsrun ./wrf.exe")), "");
}

TEST_F(ModelAnswer, SoAreRemovalsOddValuesAndCodeThatCouldDoHarm) {
    files["job.sh"].insert(files["job.sh"].find("export"), "#SBATCH -N 2\n");
    files["t.py"] = "DataLoader(d, shuffle=True)\n";
    EXPECT_THAT(doubts(in_script("# srun ./wrf.exe")), HasSubstr("removes the command srun"));
    EXPECT_THAT(doubts(in_script("srun ./wrf.exe &")), HasSubstr("\"&\""));
    EXPECT_THAT(doubts({"job.sh", "-N 2", "-N 200"}), HasSubstr("directives"));
    EXPECT_THAT(doubts({.old_text = "history_interval = 20,", .new_text = ""}), HasSubstr("removes history_interval"));
    EXPECT_THAT(doubts({.new_text = "io_form_restart = 99,"}), HasSubstr("no remedy gives"));
    EXPECT_THAT(doubts(in_script("export OPENPMD_HDF5_INDEPENDENT=banana\nsrun ./wrf.exe")),
                HasSubstr("no remedy gives"));
    EXPECT_EQ(doubts({"t.py", "True", "bool(len(d))"}), "");
    EXPECT_THAT(doubts({"t.py", "True", "os.system(d)"}), HasSubstr("a use of system"));
    EXPECT_THAT(doubts({"t.py", "True", "sorted(d, key=os.remove)"}), HasSubstr("a use of remove"));
    EXPECT_THAT(doubts({"t.py", "True", "sorted(d, key=eval)"}), HasSubstr("a use of eval"));
    EXPECT_THAT(doubts({"t.py", "True)", "True); import socket"}), HasSubstr("a use of socket"));
}

TEST(SecretsInCode, AreAlsoFoundByTheirPlace) {
    for (const char* line : {R"(wandb.login(key="hunter22"))", "aws configure set aws_secret_access_key hunter22",
                             R"(get(u, auth=("me", "hunter22")))", "echo hunter22 | kinit jdoe"}) {
        EXPECT_EQ(remove_secrets(line).text, replace_all(line, "hunter22", "<removed>"));
    }
}

TEST_F(ModelAnswer, AHazardIsKnownEvenIfTheModelHidesIt) {
    EXPECT_THAT(check(in_script("export OPENPMD_HDF5_INDEPENDENT=OFF\nsrun ./wrf.exe")).recommendations.at(0).hazard,
                HasSubstr("hangs"));
}

TEST_F(ModelAnswer, ItNeedsConsentAndNoDoubtToEnterAPatch) {
    const JobFolder folder = folder_of(files);
    const Consent all{true, true, true, true};
    EXPECT_EQ(make_patch(check({}).recommendations, folder, all).changes, 1U);
    EXPECT_EQ(make_patch(check({}).recommendations, folder, {true, true, true, false}).left_out.at(0).reason,
              "it needs --allow model");
    EXPECT_EQ(make_patch(check({.reason = "It is 4x faster."}).recommendations, folder, all).text, "");
}

TEST_F(ModelAnswer, BansAndTheFileSystemBindTheModelToo) {
    site = "[site]\nban = ['wrf-parallel-restart', 'MY_*']\n";
    EXPECT_THAT(dropped({}), HasSubstr("the site bans"));
    EXPECT_THAT(dropped(in_script("export MY_CACHE=1\nsrun ./wrf.exe")), HasSubstr("bans MY_CACHE"));
    profile = JobBuilder(64).on_rank(0, {.file = "/gpfs/f", .count = 1024, .seconds = 40}).profile();
    EXPECT_THAT(dropped(in_script("lfs setstripe -c 4 .\nsrun ./wrf.exe")), HasSubstr("not on Lustre"));
}

TEST_F(ModelAnswer, WhenForcedAnUndetectedPatternIsMarkedNotDropped) {
    style.forced = true;
    EXPECT_THAT(doubts({.pattern = "access_pattern"}), HasSubstr("was not detected"));
}

TEST_F(ModelAnswer, OddShapesAreDroppedOneByOne) {
    const CheckedAnswer answer = check_text(R"({"recommendations": [3, null, {"summary": []},
        {"summary": "Use PnetCDF.", "pattern": "parallelism_efficiency", "class": "Z", "hazard": null, "edits": {}}]})");
    EXPECT_EQ(answer.dropped.size(), 3U);
    EXPECT_EQ(answer.recommendations.at(0).change_class, ChangeClass::less_data);
    EXPECT_THAT(error_of([&] { check_text(R"({"advice": []})"); }).cause(), HasSubstr("recommendations"));
}

} // namespace
} // namespace iosage::testing::answer_test
