#include "base/input_file.h"
#include "base/unicode.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "common/program.h"

namespace iosage::testing::diagnose_test {
namespace {

using namespace diagnose;

std::string bad() {
    return example("checkpoint-small-writes");
}

std::string good() {
    return example("checkpoint-buffered");
}

TEST(Diagnose, SaysWhatWhereHowMuchAndWhatToChange) {
    const Outcome result = run_iosage({bad()});
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out,
                AllOf(StartsWith("checkpoint · 4 processes"), HasSubstr("/scratch/run/ckpt_*.dat"),
                      HasSubstr("262,144 writes of 512 B"), HasSubstr("about 1.50× as fast"), HasSubstr("Change:")));
    EXPECT_THAT(run_iosage({"diagnose", good()}).out, AllOf(HasSubstr("Change nothing."), Not(HasSubstr("Change:"))));
}

TEST(Diagnose, JsonKeepsTheContract) {
    const Node root = run_iosage({bad(), "--format", "json"}).json();
    EXPECT_EQ(root.at("schema_version").number(), 1);
    EXPECT_EQ(root.at("job").at("source").text(), bad());
    EXPECT_EQ(root.at("job").at("processes").number(), 4);
    EXPECT_NEAR(root.at("job").at("bytes_written").number(), 128 * MiB, 4096);
    EXPECT_EQ(root.at("patterns").members().size(), 7U);
    EXPECT_TRUE(root.at("patterns").at("access_granularity").at("detected").flag());
    const Node& finding = root.at("findings").items().at(0);
    EXPECT_EQ(finding.at("kind").text(), "pattern");
    EXPECT_THAT(finding.at("files").texts(), ElementsAre("/scratch/run/ckpt_*.dat"));
    EXPECT_LE(finding.at("seconds").number(), root.at("job").at("io_seconds").number());
    EXPECT_GT(finding.at("evidence").items().at(0).at("contribution").number(), 0);
    const Node& recommendation = root.at("recommendations").items().at(0);
    EXPECT_EQ(recommendation.at("finding").text(), finding.at("id").text());
    EXPECT_EQ(recommendation.at("source").text(), "knowledge");
    EXPECT_THAT(root.at("warnings").items(), IsEmpty());
}

TEST(Diagnose, AFolderGivesEachLogOnceInOrderWhateverTheThreads) {
    const std::string& folder = example_folder();
    const Outcome array = run_iosage({folder, "-f", "json", "-j", "2"});
    EXPECT_EQ(array.out, run_iosage({folder, "-f", "json", "-j", "1"}).out);
    EXPECT_EQ(array.json().items().size(), 10U);
    EXPECT_EQ(array.json().items()[0].at("job").at("source").text(), folder + "/checkpoint-buffered.darshan");
    EXPECT_EQ(split(run_iosage({folder, "-f", "jsonl"}).out, '\n').size(), 11U);
    EXPECT_EQ(split(run_iosage({folder, "-f", "csv"}).out, '\n').size(), 12U);
}

TEST(Diagnose, OneBadInputDoesNotStopTheRestAndOutranksFailOn) {
    TempFolder folder;
    const Outcome result = run_iosage({folder.write("empty.darshan", ""), bad(), "-f", "json", "--fail-on", "any"});
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.json().items().size(), 1U);
    EXPECT_THAT(result.err, AllOf(StartsWith("error: " + folder / "empty.darshan"), HasSubstr("\nhelp: ")));
}

TEST(Diagnose, FailOnMatchesWhatItNames) {
    EXPECT_EQ(run_iosage({"--fail-on", "any", bad()}).status, 3);
    EXPECT_EQ(run_iosage({bad(), "--fail-on", "storage,access_granularity"}).status, 3);
    EXPECT_EQ(run_iosage({bad(), "--fail-on", "file_strategy"}).status, 0);
    EXPECT_EQ(run_iosage({good(), "--fail-on", "any"}).status, 0);
    const std::string cheap =
        JobBuilder(4, 100000).on_each_rank({.file = "/o.{}", .size = 512, .count = 9000}).log().build();
    EXPECT_EQ(run_iosage({"-", "--fail-on", "any"}, {.input = cheap}).status, 3);
    const Outcome costly = run_iosage({"-", "--fail-on", "costly"}, {.input = cheap});
    EXPECT_EQ(costly.status, 0);
    EXPECT_THAT(costly.out, HasSubstr("Not worth changing: data moves in many small requests, in /o.* (10.0 s)."));
}

TEST(Diagnose, WrongUsageExitsWithTwo) {
    const std::vector<std::vector<std::string>> uses{{},
                                                     {"diagnos", bad()},
                                                     {"diagnose"},
                                                     {"3116902"},
                                                     {bad(), "--colour"},
                                                     {bad(), "--format", "xml"},
                                                     {bad(), "--threshold", "1.5"},
                                                     {bad(), "--fail-on", "slow"},
                                                     {bad(), "--last"},
                                                     {"dump", bad(), good()},
                                                     {"cards", "speed"},
                                                     {"train", "best"}};
    for (const auto& words : uses) {
        const Outcome result = run_iosage(words);
        EXPECT_EQ(result.status, 2) << result.err;
        EXPECT_EQ(result.out, "");
    }
}

TEST(Diagnose, NamesStayTextInEveryFormat) {
    const std::string name = "=/scratch/\x1b[2J\x07<img src=x>|*\xff\n_.{}";
    const std::string log =
        JobBuilder(4, 20, "\x1b]0;owned\x07").on_each_rank({.file = name, .size = 512, .count = 9000}).log().build();
    const std::vector<std::vector<std::string>> uses{
        {"-f", "text"},         {"-f", "json"},         {"-f", "csv"},        {"-f", "markdown"},
        {"dump", "-f", "text"}, {"dump", "-f", "json"}, {"dump", "-f", "csv"}};
    for (auto words : uses) {
        words.emplace_back("-");
        const std::string out = run_iosage(words, {.input = log}).out;
        EXPECT_THAT(out, HasSubstr("img src"));
        const std::string flat = replace_all(replace_all(out, "\n", ""), "\t", "");
        EXPECT_EQ(printable(flat), flat);
    }
    EXPECT_THAT(run_iosage({"-", "-f", "csv"}, {.input = log}).out, HasSubstr(",'=/scratch"));
    EXPECT_THAT(run_iosage({"-", "-f", "markdown"}, {.input = log}).out, HasSubstr("&lt;img src=x&gt;\\|\\*"));
    EXPECT_THAT(run_iosage({"no\x1b[1mfile.darshan"}).err, HasSubstr("no\\x1b[1mfile"));
}

TEST(Diagnose, OutputFilesTakeTheirFormatFromTheirNameAndNeverReplaceALog) {
    TempFolder folder;
    EXPECT_EQ(run_iosage({bad(), "-o", folder / "r.json"}).out, "");
    EXPECT_EQ(run_iosage({"missing.darshan", "-o", folder / "r.json"}).status, 1);
    EXPECT_EQ(parse_json(read_file(folder / "r.json"), "r").at("schema_version").number(), 1);
    const std::string log = folder.write("copy", read_file(bad()));
    EXPECT_EQ(run_iosage({log, "-o", log}).status, 2);
    EXPECT_EQ(read_file(log), read_file(bad()));
    const std::string model = folder.write("m.json", read_file(source_path("knowledge/model.json")));
    EXPECT_EQ(run_iosage({log, "--model", model, "-o", model}).status, 2);
    EXPECT_EQ(run_iosage({"cards", "-o", folder.write("job.darshan", "")}).status, 2);
    EXPECT_EQ(run_iosage({"evaluate", "--data", folder.path(), "-o", folder.write("labels.csv", "")}).status, 2);
}

TEST(Diagnose, SettingsComeFromFlagsThenVariablesThenTheUserThenTheSite) {
    TempFolder folder;
    Invocation call{.environment = {"IOSAGE_SITE=" + folder.write("site.toml", "threshold = 0.1")}};
    const auto threshold = [&](std::vector<std::string> words) {
        words.insert(words.end(), {bad(), "-f", "json"});
        return run_iosage(words, call).json().at("threshold").number();
    };
    EXPECT_EQ(threshold({}), 0.1);
    folder.write("iosage/config.toml", "threshold = 0.2");
    call.environment.push_back("XDG_CONFIG_HOME=" + folder.path());
    EXPECT_EQ(threshold({}), 0.2);
    call.environment.emplace_back("IOSAGE_THRESHOLD=0.4");
    EXPECT_EQ(threshold({}), 0.4);
    EXPECT_EQ(threshold({"--threshold", "0.5"}), 0.5);
    EXPECT_THAT(run_iosage({bad(), "--threshold", "1"}).out, HasSubstr("Change nothing"));
}

TEST(Diagnose, TakesATrainedModelOrTheRules) {
    TempFolder folder;
    ASSERT_EQ(run_iosage({"train", "paper", "--data", source_path("data/training"), "--set", "trees=60", "-o",
                          folder / "m.json"})
                  .status,
              0);
    EXPECT_THAT(run_iosage({bad(), "--model", folder / "m.json"}).out,
                AllOf(HasSubstr("access_granularity"), HasSubstr("ckpt_*.dat")));
    EXPECT_THAT(run_iosage({bad(), "--detector", "rules"}).out, HasSubstr("(rule P06)"));
}

TEST(Cards, GiveMediansAndCanBeReplacedAtRunTime) {
    const Node card = run_iosage({"cards", "access_granularity", "-f", "json"}).json().at("cards").items().at(0);
    EXPECT_EQ(card.at("runs_with").number(), 181);
    EXPECT_GT(card.at("medians").items().at(0).at("with").number(), 0.9);
    EXPECT_LT(card.at("medians").items().at(0).at("without").number(), 0.1);
    TempFolder folder;
    folder.write("patterns/access_granularity.toml", "title = 'Ours'\nmeaning = 'm'\nchange = 'Ask the help desk.'\n");
    EXPECT_THAT(run_iosage({"cards", "--knowledge", folder.path()}).out, HasSubstr("Ask the help desk."));
}

TEST(Dump, GivesTheSameValueInEveryFormat) {
    const Node totals = run_iosage({"dump", bad(), "--total", "-f", "json"}).json();
    EXPECT_EQ(totals.at("modules").at("POSIX").at("totals").at("POSIX_WRITES").number(), 262144);
    EXPECT_THAT(run_iosage({"dump", bad(), "--total", "-f", "csv"}).out, HasSubstr("\nPOSIX,POSIX_WRITES,262144\n"));
    const Node records = run_iosage({"dump", bad(), "--module", "posix", "-f", "json"}).json();
    EXPECT_EQ(records.at("modules").members().size(), 1U);
    EXPECT_EQ(records.at("modules").at("POSIX").at("records").items().at(0).at("counters").at("POSIX_WRITES").number(),
              65536);
    const std::string traced = example("dxt-small-random-writes");
    const Node traces = run_iosage({"dump", traced, "--dxt", "-f", "json"}).json();
    EXPECT_EQ(traces.at("modules").at("DXT_POSIX").at("records").items().at(0).at("segments").items().size(), 1500U);
    EXPECT_EQ(split(run_iosage({"dump", traced, "--dxt", "-f", "csv"}).out, '\n').size(), 3002U);
}

TEST(Dump, HidesTheHostsOfSegmentsWithTheOtherNames) {
    const std::string log = example("dxt-small-random-writes");
    const Node plain = run_iosage({"dump", log, "--dxt", "-f", "json"}).json();
    const std::string host = plain.at("modules").at("DXT_POSIX").at("records").items().at(0).at("host").text();
    for (const std::string format : {"text", "json", "csv"}) {
        const Outcome hidden = run_iosage({"dump", log, "--dxt", "--anonymize", "-f", format});
        EXPECT_EQ(hidden.status, 0);
        EXPECT_FALSE(contains(hidden.out, host)) << format;
    }
}

TEST(Help, EveryCommandHasExamples) {
    EXPECT_THAT(run_iosage({"--version"}).out, StartsWith("iosage 0."));
    for (const std::string command : {"help", "diagnose", "dump", "cards", "train"}) {
        const Outcome result = run_iosage({command, "--help"});
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, HasSubstr("Examples:\n  iosage "));
    }
}

} // namespace
} // namespace iosage::testing::diagnose_test
