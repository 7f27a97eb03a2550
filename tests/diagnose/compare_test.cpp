#include "common/checks.h"
#include "common/job_builder.h"
#include "common/program.h"

namespace iosage::testing::compare_test {
namespace {

using namespace diagnose;

std::vector<std::string> ids(const Node& json, const std::string& kind) {
    std::vector<std::string> found;
    for (const Node& pattern : json.at("patterns").at(kind).items()) {
        found.push_back(pattern.at("id").text());
    }
    return found;
}

Node compare(const std::string& before, const std::string& after) {
    return run_iosage({"compare", before, after, "--format", "json"}).json();
}

TEST(Compare, NamesWhatIsGoneAndNew) {
    const std::string small = example("checkpoint-small-writes");
    const std::string buffered = example("checkpoint-buffered");
    const Node json = compare(small, buffered);
    EXPECT_THAT(ids(json, "gone"), ElementsAre("access_granularity"));
    EXPECT_THAT(ids(json, "new"), IsEmpty());
    EXPECT_THAT(ids(compare(buffered, small), "new"), ElementsAre("access_granularity"));
    EXPECT_THAT(ids(compare(small, small), "remaining"), ElementsAre("access_granularity"));
    const Node& checkpoints = json.at("families").items().at(0);
    EXPECT_EQ(checkpoints.at("before").at("request_bytes").number(), 512);
    EXPECT_EQ(checkpoints.at("after").at("bytes_written").number(), 128 * MiB);
    EXPECT_THAT(run_iosage({"compare", small, buffered}).out, AllOf(HasSubstr("Gone:"), HasSubstr("proves little")));
}

TEST(Compare, MatchesFamiliesAcrossFoldersAndDoubtsUnequalWork) {
    TempFolder folder;
    JobBuilder before(4, 100);
    before.on_each_rank({"/old/ckpt_{}.dat"}).on_rank(0, {"/old/\x1b[2Jmesh", MiB, 1, true});
    JobBuilder after(8, 50);
    after.on_each_rank({"/new/ckpt_{}.dat"});
    const std::string first = folder.write("a.darshan", before.log().build());
    const std::string second = folder.write("b/b.darshan", after.log().build());
    const Node json = compare(first, folder / "b");
    EXPECT_EQ(json.at("speedup").number(), 2);
    ASSERT_EQ(json.at("families").items().size(), 2);
    EXPECT_EQ(json.at("families").items()[0].at("after").at("files").number(), 8);
    EXPECT_EQ(json.at("families").items()[1].at("after").type(), Node::Type::null);
    EXPECT_THAT(json.at("warnings").texts(),
                AllOf(Contains(HasSubstr("4 processes")), Contains(HasSubstr("equal work"))));
    EXPECT_THAT(run_iosage({"compare", first, second}).out, AllOf(HasSubstr("only before"), Not(HasSubstr("\x1b"))));

    EXPECT_EQ(run_iosage({"compare", first}).status, 2);
    EXPECT_THAT(run_iosage({"compare", first, folder.path()}).err, HasSubstr("it holds 2 runs"));
    EXPECT_EQ(run_iosage({"compare", first, folder / "missing"}).status, 1);
}

TEST(Compare, WhatAnInputCannotShowIsNotGone) {
    const Node json = compare(example("rank0-funnel"), source_path("examples/checkpoint-small-writes.txt"));
    const Node later = run_iosage({source_path("examples/checkpoint-small-writes.txt"), "--format", "json"}).json();
    ASSERT_EQ(later.at("patterns").at("parallelism_efficiency").at("probability").type(), Node::Type::null);
    EXPECT_THAT(ids(json, "unknown"), Contains("parallelism_efficiency"));
    EXPECT_THAT(ids(json, "gone"), Not(Contains("parallelism_efficiency")));
}

} // namespace
} // namespace iosage::testing::compare_test
