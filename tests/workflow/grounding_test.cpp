#include "workflow/grounding.h"

#include "common/checks.h"
#include "workflow/snapshot_file.h"

namespace iosage::testing::grounding_test {
namespace {

using Verdict = workflow::CheckedSignal::Verdict;

workflow::Snapshot cited_stage() {
    workflow::Snapshot snapshot = workflow::read_snapshots(R"({"workflow": "1000 genomes", "stage": "sift",
        "io_time_ratio": 0.874, "cpu_util_pct": 14, "total_time_s": 370, "aggregate_size_mb": 51200, "iops": 42487,
        "write_bw_mb_s": 600, "read_bw_mb_s": 0, "peak_storage_bw_mb_s": 2000, "sequential_ratio": 0.6,
        "network_util_ratio": 0.00002, "remote_access_latency_ms": 250, "data_staged": false, "type": "s3"})",
                                                           "test")[0]
                                      .snapshot;
    snapshot.complete();
    return snapshot;
}

TEST(Grounding, ASignalHoldsWhenRoundedOrSpelledAnotherWay) {
    for (const char* signal :
         {"io_time_ratio: 0.874", "io_time_ratio: 0.87", "io_time_ratio=87%", "execution.io_time_ratio: 0.9 (high)",
          "`cpu_util_pct`: 14%", "iops 42,487", "aggregate_size_mb: 50 GiB", "aggregate_size_mb: 51.2 GB",
          "write_bw_mb_s: 0.6 GB/s", "remote_access_latency_ms: 0.25 s", "data_staged: False", "storage.type: S3",
          "storage type: s3 (remote)", "network_util_ratio: 2e-05", "bw_utilization_ratio: 0.3", "stage.name: sift",
          "competing_jobs: (not present)"}) {
        EXPECT_EQ(check_signal(signal, cited_stage()).verdict, Verdict::holds) << signal;
    }
    EXPECT_EQ(check_signal("execution.io_time_ratio = 87% (very high)", cited_stage()).words, "io_time_ratio: 0.874");
}

TEST(Grounding, AWrongValueAndAMissingFieldAreToldApart) {
    for (const char* signal : {"io_time_ratio: 0.88", "io_time_ratio: 87", "sequential_ratio: 1", "cpu_util_pct: -14",
                               "cpu_util_pct: low", "cpu_util_pct: not present", "write_bw_mb_s: 1 GB/s", "iops",
                               "total_time_s: 370 ms", "data_staged: true", "type: s3fs", "stage: other"}) {
        EXPECT_EQ(check_signal(signal, cited_stage()).verdict, Verdict::wrong_value) << signal;
    }
    for (const char* signal : {"competing_jobs: 0", "lock_waits: 12", "", ":"}) {
        EXPECT_EQ(check_signal(signal, cited_stage()).verdict, Verdict::unknown_field) << signal;
    }
    EXPECT_EQ(check_signal("iops: 7", cited_stage()).words, "it cites \"iops: 7\", but iops is 42487");
}

TEST(Grounding, NumbersInProseMayBeRoundedOrInOtherUnits) {
    const auto checked =
        check_numbers("In 1000 Genomes on S3, I/O takes 87% of 6 min 10 s. It writes over 48 GB at 30% "
                      "of the 2 GB/s peak, in 42,000 (42k) calls a second. No ratio is near 1.",
                      cited_stage());
    EXPECT_EQ(checked.quoted, 7U);
    EXPECT_THAT(checked.unfounded, IsEmpty());
}

TEST(Grounding, ANumberOfTheWrongKindOrSizeIsUnfounded) {
    EXPECT_THAT(check_numbers("85% of 600 s, 48 GB, 14 MB/s, about 70 GB and 3x faster", cited_stage()).unfounded,
                ElementsAre("85%", "600 s", "48 GB", "14 MB/s", "70 GB", "3x"));
}

} // namespace
} // namespace iosage::testing::grounding_test
