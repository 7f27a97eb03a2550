#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "forecast/report/report.h"

namespace iosage::forecast {
namespace {

constexpr std::size_t most_listed_classes = 8;

std::string situations_of(const ForecastTrial& trial) {
    std::vector<std::string> names(trial.situations.size());
    std::ranges::transform(trial.situations, names.begin(), [](Situation situation) { return name_of(situation); });
    return join(names, ", ");
}

std::string both_scores(const CallScore& score) {
    return score.accuracy ? render::decimals(score.accuracy, 3) + '/' + render::decimals(score.f1, 2) : "-";
}

render::Table call_table(const ForecastTest& test) {
    render::Table table{{"trained on", "step", "rows"}, {}};
    for (const std::string_view method : call_method_names) {
        table.header.push_back(spaced(method));
    }
    table.header.emplace_back("on changes");
    for (const ForecastTrial& trial : test.trials) {
        for (const std::size_t horizon : horizons) {
            const StepScores& step = trial.calls.steps[horizon - 1];
            std::vector<std::string> row{horizon == 1 ? situations_of(trial) : "", std::to_string(horizon),
                                         format_count(step.rows)};
            for (const CallScore& score : step.methods) {
                row.push_back(both_scores(score));
            }
            row.push_back(fmt::format("{} ({})", render::decimals(step.of(CallMethod::online).accuracy_on_changes, 2),
                                      render::decimals(step.of(CallMethod::order_one).accuracy_on_changes, 2)));
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

void write_classes(render::Document& page, const ForecastTrial& trial) {
    const CallScores& calls = trial.calls;
    std::vector<std::string> parts;
    for (const ClassCount& own : std::views::take(calls.classes, most_listed_classes)) {
        parts.push_back(
            fmt::format("{} {}{}", own.name, format_count(own.rows), own.is_in_training ? "" : " (not in training)"));
    }
    if (calls.classes.size() > parts.size()) {
        parts.push_back(fmt::format("and {} more", calls.classes.size() - parts.size()));
    }
    page.paragraph(fmt::format("Rows by call: {}.", join(parts, ", ")));
    if (calls.steps[0].rows < calls.available_rows) {
        page.paragraph(
            fmt::format("They are stretches from all over the run's {}.", format_count(calls.available_rows, "row")));
    }
    if (calls.new_sequences) {
        page.paragraph(fmt::format("Sequences of 100 calls that are new to \"{}\": {}.{}", situations_of(trial),
                                   format_share(*calls.new_sequences),
                                   *calls.new_sequences < 0.05 ? " So its score shows repetition, and no more." : ""));
    }
}

render::Table history_table(const ForecastTest& test) {
    render::Table table{{fmt::format("history ({})", situations_of(test.trials[0]))}, {}};
    const auto add_row = [&](std::string name, const HistoryScores& scores, CallMethod method) {
        table.rows.push_back({std::move(name)});
        for (const StepScores& step : scores.steps) {
            table.rows.back().push_back(both_scores(step.of(method)));
        }
    };
    for (const HistoryScores& scores : test.histories.tried) {
        add_row(format_count(scores.history, "call"), scores, CallMethod::online);
    }
    for (const CallMethod method : {CallMethod::most_frequent, CallMethod::repeat_last, CallMethod::order_one}) {
        add_row(spaced(call_method_names[static_cast<std::size_t>(method)]), test.histories.tried.back(), method);
    }
    table.rows.push_back({fmt::format("least within {}", history_tolerance)});
    for (std::size_t index = 0; index < horizons.size(); ++index) {
        const auto enough = test.histories.enough[index];
        table.header.push_back(fmt::format("step {}", horizons[index]));
        table.rows.back().push_back(enough ? format_count(*enough, "call") : "-");
    }
    return table;
}

std::string describe_bursts(const BurstScores& scores) {
    const BurstModel& model = scores.model;
    if (!model.threshold) {
        return nothing_stands_out(to_seconds(model.window)) + "; try another --window, or a --burst-threshold.";
    }
    std::string text = fmt::format("{} ({}). ", burst_rule(*model.threshold, to_seconds(model.window)),
                                   model.is_threshold_automatic ? "automatic" : "fixed");
    if (scores.burst_windows == scores.windows) {
        return text + "Every test window reaches that, so none stands out.";
    }
    text += fmt::format("{} in {}", format_count(scores.bursts.value_or(0), "burst"),
                        format_count(scores.windows, "window"));
    if (scores.period_seconds) {
        text += ", with a period of " + time_text(scores.period_seconds);
    } else if (scores.bursts > 1U) {
        text += scores.bursts > burst_period.fewest ? ", with no period" : ", too few to show a period";
    }
    if (scores.rows.empty()) {
        return text + ". Training had no wait for a burst to learn from.";
    }
    return text + fmt::format(". Censored: {} of {}.", format_count(scores.censored_rows),
                              format_count(scores.rows.size(), "row"));
}

void write_bursts(render::Document& page, const ForecastTest& test) {
    render::Table table{
        {"trained on", "next burst by", "MAE", "RMSE", "R²", "precision", "recall", "censored right"}, {}, 2};
    for (const ForecastTrial& trial : test.trials) {
        const BurstScores& bursts = trial.bursts;
        page.paragraph(fmt::format("Bursts, {}: {}", situations_of(trial), describe_bursts(bursts)));
        if (bursts.rows.size() == bursts.censored_rows || bursts.burst_windows == bursts.windows) {
            continue;
        }
        for (std::size_t method = 0; method < bursts.methods.size(); ++method) {
            const BurstScore& score = bursts.methods[method];
            table.rows.push_back({method == 0 ? situations_of(trial) : "", spaced(burst_method_names[method]),
                                  time_text(score.mae_seconds), time_text(score.rmse_seconds),
                                  render::decimals(score.r_squared, 2), render::decimals(score.precision, 2),
                                  render::decimals(score.recall, 2), render::decimals(score.censored_accuracy, 2)});
        }
    }
    if (!table.rows.empty()) {
        page.table(table);
    }
}

void write_test(render::Document& page, const ForecastTest& test) {
    page.gap();
    page.heading(fmt::format("{} · {} · {} · {}", test.label.text(), format_count(test.calls, "call"),
                             format_count(test.processes, "process"), time_text(test.seconds)));
    const ForecastTrial& first = test.trials[0];
    const bool has_rows = first.calls.steps[0].rows > 0;
    if (first.is_split) {
        page.paragraph(fmt::format("Its case has no other run, so \"only\" trains on the first half, skips {} and "
                                   "tests on the rest.",
                                   format_count(first.calls.history + longest_horizon, "call")));
    }
    if (!has_rows) {
        page.paragraph(fmt::format("It is too short to score any call under \"{}\".", situations_of(first)));
    }
    if (has_rows || test.trials.size() > 1) {
        page.table(call_table(test));
    }
    if (has_rows) {
        write_classes(page, first);
        page.table(history_table(test));
    }
    write_bursts(page, test);
}

} // namespace

void write_forecast_page(render::Document& page, const ForecastEvaluation& evaluation) {
    page.title(fmt::format("Forecasts of {}", format_count(evaluation.tests.size(), "test run")));
    page.paragraph(
        "Calls are predicted for each process, in time order. Cells are accuracy/macro F1 at exactly that step.");
    page.paragraph(
        "\"online\" also learns from the test run so far, and \"offline\" does not; the others are baselines.");
    page.paragraph(
        "\"on changes\" is the accuracy of online (and of order 1) where the answer is not the current call.");
    page.paragraph(fmt::format("Precision and recall are of \"a burst within {}\". No burst follows a censored row.",
                               format_count(evaluation.tests.at(0).trials.at(0).bursts.within_windows, "window")));
    for (const ForecastTest& test : evaluation.tests) {
        write_test(page, test);
    }
    page.gap();
    page.notes(evaluation.warnings);
}

} // namespace iosage::forecast
