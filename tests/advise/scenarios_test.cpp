// The logs of ior-small-transfers and ior-fsync are recorded. Those of all other scenarios are constructed.
#include <filesystem>

#include "advise/advice_fixture.h"
#include "base/input_file.h"
#include "common/program.h"
#include "train/advice_evaluation.h"
#include "train/scenario.h"

namespace iosage::testing::scenarios_test {
namespace {

using namespace advise;

diagnose::JobReport report_of(const std::string& name) {
    const train::Scenario scenario = train::load_scenarios(source_path("examples/scenarios/" + name)).at(0);
    return shipped().diagnose(scenario.log, {.folder = &scenario.folder});
}

TEST(Scenarios, EachGetsItsHelpfulChangeFirstOrNone) {
    std::size_t with_change = 0;
    for (const train::Scenario& scenario : train::load_scenarios(source_path("examples/scenarios"))) {
        SCOPED_TRACE(scenario.name);
        const auto changes = shipped().diagnose(scenario.log, {.folder = &scenario.folder}).advice.recommendations;
        if (scenario.helpful_words.empty()) {
            EXPECT_THAT(changes, IsEmpty());
        } else {
            ++with_change;
            EXPECT_TRUE(!changes.empty() && scenario.is_helpful(changes[0]));
        }
    }
    EXPECT_EQ(with_change, 21U);
}

TEST(Scenarios, AnotherJobsChangeDoesNotCountAsHelpful) {
    const train::Scenario restart = train::load_scenarios(source_path("examples/scenarios/wrf-restart")).at(0);
    EXPECT_FALSE(restart.is_helpful(report_of("fio").advice.recommendations.at(0)));
    EXPECT_FALSE(restart.is_helpful(report_of("wrf-history").advice.recommendations.at(1)));
}

TEST(Scenarios, WrfRestartsGoToPnetcdf) {
    const Recommendation first = report_of("wrf-restart").advice.recommendations.at(0);
    const Edit& edit = first.edits.at(0);
    EXPECT_EQ(std::tie(edit.file, edit.key, edit.old_value, edit.new_value),
              std::tuple("namelist.input", "io_form_restart", "2", "11"));
    EXPECT_EQ(edit.lines.at(0).line, 19U);
    EXPECT_EQ(first.edits.at(1).key, "nocolons");
    EXPECT_EQ(first.change_class, ChangeClass::other_layout);
}

TEST(Scenarios, OpenPmdBecomesCollectiveWithItsHangWarning) {
    const Recommendation first = report_of("openpmd-independent").advice.recommendations.at(0);
    EXPECT_THAT(first.edits.at(0).lines.at(0).new_lines, ElementsAre("export OPENPMD_HDF5_INDEPENDENT=OFF"));
    EXPECT_THAT(first.hazard, HasSubstr("hangs"));
}

TEST(Scenarios, ASingleStripeGetsOnePerNodeInTheScriptsOwnWords) {
    EXPECT_THAT(report_of("single-stripe").advice.recommendations.at(0).edits.at(0).lines.at(0).new_lines,
                ElementsAre("lfs setstripe -c 8 \"$OUT\""));
}

TEST(Scenarios, OnlyTheAdiosGroupThatHasTheKeyIsChanged) {
    EXPECT_EQ(report_of("adios2-aggregators").advice.recommendations.at(0).edits.at(0).lines.size(), 1U);
}

TEST(Scenarios, AFixedFileIsNamedAndHealthyDesignIsExplained) {
    const AlreadySet fixed = report_of("wrf-already-fixed").advice.already_set.at(0);
    EXPECT_EQ(std::tie(fixed.file, fixed.line, fixed.setting),
              std::tuple("namelist.input", 20U, "io_form_restart = 11"));
    Profile short_run = scenario_profile("lammps-healthy");
    short_run.job.runtime_seconds = 100;
    EXPECT_THAT(advise(short_run).diagnosis.findings.back().by_design, HasSubstr("rank 0"));
}

TEST(Scenarios, EachPatchAppliesAndLeavesNothingToPatch) {
    for (const train::Scenario& scenario : train::load_scenarios(source_path("examples/scenarios"))) {
        SCOPED_TRACE(scenario.name);
        const TempFolder folder;
        const std::vector<std::string> words{
            copy_scenario(scenario.name, folder), "--job-files", ".", "--patch", "-", "--allow", "all"};
        const Outcome first = run_iosage(words, {.folder = folder.path()});
        ASSERT_EQ(first.status, 0) << first.err;
        EXPECT_EQ(first.out.empty(), scenario.helpful_words.empty() || scenario.name == "python-imports");
        const Outcome patched = run_command({"patch", "-p1"}, {.input = first.out, .folder = folder.path()});
        EXPECT_EQ(patched.status, 0) << patched.out << patched.err;
        for (const jobfiles::JobFile& file : scenario.folder.files) {
            if (file.syntax == jobfiles::Syntax::shell) {
                EXPECT_EQ(run_command({"bash", "-n", folder / file.path}).status, 0);
            }
        }
        // With the first change made, only what was its alternative may be left.
        const Outcome second = run_iosage({words[0], "--job-files", ".", "-f", "json"}, {.folder = folder.path()});
        const Node result = second.json();
        for (const Node& entry : result.at("recommendations").items()) {
            EXPECT_THAT(entry.at("edits").items(), IsEmpty()) << entry.at("summary").text();
        }
    }
}

TEST(Scenarios, OutOfFoldAtMostTwoHealthyRunsGetAChange) {
    train::EvaluationRequest request;
    request.training = {.recipe = "default", .data = {.labelled = {source_path("data/training")}}};
    const train::AdviceScores scores = train::evaluate_advice(request, {}, {}, [](std::size_t, std::size_t) {});
    const train::ConditionScore& offline = scores.conditions.at(0);
    EXPECT_TRUE(scores.is_out_of_fold);
    EXPECT_EQ(offline.healthy_runs, 41U);
    EXPECT_LE(offline.healthy_changed, 2U);
    EXPECT_GT(offline.advised_runs, 60U);
    EXPECT_GT(offline.precision, 0.95);
}

} // namespace
} // namespace iosage::testing::scenarios_test
