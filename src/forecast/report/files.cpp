#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "forecast/report/report.h"

namespace iosage::forecast {
namespace {

using Cells = std::vector<std::string>;
using FileSink = std::function<void(const std::string&, const std::string&)>;

constexpr std::size_t longest_folder_name = 100;
/// By CallMethod. The online scores have the plain names, which other tools look for.
constexpr std::array<std::string_view, 5> column_prefixes{"", "Offline ", "Most Frequent ", "Repeat Last ", "Order 1 "};

std::string safe_name(std::string_view name) {
    std::string safe(name.empty() ? "default" : name.substr(0, longest_folder_name));
    for (char& c : safe) {
        const bool is_plain = is_letter(c) || is_digit(c) || (&c != safe.data() && (c == '.' || c == '-'));
        c = is_plain ? c : '_';
    }
    return safe;
}

std::string cell(std::optional<double> value) {
    return value ? fmt::format("{:.9g}", *value) : "";
}

/// These append to the cells that come before theirs.
Cells step_header(Cells header) {
    header.insert(header.end(), {"Step", "Rows", "Changes"});
    for (const std::string_view prefix : column_prefixes) {
        for (const std::string_view measure : {"Accuracy", "Precision", "Recall", "F1-Score", "Accuracy On Changes"}) {
            header.push_back(fmt::format("{}{}", prefix, measure));
        }
    }
    return header;
}

Cells step_cells(Cells cells, const StepScores& step) {
    cells.insert(cells.end(), {std::to_string(step.step), std::to_string(step.rows), std::to_string(step.changes)});
    for (const CallScore& score : step.methods) {
        for (const auto value : {score.accuracy, score.precision, score.recall, score.f1, score.accuracy_on_changes}) {
            cells.push_back(cell(value));
        }
    }
    return cells;
}

std::string step_table(std::span<const StepScores> steps) {
    render::Table table{step_header({})};
    for (const StepScores& step : steps) {
        table.rows.push_back(step_cells({}, step));
    }
    return render::as_csv(table);
}

std::string history_table(const HistorySweep& sweep) {
    render::Table table{step_header({"History"})};
    for (const HistoryScores& scores : sweep.tried) {
        for (const StepScores& step : scores.steps) {
            table.rows.push_back(step_cells({std::to_string(scores.history)}, step));
        }
    }
    return render::as_csv(table);
}

std::string burst_table(const BurstScores& bursts) {
    render::Table table{{"Method", "MAE", "RMSE", "R2", "Precision", "Recall", "Censored Accuracy", "Rows",
                         "Censored Rows", "Bursts", "Period", "Window", "Threshold", "Within Windows"}};
    const auto whole = [](const auto& number) { return number ? std::to_string(*number) : ""; };
    for (std::size_t method = 0; method < bursts.methods.size(); ++method) {
        const BurstScore& score = bursts.methods[method];
        table.rows.push_back({std::string(burst_method_names[method]), cell(score.mae_seconds),
                              cell(score.rmse_seconds), cell(score.r_squared), cell(score.precision),
                              cell(score.recall), cell(score.censored_accuracy), std::to_string(bursts.rows.size()),
                              std::to_string(bursts.censored_rows), whole(bursts.bursts), cell(bursts.period_seconds),
                              cell(to_seconds(bursts.model.window)), whole(bursts.model.threshold),
                              std::to_string(bursts.within_windows)});
    }
    return render::as_csv(table);
}

void list_trial(const std::string& folder, const std::string& subject, const ForecastTrial& trial,
                const FileSink& take) {
    for (const std::size_t horizon : horizons) {
        take(fmt::format("{}/next{}/metrics_summary.csv", folder, horizon),
             step_table(std::span(trial.calls.steps).first(horizon)));
    }
    take(folder + "/plot_accuracy.svg", step_plot(subject, "Accuracy", trial.calls, &CallScore::accuracy));
    take(folder + "/plot_f1_score.svg", step_plot(subject, "Macro F1", trial.calls, &CallScore::f1));
    take(folder + "/burst_metrics.csv", burst_table(trial.bursts));
    // Even an empty plot is written, so that none from an earlier evaluation stays.
    take(folder + "/plot_bursts.svg", burst_plot(subject, trial.bursts));
}

} // namespace

void list_forecast_files(const ForecastEvaluation& evaluation, const FileSink& take) {
    std::set<std::string> used;
    for (const ForecastTest& test : evaluation.tests) {
        const std::string plain = safe_name(test.label.application) + '/' + safe_name(test.label.case_name);
        const bool tests_every_run = test.trials[0].situations[0] == Situation::model;
        const std::string run = tests_every_run && test.label.number ? fmt::format("-run{}", *test.label.number) : "";
        std::string place = plain;
        for (int copy = 2; !used.insert(lower_case(fmt::format("{}/{}", place, run))).second; ++copy) {
            place = fmt::format("{}-{}", plain, copy);
        }
        const auto folder_of = [&](Situation own) { return fmt::format("{}/{}{}", place, name_of(own), run); };
        for (const ForecastTrial& trial : test.trials) {
            for (const Situation situation : trial.situations) {
                list_trial(folder_of(situation), fmt::format("{} · {}", test.label.text(), name_of(situation)), trial,
                           take);
            }
        }
        take(folder_of(test.trials[0].situations[0]) + "/history.csv", history_table(test.histories));
    }
}

} // namespace iosage::forecast
