#include <set>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/job_builder.h"
#include "train/training.h"

namespace iosage::testing::training_test {
namespace {

using namespace train;

EvaluationRequest request_for(const std::string& recipe, const std::string& data) {
    EvaluationRequest request;
    request.training.recipe = recipe;
    request.training.data.labelled = {data};
    return request;
}

std::vector<Evaluation> results_of(const EvaluationRequest& request) {
    return evaluate(request, {}, [](std::size_t, std::size_t) {}).results;
}

TrainingData load(const DataRequest& request, double weak_share = 1) {
    return load_training_data(request, detect::pattern_names(shipped().cards()), detect::FeatureSet::behaviour,
                              weak_share, {}, 1);
}

TEST(DefaultRecipe, MeetsItsTargetsOutOfFold) {
    const Evaluation result = results_of(request_for("default", source_path("data/training"))).at(0);
    EXPECT_EQ(result.runs, 144U);
    EXPECT_GE(result.micro_f1, 0.90);
    EXPECT_EQ(result.healthy_runs, 41U);
    EXPECT_LE(result.healthy_flagged, 2);
}

TEST(DefaultRecipe, TransfersFromTheSweepToOtherProgramsUnderDarshan) {
    TempFolder folder;
    const detect::DetectorModel model =
        train::train(request_for("default", source_path("data/training/sweep.csv")).training, {}).model;
    const Settings settings{.model = folder.write("model.json", detect::model_to_json(model))};
    const Evaluation result =
        evaluate(request_for("", source_path("data/training")), settings, [](std::size_t, std::size_t) {
        }).results.at(0);
    EXPECT_GE(result.micro_f1, 0.93);
    EXPECT_LE(result.healthy_flagged, 2);
    ASSERT_EQ(result.by_pattern.size(), 7U);
    for (const PatternScore& pattern : result.by_pattern) {
        EXPECT_GE(pattern.confusion.f1(), 0.85) << pattern.name;
    }
}

TEST(DefaultRecipe, ReproducesTheShippedModelWhateverTheThreads) {
    TrainingRequest request = request_for("default", source_path("data/training")).training;
    request.data.labelled.push_back(source_path("data/training/sweep.csv"));
    request.data.labelled.push_back(source_path("data/training/sweep-cluster.csv"));
    const detect::DetectorModel model = train::train(request, {.threads = 1}).model;
    EXPECT_EQ(detect::model_to_json(model), detect::model_to_json(train::train(request, {.threads = 2}).model));
    // Versions of XGBoost differ in the last digits, so the answers are compared instead of the bytes.
    const detect::Detector fresh(model);
    for (const LabelledRun& run : load({.labelled = {source_path("data/training"), source_path("examples")}}).runs) {
        for (const detect::PatternClassifier& pattern : model.patterns) {
            ASSERT_NEAR(fresh.probability(pattern.name, run.observation).value_or(-1),
                        shipped().detector().probability(pattern.name, run.observation).value_or(-1), 0.02)
                << run.name << ": run make model";
        }
    }
}

TEST(PaperRecipe, ReachesThePublishedScoreOnDioBench) {
    SKIP_WITHOUT_OUTSIDE_DATA();
    const Evaluation result = results_of(request_for("paper", outside_data("diobench/runs.csv"))).at(0);
    EXPECT_EQ(result.runs, 488U);
    EXPECT_EQ(result.label_count, 8U);
    EXPECT_EQ(result.seeds, 5U);
    EXPECT_GE(result.micro_f1, 0.909);
}

TEST(Splits, NoGroupStandsOnBothSidesAndEveryRunIsScoredOnce) {
    const TrainingData data = load({.labelled = {source_path("data/training")}, .weak = {example_folder()}});
    for (const auto& [kind, key] :
         {std::pair(SplitKind::group, &LabelledRun::group), std::pair(SplitKind::family, &LabelledRun::family)}) {
        std::multiset<std::string> scored;
        for (const Fold& fold : make_folds(data.all(), kind, 5, 1)) {
            for (const LabelledRun* tested : fold.test) {
                scored.insert(tested->name);
                ASSERT_TRUE(std::none_of(fold.train.begin(), fold.train.end(),
                                         [&](const LabelledRun* run) { return run->*key == tested->*key; }));
            }
        }
        EXPECT_EQ(scored.size(), 144U);
        EXPECT_EQ(std::set(scored.begin(), scored.end()).size(), 144U);
    }
}

TEST(Splits, UnseenLeavesOutTestRunsThatShareAGroupOrAJobWithTraining) {
    const std::vector<LabelledRun> runs{{.name = "trained", .group = "a", .job = "1", .part = Part::train},
                                        {.name = "same group", .group = "a", .job = "2", .part = Part::test},
                                        {.name = "same job", .group = "b", .job = "1", .part = Part::test},
                                        {.name = "new", .group = "c", .job = "3", .part = Part::test}};
    const RunList tested = make_folds({runs.data(), &runs[1], &runs[2], &runs[3]}, SplitKind::unseen, 0, 0).at(0).test;
    EXPECT_THAT(tested, ElementsAre(&runs[3]));
}

TEST(Scores, CanBeWorkedOutByHandAndSkipAmbiguousLabels) {
    const LabelledRun both{.labels = {{"a", true}, {"b", true}, {"healthy", false}}};
    const LabelledRun healthy{.labels = {{"a", false}, {"b", false}, {"healthy", true}}};
    const LabelledRun unsure{.labels = {{"a", false}}};
    const Scores scores =
        score({{&both, {{"a", 0.9}, {"b", 0.3}}}, {&healthy, {{"a", 0.4}}}, {&unsure, {{"a", 0.1}, {"b", 1}}}},
              {"a", "b"}, 0.3);
    EXPECT_EQ(scores.by_pattern[0].precision(), 0.5);
    EXPECT_EQ(scores.by_pattern[1].recall(), 0);
    EXPECT_EQ(scores.by_pattern[1].precision(), std::nullopt);
    EXPECT_EQ(scores.patterns.f1(), 0.5);
    EXPECT_EQ(scores.as_gate.f1(), 0.4);
    EXPECT_EQ(scores.healthy_flagged, 1U);
}

TEST(WeakLabels, AreCleanedCutByStartTimeAndWeighted) {
    TempFolder folder;
    for (int number = 0; number < 40; ++number) {
        // The rules call requests of exactly 1 MiB small.
        LogBuilder log =
            JobBuilder(2, number == 0 ? 0 : 100).on_each_rank({.file = "/f.{}", .size = MiB, .count = 600}).log();
        log.start_time -= number;
        log.end_time -= number;
        folder.write(std::to_string(number) + ".darshan", log.build());
    }
    folder.write("broken.darshan", "");
    const TrainingData data = load({.weak = {folder.path()}}, 0.1);
    ASSERT_EQ(data.runs.size(), 4U);
    EXPECT_EQ(data.runs[0].name, folder / "39.darshan");
    EXPECT_EQ(data.runs[0].label("access_granularity"), true);
    EXPECT_THAT(data.notes, Contains(HasSubstr("41 found, 1 unreadable, 1 too small")));

    EvaluationRequest request = request_for("default", source_path("data/training"));
    request.training.data.weak = {folder.path()};
    request.training.seeds = {1};
    request.sweeps = {"weak_weight=0,1000", "threshold=0.3,0.5"};
    const std::vector<Evaluation> results = results_of(request);
    ASSERT_EQ(results.size(), 4U);
    EXPECT_EQ(results[2].runs, 144U);
    EXPECT_GT(results[2].healthy_flagged, results[0].healthy_flagged + 10);
}

TEST(LabelFiles, OutsideLabelsGoThroughAMap) {
    TempFolder folder;
    folder.write("logs/small_run_1.darshan", read_file(example("checkpoint-small-writes")));
    const std::string object = folder.write("trace_labels.json", R"({"small run": ["SML-W", "NOL"]})");
    const std::string list = folder.write("list.csv", "file,labels\nlogs/small_run_1.darshan,SML-W;NOL\n");
    for (const std::string& path : {object, list}) {
        const LabelledRun run = load({.labelled = {path}, .label_map = "tracebench"}).runs.at(0);
        EXPECT_EQ(run.label("access_granularity"), true);
        EXPECT_EQ(run.label("file_strategy"), false);
        EXPECT_EQ(run.label("throughput_utilization"), std::nullopt);
        EXPECT_THAT(error_of([&] { load({.labelled = {path}}); }).cause(), HasSubstr("unknown label \"SML-W\""));
    }
}

TEST(LabelFiles, FaultsAreNamed) {
    TempFolder folder;
    const auto cause = [&](const std::string& table) {
        return std::string(error_of([&] { load({.labelled = {folder.write("l.csv", table)}}); }).what());
    };
    EXPECT_THAT(cause("file,access_pattern\na.darshan,2\n"), HasSubstr("l.csv:2: \"2\" in column access_pattern"));
    EXPECT_THAT(cause("file,access_pattern\nmissing.darshan,1\n"), HasSubstr("l.csv:2: the log"));
    EXPECT_THAT(cause("file,file_strategy,acess_pattern\na,1,0\n"), HasSubstr("\"acess_pattern\" is no pattern"));
    EXPECT_THAT(cause("nprocs,access_pattern\n4,1\n"), HasSubstr("small_byte_share has no column"));
    EXPECT_THAT(cause("file,other\na,1\n"), HasSubstr("no header names a pattern"));
}

TEST(ModelFiles, ComeBackAsWrittenAndRefuseWhatTheyCannotHonour) {
    const std::string text = read_file(source_path("knowledge/model.json"));
    EXPECT_EQ(detect::model_to_json(detect::model_from_json(text, "m")), text);
    const auto cause = [&](const std::string& from, const std::string& to) {
        return error_of([&] { detect::model_from_json(replace_all(text, from, to), "m"); }).cause();
    };
    EXPECT_THAT(cause("\"format_version\": 1", "\"format_version\": 2"), HasSubstr("format version 2"));
    EXPECT_THAT(cause("definition_version\": 1", "definition_version\": 9"), HasSubstr("definition version 9"));
    EXPECT_THAT(cause("+jumps", "+leaps"), HasSubstr("no behaviour feature \"leaps\""));
    EXPECT_THAT(cause("iosage-model", "other"), HasSubstr("not an IOSage model"));
}

} // namespace
} // namespace iosage::testing::training_test
