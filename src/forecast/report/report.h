#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "forecast/forecast_evaluation.h"
#include "forecast/forecasting.h"
#include "render/render.h"

namespace iosage::forecast {

void write_forecast_page(render::Document& page, const ForecastEvaluation& evaluation);
void write_forecast_json(JsonWriter& json, const ForecastEvaluation& evaluation);

struct PredictionReport {
    std::string path;
    Prediction prediction;
    std::vector<std::string> warnings;
};

void write_prediction_page(render::Document& page, const PredictionReport& report);
void write_prediction_json(JsonWriter& json, const PredictionReport& report);

/// One line on what training has found.
std::string describe_forecast_model(const ForecastModel& model);

/// These are SVG files.
std::string step_plot(const std::string& subject, const std::string& measure, const CallScores& calls,
                      std::optional<double> CallScore::* field);
std::string burst_plot(const std::string& subject, const BurstScores& bursts);

/// Hands over the tables and plots of APPLICATION/CASE/SITUATION, each with a relative path that is safe to write.
void list_forecast_files(const ForecastEvaluation& evaluation,
                         const std::function<void(const std::string& path, const std::string& content)>& take);

/// "repeat last" for "repeat_last".
std::string spaced(std::string_view name);
/// Three digits in a fitting unit, down to nanoseconds; "-" if unknown.
std::string time_text(std::optional<double> seconds);
/// "72 calls or more in 1 s".
std::string burst_rule(std::int64_t threshold, double window_seconds);
/// Why a model has no threshold.
std::string nothing_stands_out(double window_seconds);

} // namespace iosage::forecast
