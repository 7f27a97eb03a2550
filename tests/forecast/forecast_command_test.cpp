#include <filesystem>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"
#include "common/whole_table.h"

namespace iosage::testing::forecast_command_test {
namespace {

std::string sample(const std::string& relative) {
    return source_path("examples/study/results/" + relative);
}

std::string stored_model() {
    return source_path("tests/stored/forecast-model-1.json");
}

Node evaluated(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"forecast", "evaluate", "--format", "json"});
    const Outcome outcome = run_iosage(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.json().at("tests").items().at(0);
}

Outcome predict_with(const std::string& model) {
    return run_iosage({"forecast", "predict", sample("fio/bursts/3"), "--model", model, "--format", "json"});
}

struct BaselineRow {
    double rows;
    std::array<double, 3> accuracies;
};

TEST(ForecastCommand, ReproducesTheKnownBaselinesAndBeatsThem) {
    // Worked out independently from the raw logs: most frequent, repeat last and order 1, at steps 1, 10 and 100.
    const std::map<std::string, std::vector<BaselineRow>> known{
        {"gromacs/water", {{536, {0.276, 0.203, 0.752}}, {527, {0.275, 0.292, 0.579}}, {437, {0.261, 0.185, 0.366}}}},
        {"sqlite/inserts", {{849, {0.723, 0.651, 0.839}}, {840, {0.731, 0.679, 0.863}}, {750, {0.747, 0.449, 0.747}}}},
        {"fio/bursts", {{1453, {0.482, 0.810, 0.837}}, {1444, {0.485, 0.729, 0.761}}, {1354, {0.517, 0.273, 0.592}}}}};
    const std::array<std::string, 3> baselines{"most_frequent", "repeat_last", "order_1"};
    std::map<std::string, double> mean_gains;
    for (const auto& [name, rows] : known) {
        const Node steps = evaluated({sample(name)}).at("situations").at("only").at("calls").at("steps");
        for (std::size_t index = 0; index < rows.size(); ++index) {
            SCOPED_TRACE(name + ", row " + std::to_string(index));
            const Node& step = steps.items().at(index);
            const std::array<double, 3>& expected = rows[index].accuracies;
            EXPECT_EQ(step.at("rows").number(), rows[index].rows);
            for (std::size_t baseline = 0; baseline < baselines.size(); ++baseline) {
                EXPECT_NEAR(step.at(baselines[baseline]).at("accuracy").number(), expected[baseline], 0.0005);
            }
            for (const char* method : {"online", "offline"}) {
                const double gain =
                    step.at(method).at("accuracy").number() - *std::max_element(expected.begin(), expected.end());
                EXPECT_GE(gain, -0.01) << method;
                mean_gains[method] += gain / 9;
            }
        }
    }
    EXPECT_GE(mean_gains["online"], 0.05);
    EXPECT_GE(mean_gains["offline"], 0.05);
}

TEST(ForecastCommand, FindsThePeriodOfFio) {
    for (const char* window : {"auto", "1", "500ms", "0.05"}) {
        const Node bursts = evaluated({sample("fio"), "--window", window}).at("situations").at("only").at("bursts");
        EXPECT_NEAR(bursts.at("period_seconds").number(), 3, 0.05) << window;
        EXPECT_LT(bursts.at("online").at("mae_seconds").number(),
                  bursts.at("training_median").at("mae_seconds").number());
    }
}

TEST(ForecastCommand, EachSituationHasItsOwnTrainingRuns) {
    const TempFolder folder;
    for (const char* run : {"a/x/1", "a/x/2", "a/y/1", "b/x/1"}) {
        std::filesystem::create_directories(folder / run);
        std::filesystem::copy(sample("python/edge/2"), folder / run, std::filesystem::copy_options::recursive);
    }
    const Node situations = evaluated({folder.path(), folder / "a/x/../x/2"}).at("situations");
    const auto training = [&](const char* name) { return situations.at(name).at("training_runs").texts(); };
    EXPECT_THAT(training("only"), ElementsAre("a/x/1"));
    EXPECT_THAT(training("app"), ElementsAre("a/x/1", "a/y/1"));
    EXPECT_THAT(training("all"), ElementsAre("a/x/1", "a/y/1", "b/x/1"));
    EXPECT_THAT(training("held-out"), ElementsAre("b/x/1"));
}

TEST(ForecastCommand, SplitsASingleRunAndSaysWhenItIsTooShort) {
    const Node only = evaluated({sample("sqlite/inserts/1"), "--history", "25"}).at("situations").at("only");
    EXPECT_TRUE(only.at("split").flag());
    EXPECT_EQ(only.at("calls").at("available_rows").number(), 850 / 2 - 100 - 25 - 1);
    const Outcome brief = run_iosage({"forecast", "evaluate", sample("python/edge/1")});
    EXPECT_EQ(brief.status, 0);
    EXPECT_THAT(brief.out, HasSubstr("too short"));
}

TEST(ForecastCommand, WritesTablesAndPlotsUnderSafeNames) {
    const TempFolder folder;
    const std::string name = "in/a <b>&/c;d";
    std::filesystem::create_directories(folder / name);
    std::filesystem::copy(sample("sqlite/inserts"), folder / name, std::filesystem::copy_options::recursive);
    const Node test = evaluated({folder / "in", "--results-dir", folder / "out"});
    const std::string only = folder / "out/a__b__/c_d/only";
    for (const std::size_t horizon : {1U, 10U, 100U}) {
        const std::string path = only + "/next" + std::to_string(horizon) + "/metrics_summary.csv";
        const WholeTable table(read_file(path), "step");
        ASSERT_EQ(table.rows().size(), horizon);
        const Node& step = test.at("situations").at("only").at("calls").at("steps").items()[0];
        const auto first = [&](const char* column) {
            return table.number(table.rows()[0], table.column(column).value_or(0)).value_or(-1);
        };
        EXPECT_NEAR(first("accuracy"), step.at("online").at("accuracy").number(), 1e-8);
        EXPECT_NEAR(first("f1_score"), step.at("online").at("macro_f1").number(), 1e-8);
        EXPECT_NEAR(first("order_1_accuracy"), step.at("order_1").at("accuracy").number(), 1e-8);
    }
    for (const char* plot : {"/plot_accuracy.svg", "/plot_f1_score.svg", "/plot_bursts.svg"}) {
        EXPECT_THAT(read_file(only + plot), AllOf(StartsWith("<svg"), HasSubstr("a &lt;b&gt;&amp;")));
    }
    EXPECT_THAT(read_file(only + "/history.csv"), HasSubstr("\n75,10,"));
    EXPECT_THAT(read_file(only + "/burst_metrics.csv"), HasSubstr("\nlast_period,"));
}

TEST(ForecastCommand, ASavedModelIsRepeatableAndScoresLikeAFreshOne) {
    const TempFolder folder;
    for (const char* threads : {"1", "4"}) {
        const Outcome trained = run_iosage({"forecast", "train", sample("fio/bursts/1"), sample("fio/bursts/2"),
                                            "--threads", threads, "-o", folder / threads});
        ASSERT_EQ(trained.status, 0) << trained.err;
    }
    EXPECT_EQ(read_file(folder / "1"), read_file(folder / "4"));
    const auto figures = [](const Node& trial) {
        return std::pair(trial.at("calls").at("steps").items().at(2).at("online").at("macro_f1").number(),
                         trial.at("bursts").at("online").at("rmse_seconds").number());
    };
    EXPECT_EQ(figures(evaluated({sample("fio/bursts/3"), "--model", folder / "1"}).at("situations").at("model")),
              figures(evaluated({sample("fio")}).at("situations").at("only")));
}

TEST(ForecastCommand, AModelOfTheFirstVersionStillPredicts) {
    const Node prediction = predict_with(stored_model()).json();
    // The last burst was at 18 s, and the trace ends at about 21 s, when the next is due.
    EXPECT_LT(prediction.at("burst").at("seconds_to_next").number(), 0.5);
    EXPECT_NEAR(prediction.at("burst").at("period_seconds").number(), 3, 0.05);
    EXPECT_EQ(prediction.at("processes").items().at(0).at("next").items().size(), 10U);
    const Node trial = evaluated({sample("fio/bursts/3"), "--model", stored_model()}).at("situations").at("model");
    EXPECT_GT(trial.at("calls").at("steps").items().at(0).at("offline").at("accuracy").number(), 0.9);
}

TEST(ForecastCommand, RefusesDamagedNewerAndForeignModels) {
    TempFolder folder;
    const std::string text = read_file(stored_model());
    const std::size_t digits = text.find("\"0", text.find("pieces")) + 1;
    const std::vector<std::pair<std::string, std::string>> cases{
        {replace_all(text, "\"format_version\": 1", "\"format_version\": 2"), "format version 2"},
        {replace_all(text, "\"history\": 256", "\"history\": 25"), "checksum"},
        {std::string(text).erase(digits, 4), "checksum"},
        {std::string(text).replace(digits, 2, "7f"), "damaged"},
        {text.substr(0, text.size() / 2), "JSON"},
        {R"({"format": "iosage-model"})", "not a forecast model"}};
    for (const auto& [content, message] : cases) {
        const Outcome outcome = predict_with(folder.write("model.json", content));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("model.json"), HasSubstr(message)));
    }
}

TEST(ForecastCommand, GoesOnAfterABadInputAndSparesItsInputs) {
    const TempFolder folder;
    const Outcome outcome = run_iosage({"forecast", "evaluate", sample("python"), folder / "missing"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("python/edge/2"));
    std::filesystem::copy(sample("python/edge/1"), folder / "run", std::filesystem::copy_options::recursive);
    const std::string part = files_below(folder / "run/tracer", "").at(0);
    EXPECT_EQ(run_iosage({"forecast", "train", folder / "run", "-o", part}).status, 2);
}

TEST(ForecastCommand, NamesTheOptionThatIsWrong) {
    for (const auto& [option, value] : std::map<std::string, std::string>{
             {"--window", "0"}, {"--history", "257"}, {"--burst-threshold", "0"}, {"--situations", "model"}}) {
        const Outcome outcome = run_iosage({"forecast", "evaluate", sample("fio"), option, value});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(option));
    }
}

} // namespace
} // namespace iosage::testing::forecast_command_test
