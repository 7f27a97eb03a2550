#include "common/checks.h"

namespace iosage::testing::production_logs_test {
namespace {

using namespace detect;

struct Expectation {
    std::string log;
    Verdict verdict = Verdict::change;
    /// The first of them is the first finding.
    std::vector<std::string> findings{};
    /// What the evidence and the advice must say, and must not.
    std::string says{};
    std::string never_says = "fsync";
};

const std::vector<Expectation> expectations{
    {"hacc-cpu-stressor", Verdict::change, {"stragglers"}},
    {"hacc-memory-stressor", Verdict::change, {"stragglers"}},
    {"hacc-undisturbed", Verdict::healthy},
    {"h5bench-shared-40", Verdict::change, {"shared_file_contention"}, "blocks of 16 MiB"},
    {"h5bench-shared-80", Verdict::change, {"shared_file_contention"}, "blocks of 16 MiB"},
    {"h5bench-open-storm", Verdict::change, {"metadata_intensity"}},
    {"openpmd-small-beside-large", Verdict::change, {"interface_choice", "access_granularity"}},
    {"h5bench-compound-rewrites", Verdict::change, {"read_modify_write"}, "compound type", "ync"},
    {"h5bench-compound-independent", Verdict::change, {"read_modify_write"}, "compound type", "H5FD_MPIO_COLLECTIVE"},
    {"h5bench-chunk-of-one", Verdict::change, {"interface_choice"}, "chunks of 1 element", "H5FD_MPIO_COLLECTIVE"},
    {"stat-all-ranks", Verdict::change, {"metadata_intensity"}},
    {"warpdrive-collective", Verdict::change, {"collective_overhead"}, "independent calls"},
    {"warpdrive-independent", Verdict::healthy},
    {"skew-ior", Verdict::change, {"collective_overhead"}},
    {"skew-app", Verdict::change, {"single_stripe"}, "56 storage targets"},
    {"ior-file-per-process", Verdict::healthy},
    {"ior-eight-stripes", Verdict::healthy},
    {"ior-one-stripe", Verdict::change, {"single_stripe"}},
    {"ior-shared-one-stripe", Verdict::change, {"single_stripe"}},
    {"atlas-python", Verdict::incomplete},
    {"warpx", Verdict::healthy},
    {"specfem", Verdict::change, {"access_granularity"}, "reads of 2 B", "backward"},
    {"wrf", Verdict::change, {"parallelism_efficiency"}},
    {"e2e-fill-and-sync", Verdict::change, {"throughput_utilization"}, "fill", "backward"},
    {"bd-cats", Verdict::healthy},
    {"nwchem", Verdict::healthy},
    {"io500-garbled-records", Verdict::incomplete},
    {"../darshan/e3sm_io_heatmaps_and_dxt/e3sm_io_heatmap_only",
     Verdict::change,
     {"collective_overhead", "read_modify_write"}},
};

TEST(ProductionLogs, GetTheirVerdictTheirCauseAndAdviceThatFits) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    for (const Expectation& expected : expectations) {
        SCOPED_TRACE(expected.log);
        const diagnose::JobReport report = shipped().diagnose(outside_data("production/" + expected.log + ".darshan"));
        EXPECT_EQ(name_of(report.diagnosis.verdict), name_of(expected.verdict));
        const std::vector<std::string> ids = finding_ids(report.diagnosis);
        EXPECT_THAT(ids, ::testing::IsSupersetOf(expected.findings));
        EXPECT_TRUE(expected.findings.empty() || ids.at(0) == expected.findings[0]);
        std::string words;
        for (const Finding& finding : report.diagnosis.findings) {
            words += finding.title + finding.evidence_text();
        }
        for (const advise::Recommendation& change : report.advice.recommendations) {
            words += change.summary;
        }
        EXPECT_THAT(words, AllOf(HasSubstr(expected.says), Not(HasSubstr(expected.never_says))));
    }
}

} // namespace
} // namespace iosage::testing::production_logs_test
