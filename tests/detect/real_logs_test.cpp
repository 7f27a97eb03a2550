#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing::real_logs_test {
namespace {

using namespace detect;

Diagnosis diagnosis_of(const std::string& log) {
    return shipped().diagnose(outside_data("darshan/" + log + ".darshan")).diagnosis;
}

TEST(RealLogs, TheSlowTargetIsNamedAndNoOther) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Diagnosis bad = diagnosis_of("pydarshan/sample-badost");
    ASSERT_EQ(bad.findings.size(), 1U);
    EXPECT_THAT(bad.findings[0].storage_targets, ElementsAre(14));
    EXPECT_THAT(diagnosis_of("pydarshan/sample-goodost").findings, IsEmpty());
}

TEST(RealLogs, TheSingleStripeFileIsNamedWithItsFunnel) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Diagnosis diagnosis = diagnosis_of("imbalanced_io/imbalanced-io");
    const Finding& first = diagnosis.findings.at(0);
    EXPECT_EQ(first.id, "single_stripe");
    EXPECT_EQ(first.files.at(0).pattern, "/lus/theta-fs0/3981085427");
    EXPECT_THAT(first.behaviour.leading_ranks, ElementsAre(0));
    // Its small writes go to other files.
    EXPECT_THAT(first.related, ElementsAre("parallelism_efficiency"));
}

TEST(RealLogs, BalancedBenchmarksAreLeftAlone) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    std::vector<std::string> logs = files_below(outside_data("darshan/release_logs"), ".darshan");
    ASSERT_EQ(logs.size(), 36U);
    logs.push_back(outside_data("darshan/pydarshan/sample.darshan"));
    for (const std::string& log : logs) {
        EXPECT_THAT(finding_ids(shipped().diagnose(log).diagnosis), IsEmpty()) << log;
    }
}

TEST(RealLogs, PythonImportsAreNoBottleneckOfAShortJob) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    EXPECT_THAT(diagnosis_of("hdf5_diagonal_write_only/hdf5_file_opens_only").findings, IsEmpty());
}

TEST(RealLogs, OneLogPerProcessMergesIntoOneJob) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const std::string folder = outside_data("darshan/dlio_logs");
    double bytes = 0;
    const Node each = run_iosage({folder, "-f", "json"}).json();
    for (const Node& process : each.items()) {
        bytes += process.at("job").at("bytes_read").number();
    }
    const Node merged = run_iosage({folder, "--merge", "-f", "json"}).json();
    EXPECT_EQ(merged.at("job").at("processes").number(), 24);
    EXPECT_EQ(merged.at("job").at("bytes_read").number(), bytes);
}

} // namespace
} // namespace iosage::testing::real_logs_test
