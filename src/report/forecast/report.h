#pragma once

#include "app/forecast/forecast_evaluation.h"
#include "forecast/prediction.h"
#include "report/render.h"

namespace iosage {

void write_forecast_page(Page& page, const ForecastEvaluation& evaluation);
void write_forecast_json(JsonWriter& json, const ForecastEvaluation& evaluation);

struct PredictionReport {
    std::string path;
    forecast::Prediction prediction;
    std::vector<std::string> warnings;
};

void write_prediction_page(Page& page, const PredictionReport& report);
void write_prediction_json(JsonWriter& json, const PredictionReport& report);

/// One line on what training has found.
std::string describe_forecast_model(const forecast::Model& model);

/// Hands over the tables and plots of APPLICATION/CASE/SITUATION, each with a relative path that is safe to write.
void list_forecast_files(const ForecastEvaluation& evaluation,
                         const std::function<void(const std::string& path, const std::string& content)>& take);

} // namespace iosage
