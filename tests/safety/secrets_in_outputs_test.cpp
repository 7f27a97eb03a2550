// A password on a command line, from each source to each output.
#include "base/input_file.h"
#include "common/job_builder.h"
#include "common/program.h"
#include "fleet/job_row.h"
#include "formats/darshan/log_reader.h"
#include "formats/dftracer_reading.h"

namespace iosage::testing::secrets_in_outputs_test {
namespace {

const std::string secret = "madeupword";

class ASecretArgument : public ::testing::Test {
protected:
    /// Returns all that the commands have written.
    std::string outputs_of(const std::string& input, std::initializer_list<std::string> commands) {
        std::string all;
        for (const std::string& command : commands) {
            const std::string line = replace_all(command, "IN", input);
            const std::vector<std::string_view> words = split_words(line);
            const Outcome outcome = run_iosage({words.begin(), words.end()}, {.folder = folder.path()});
            EXPECT_EQ(outcome.status, 0) << command << ": " << outcome.err;
            EXPECT_FALSE(contains(outcome.out + outcome.err, secret)) << command;
            all += outcome.out;
        }
        return all;
    }

    void expect_in_no_output(const std::string& input, const std::string& shown_command) {
        const std::string all = outputs_of(
            input, {"IN", "IN -f json", "IN -f csv", "IN -f markdown", "IN -f html", "IN --anonymize -f json",
                    "IN --show-prompt --llm-force", "dump IN", "dump IN -f json", "explore IN -f json",
                    "explore IN -f html", "explore IN -f sqlite", "compare IN IN -f json", "workflow IN -f json",
                    "workflow IN -f html", "workflow IN -f csv", "workflow IN -f jsonl"});
        EXPECT_TRUE(contains(all, "# exe: " + shown_command)) << shown_command;
    }

    static std::string log() {
        return JobBuilder(4, 100, "./app --password=" + secret + " in.dat")
            .on_each_rank({.file = "/s/{}"})
            .log()
            .build();
    }

    TempFolder folder;
};

TEST_F(ASecretArgument, OfADarshanLogIsInNoOutput) {
    expect_in_no_output(folder.write("job.darshan", log()), "./app --password=<removed> in.dat");
    const std::string text = replace_all(run_iosage({"dump", folder / "job.darshan"}).out, "<removed>", secret);
    expect_in_no_output(folder.write("job.txt", text), "./app --password=<removed> in.dat");
}

TEST_F(ASecretArgument, OfADftracerTraceIsInNoOutput) {
    folder.write("t.pfw", event_line("start", R"("cmd":"./app;--api-key;)" + secret + "\"", "dftracer") +
                              event_line("write", R"("fname":"/s/a","ret":10)", "POSIX", 10));
    expect_in_no_output("t.pfw", "./app --api-key <removed>");
}

TEST_F(ASecretArgument, OfATracedCommandOrItsChildIsInNoOutput) {
    folder.write("job.sh",
                 "sh -c 'echo one > a' --token " + secret + "\nsh put.sh --password " + secret + "\ncat a b > c\n");
    folder.write("put.sh", "echo two > b\n");
    outputs_of("", {"run --trace-dir t -- sh job.sh --password=" + secret});
    expect_in_no_output("t", "sh job.sh --password=<removed>");
    outputs_of("t", {"export IN -f chrome", "export IN -f jsonl", "dump IN --events"});
    const std::vector<ProcessLifetime> lifetimes = formats::Source::open(folder / "t").trace()->processes();
    EXPECT_EQ(std::ranges::count(lifetimes, "sh put.sh --password <removed>", &ProcessLifetime::command), 1);
}

TEST_F(ASecretArgument, IsNotInAStoreAndLeavesTheJobsKeyAsItWas) {
    const std::string path = folder.write("job.darshan", log());
    const std::string table = outputs_of(path, {"fleet scan IN --store fleet.db", "fleet stats fleet.db -f csv"});
    EXPECT_FALSE(contains(read_file(folder / "fleet.db"), secret));
    // Otherwise a merge with a store of release 0.1 would count the job twice.
    EXPECT_THAT(table, HasSubstr(fleet::key_of(darshan::read_log(InputFile::open(path), ModuleSet::all()))));
}

TEST_F(ASecretArgument, IsNotRepeatedByAnError) {
    const std::string flow = folder.write(
        "flow.json", R"({"schemaVersion": "1.5", "workflow": {"tasks": [{"command": {"program": "get --token )" +
                         secret + "\n\"}}]}}");
    EXPECT_THAT(run_iosage({"workflow", flow}).err, AllOf(HasSubstr("not valid JSON"), Not(HasSubstr(secret))));
    outputs_of(folder.write("job.darshan", log()), {"fleet scan IN --store fleet.db"});
    const std::string table = folder.write("sacct.txt", "JobID|NNodes\n7|get --token " + secret + " x\n");
    EXPECT_THAT(run_iosage({"fleet", "stats", folder / "fleet.db", "--sacct", table}).err,
                AllOf(HasSubstr("sacct.txt:2"), Not(HasSubstr(secret))));
    const Outcome outcome = run_iosage({"cards", "--password=" + secret});
    EXPECT_THAT(outcome.err, HasSubstr("not expected: --password=<removed>"));
}

} // namespace
} // namespace iosage::testing::secrets_in_outputs_test
