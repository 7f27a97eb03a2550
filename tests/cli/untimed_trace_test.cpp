#include <fmt/format.h>

#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::untimed_trace_test {
namespace {

using ::testing::ContainsRegex;

/// A tracer's log of 20,000 writes of 100 bytes to one file and one large read from another, in 20 s.
std::string tracer_log() {
    std::int64_t time = 1'700'000'000'000'000'000;
    const auto line = [&](std::string_view call, std::string_view rest) {
        return fmt::format("{},{},7,7,node1,{}\n", call, time += 1'000'000, rest);
    };
    std::string text = line("open64", " ,/data/a.in, , , ,3");
    text += line("read", "3, , , ,1000000,1000000");
    text += line("open64_variadic", " ,/data/b.out, , , ,4");
    for (int call = 0; call < 20'000; ++call) {
        text += line("write", "4, , , ,100,100");
    }
    return text;
}

class UntimedTrace : public ::testing::Test {
protected:
    void SetUp() override { folder.write("run/tracer/7_7", tracer_log()); }
    Outcome run(const std::vector<std::string>& words) {
        return run_iosage(words, {.environment = {"XDG_CACHE_HOME=" + cache.path()}, .folder = folder.path()});
    }

    TempFolder folder;
    TempFolder cache;
};

TEST_F(UntimedTrace, WritesThatItDoesNotShowAreNotSaidToBeNone) {
    const std::string log = tracer_log();
    folder.write("run/tracer/7_7", log.substr(0, log.find("\nwrite,") + 1));
    EXPECT_THAT(run({"diagnose", "run"}).out, HasSubstr("read 977 KiB, no writes seen"));
}

TEST_F(UntimedTrace, APatternIsFoundAndItsCostIsUnknown) {
    const Node result = run({"diagnose", "run", "-fjson"}).json();
    EXPECT_EQ(result.at("job").at("io_seconds").type(), Node::Type::null);
    const Node& finding = result.at("findings").items().at(0);
    EXPECT_EQ(finding.at("id").text(), "access_granularity");
    EXPECT_TRUE(finding.at("worth_changing").flag());
    EXPECT_EQ(finding.at("seconds").type(), Node::Type::null);
    EXPECT_EQ(finding.at("max_speedup").type(), Node::Type::null);
    EXPECT_EQ(result.at("recommendations").items().at(0).at("seconds").type(), Node::Type::null);
    EXPECT_THAT(run({"diagnose", "run"}).out,
                AllOf(HasSubstr("I/O time unknown"), HasSubstr("Cost: unknown"), Not(HasSubstr("negative"))));
    EXPECT_THAT(run({"diagnose", "run", "-fcsv"}).out, HasSubstr(",access_granularity,/data/b.out,,,"));
}

TEST_F(UntimedTrace, PatternsThatItCannotShowHaveNoProbability) {
    for (const char* detector : {"model", "rules"}) {
        const Node result = run({"diagnose", "run", "--detector", detector, "-fjson"}).json();
        const Node& patterns = result.at("patterns");
        EXPECT_TRUE(patterns.at("access_granularity").at("detected").flag()) << detector;
        EXPECT_EQ(patterns.at("access_pattern").at("probability").type(), Node::Type::null) << detector;
        EXPECT_EQ(patterns.at("throughput_utilization").at("probability").type(), Node::Type::null) << detector;
    }
}

TEST_F(UntimedTrace, ExploreRanksByCallsAlsoFromItsCache) {
    for (int pass = 0; pass < 2; ++pass) {
        const Node result = run({"explore", "run", "-fjson"}).json();
        EXPECT_EQ(result.at("workload").at("seconds").type(), Node::Type::null);
        EXPECT_THAT(result.at("findings").items(), IsEmpty());
        const Node& busiest = result.at("views").at("file").at("subjects").items().at(0);
        EXPECT_EQ(busiest.at("name").text(), "/data/b.out");
        EXPECT_EQ(busiest.at("lost_seconds").type(), Node::Type::null);
    }
}

TEST_F(UntimedTrace, NoPagePrintsAZeroForATime) {
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"diagnose", "run"},
                                               {"diagnose", "run", "-fmarkdown"},
                                               {"explore", "run", "--view", "file,call"},
                                               {"compare", "run", "run"}}) {
        EXPECT_THAT(run(words).out, AllOf(HasSubstr("b.out"), Not(ContainsRegex("[ (]0 s[^h]")))) << words[0];
    }
}

TEST_F(UntimedTrace, CompareAndDumpGiveNull) {
    const Node compared = run({"compare", "run", "run", "-fjson"}).json();
    EXPECT_EQ(compared.at("patterns").at("remaining").items().at(0).at("seconds_before").type(), Node::Type::null);
    EXPECT_EQ(compared.at("families").items().at(0).at("after").at("seconds").type(), Node::Type::null);
    EXPECT_EQ(run({"dump", "run", "-fjson"}).json().at("summary").at("write_seconds").type(), Node::Type::null);
    EXPECT_EQ(run({"dump", "run", "--events", "-fjson"}).json().at("events").items().at(0).at("seconds").type(),
              Node::Type::null);
    EXPECT_THAT(run({"dump", "run"}).out, HasSubstr("POSIX_F_WRITE_TIME\t-1.000000"));
    EXPECT_THAT(run({"dump", "run", "--total"}).out, HasSubstr("total_POSIX_F_WRITE_TIME: -1.000000"));
}

TEST_F(UntimedTrace, AFleetKeepsItOutOfItsTimes) {
    ASSERT_EQ(run({"fleet", "scan", "run/tracer/7_7", "--store", "fleet.db"}).status, 0);
    EXPECT_THAT(run({"fleet", "stats", "fleet.db", "--clean"}).out, ContainsRegex("whose calls were timed +0 +1"));
    EXPECT_THAT(run({"fleet", "stats", "fleet.db"}).out,
                AllOf(HasSubstr("not timed in 1 job"), Not(HasSubstr("in I/O")), Not(HasSubstr("No job has"))));
}

} // namespace
} // namespace iosage::testing::untimed_trace_test
