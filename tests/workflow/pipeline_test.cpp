#include <map>

#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::pipeline_test {
namespace {

using Words = std::vector<std::string>;

/// Real programs under the tracer, each pipeline with one planted bottleneck.
class Pipeline : public Tracing {
protected:
    Node diagnose(const std::string& script) {
        work.write("steps.py", read_file(source_path("tests/workflow/steps.py")));
        work.write("pipeline.sh", "set -e\n" + script);
        EXPECT_EQ(
            run_iosage({"run", "--trace-dir", traces(), "--", "sh", "pipeline.sh"}, {"", mpi_environment, work.path()})
                .status,
            0);
        const Outcome outcome = run_iosage({"workflow", traces(), "-f", "json"});
        EXPECT_EQ(outcome.err, "");
        Node report = outcome.json();
        for (const Node& stage : report.at("stages").items()) {
            verdicts[stage.at("name").text()] = stage.at("bottleneck").text();
        }
        for (const Node& link : report.at("links").items()) {
            links.push_back(link.at("from").text() + " > " + link.at("to").text());
        }
        return report;
    }

    std::map<std::string, std::string> verdicts;
    Words links;
};

TEST_F(Pipeline, ASerialStage) {
    // A stage that is brief beside the others is not judged, so cat moves far more than dd.
    diagnose("for n in 1 2 3 4; do dd if=/dev/zero of=part$n bs=1M count=12 2>/dev/null & done; wait\n"
             "cat part? part? part? part? part? part? part? part? > all");
    EXPECT_EQ(verdicts["cat"], "serialized_io");
    EXPECT_THAT(links, ElementsAre("dd > cat"));
}

TEST_F(Pipeline, Skew) {
    const Node report = diagnose("for n in 1 2 3 4; do python3 steps.py produce in$n $((n == 2 ? 60 : 2)); done\n"
                                 "for n in 1 2 3 4; do python3 steps.py digest in$n out$n 20 & done; wait");
    EXPECT_EQ(verdicts["steps.py digest"], "data_skew");
    EXPECT_EQ(report.at("stages").items().at(1).at("figures").at("io_imbalance_ratio").at("status").text(), "measured");
}

TEST_F(Pipeline, TinyFiles) {
    const Node report =
        diagnose("for n in 1 2; do python3 steps.py scatter out$n & done; wait\ntar -cf all.tar out1 out2");
    EXPECT_EQ(verdicts["steps.py scatter"], "metadata_contention");
    EXPECT_EQ(verdicts["tar"], "metadata_contention");
    EXPECT_EQ(report.at("findings").items().back().at("kind").text(), "small_intermediates");
}

TEST_F(Pipeline, TinyFilesFromTheShellItself) {
    diagnose("for n in $(seq 1000); do echo $n > piece$n; done\ncat piece* > all");
    EXPECT_EQ(verdicts["pipeline.sh"], "metadata_contention");
    EXPECT_THAT(links, ElementsAre("pipeline.sh > cat"));
}

TEST_F(Pipeline, Checkpointing) {
    diagnose("python3 steps.py simulate state\npython3 steps.py digest state sum 1");
    EXPECT_EQ(verdicts["steps.py simulate"], "checkpointing_overhead");
    EXPECT_THAT(links, ElementsAre("steps.py simulate > steps.py digest"));
}

TEST_F(Pipeline, ComputationOnMoreTasksThanCores) {
    const Node report = diagnose(
        "python3 steps.py produce in 1\nfor n in 1 2 3 4 5 6; do python3 steps.py digest in out$n 300 & done; wait");
    EXPECT_EQ(verdicts["steps.py digest"], "compute_bound");
    EXPECT_EQ(report.at("costliest_stage").text(), "steps.py digest");
}

TEST_F(Pipeline, ASleepIsNoComputationAndAMovedFileKeepsItsWriter) {
    diagnose("seq 1000 > draft\nmv draft list\nsleep 0.5\nsort list > sorted");
    EXPECT_EQ(verdicts["sleep"], "undetermined");
    EXPECT_THAT(links, ElementsAre("seq > sort"));
}

TEST_F(Pipeline, WritersOfOneFileCompeteAndReadersOfItsPartsRepeatNothing) {
    const Node report = diagnose(
        "for n in 0 1 2 3; do dd if=/dev/zero of=all bs=16k count=6000 seek=$((n * 6000)) conv=notrunc 2>/dev/null & "
        "done; wait\n"
        "for n in 0 1 2 3; do dd if=all of=/dev/null bs=16k count=6000 skip=$((n * 6000)) 2>/dev/null & done; wait");
    EXPECT_EQ(report.at("stages").items().at(0).at("figures").at("num_shared_files").at("value").number(), 1);
    EXPECT_THAT(links, ElementsAre("dd > dd (2)"));
    EXPECT_THAT(report.at("findings").items(), IsEmpty());
}

TEST_F(Pipeline, APipeIsOneTaskAndAShellsLastCommandItsOwn) {
    diagnose("seq 1500000 > a\ncat a | gzip -9 > a.gz\nbash -c 'python3 steps.py digest a.gz sum 200; cp sum copy'");
    EXPECT_THAT(links, ElementsAre("seq > gzip", "gzip > steps.py digest", "steps.py digest > cp"));
    EXPECT_EQ(verdicts["gzip"], "compute_bound");
}

TEST_F(Pipeline, ARetriedCommandCountsOnce) {
    work.write("flaky.sh", "read tries < count; echo $((tries + 1)) > count; [ $tries = 1 ]");
    const Node report = diagnose("echo 0 > count\nsh flaky.sh || sh flaky.sh");
    EXPECT_EQ(report.at("workflow").at("failed_attempts").number(), 1);
    EXPECT_EQ(report.at("workflow").at("tasks").number(), 1);
}

TEST_F(Pipeline, EachRunInAFolderIsATask) {
    for (const char* line : {"seq 1000 > list", "sort list > sorted"}) {
        run_iosage({"run", "--trace-dir", traces(), "--", "sh", "-c", line}, {"", {}, work.path()});
    }
    const Node report = run_iosage({"workflow", traces(), "-f", "json"}).json();
    ASSERT_EQ(report.at("links").items().size(), 1U);
    EXPECT_EQ(report.at("links").items()[0].at("bytes").number(), 3893);
}

} // namespace
} // namespace iosage::testing::pipeline_test
