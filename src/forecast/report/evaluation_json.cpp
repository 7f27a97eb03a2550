#include "forecast/report/report.h"

namespace iosage::forecast {
namespace {

constexpr auto one_line = JsonWriter::Layout::one_line;

void write_step(JsonWriter& json, const StepScores& step) {
    json.begin_object().field("step", step.step).field("rows", step.rows).field("changes", step.changes);
    for (std::size_t method = 0; method < step.methods.size(); ++method) {
        const CallScore& score = step.methods[method];
        json.key(call_method_names[method]).begin_object(one_line).field("accuracy", score.accuracy);
        json.field("macro_precision", score.precision).field("macro_recall", score.recall).field("macro_f1", score.f1);
        json.field("accuracy_on_changes", score.accuracy_on_changes).end_object();
    }
    json.end_object();
}

void write_calls(JsonWriter& json, const CallScores& calls) {
    json.begin_object().field("history", calls.history).field("available_rows", calls.available_rows);
    json.field("new_sequence_share", calls.new_sequences).key("steps").begin_array();
    for (const std::size_t horizon : horizons) {
        write_step(json, calls.steps[horizon - 1]);
    }
    json.end_array().key("classes").begin_array();
    for (const ClassCount& own : calls.classes) {
        json.begin_object(one_line).field("call", own.name).field("rows", own.rows);
        json.field("in_training", own.is_in_training).end_object();
    }
    json.end_array().end_object();
}

void write_bursts(JsonWriter& json, const BurstScores& bursts) {
    const BurstModel& model = bursts.model;
    json.begin_object().field("window_seconds", to_seconds(model.window)).field("threshold", model.threshold);
    json.field("threshold_is_automatic", model.is_threshold_automatic).field("within_windows", bursts.within_windows);
    json.field("windows", bursts.windows).field("burst_windows", bursts.burst_windows).field("bursts", bursts.bursts);
    json.field("period_seconds", bursts.period_seconds).field("training_period_seconds", model.seconds(model.period));
    json.field("rows", bursts.rows.size()).field("censored_rows", bursts.censored_rows);
    for (std::size_t method = 0; method < bursts.methods.size(); ++method) {
        const BurstScore& score = bursts.methods[method];
        json.key(burst_method_names[method]).begin_object(one_line).field("mae_seconds", score.mae_seconds);
        json.field("rmse_seconds", score.rmse_seconds).field("r_squared", score.r_squared);
        json.field("precision", score.precision).field("recall", score.recall);
        json.field("censored_accuracy", score.censored_accuracy).end_object();
    }
    json.end_object();
}

void write_histories(JsonWriter& json, const ForecastTest& test) {
    json.begin_object().field("situation", name_of(test.trials[0].situations[0])).key("enough").begin_array();
    for (std::size_t index = 0; index < horizons.size(); ++index) {
        json.begin_object(one_line).field("step", horizons[index]);
        json.field("history", test.histories.enough[index]).end_object();
    }
    json.end_array().key("tried").begin_array();
    for (const HistoryScores& scores : test.histories.tried) {
        json.begin_object().field("history", scores.history).key("steps").begin_array();
        for (const StepScores& step : scores.steps) {
            write_step(json, step);
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
}

void write_test(JsonWriter& json, const ForecastTest& test) {
    json.begin_object().field("source", test.path).field("application", test.label.application);
    json.field("case", render::or_null(test.label.case_name))
        .field("run", test.label.number)
        .field("calls", test.calls);
    json.field("processes", test.processes).field("span_seconds", test.seconds).key("situations").begin_object();
    for (const ForecastTrial& trial : test.trials) {
        for (const Situation situation : trial.situations) {
            json.key(name_of(situation)).begin_object().field("training_runs", trial.training_runs);
            write_calls(json.field("split", trial.is_split).key("calls"), trial.calls);
            write_bursts(json.key("bursts"), trial.bursts);
            json.end_object();
        }
    }
    write_histories(json.end_object().key("history_sweep"), test);
    json.end_object();
}

} // namespace

void write_forecast_json(JsonWriter& json, const ForecastEvaluation& evaluation) {
    json.begin_object().field("schema_version", render::schema_version).key("tests").begin_array();
    for (const ForecastTest& test : evaluation.tests) {
        write_test(json, test);
    }
    json.end_array().field("warnings", evaluation.warnings).end_object();
}

} // namespace iosage::forecast
