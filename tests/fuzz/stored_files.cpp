#include "base/text.h"
#include "forecast/forecasting.h"
#include "forecast/run.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/targets.h"
#include "tune/journal.h"

namespace iosage::fuzz {
namespace {

/// Puts in the checksum that a refusal names, or else no changed value would reach a forecast.
forecast::ForecastModel resealed_model(std::string text) {
    try {
        return forecast::model_from_json(text, "input");
    } catch (const Error& error) {
        if (!contains(error.cause(), "does not match its checksum")) {
            throw;
        }
        const std::string stated = parse_json(text, "input").at("checksum").text();
        text.replace(std::min(text.find(stated), text.size()), stated.size(), split_words(error.cause()).back());
        return forecast::model_from_json(text, "input");
    }
}

} // namespace

void read_detector_model(std::string_view input) {
    detect::DetectorModel model = detect::model_from_json(input, "input");
    const std::string stored = detect::model_to_json(model);
    require(is_accepted([&] { detect::model_from_json(stored, "stored"); }), "a stored model reads again");
    const detect::Diagnosis diagnosis =
        detect::diagnose(sample_job().view, detect::Detector(std::move(model)), shipped().cards, 0);
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        const double probability = pattern.probability.value_or(0);
        require(probability >= 0 && probability <= 1, "a probability lies from 0 to 1");
    }
}

void read_forecast_model(std::string_view input) {
    static const forecast::Run run = forecast::read_run(sample_trace(), 1).run;
    const forecast::ForecastModel model = resealed_model(std::string(input));
    const std::string stored = forecast::model_to_json(model);
    require(is_accepted([&] { forecast::model_from_json(stored, "stored"); }), "a stored model reads again");
    constexpr std::size_t steps = 3;
    require(forecast::predict(model, run, steps, 1).burst.seconds_to_next.value_or(0) >= 0, "a burst lies ahead");
}

void read_journal(std::string_view input) {
    const Unpacked files({{"journal", std::string(input)}});
    const tune::Journal::Start start{.path = files.paths().at(0), .experiment = "sample"};
    const std::vector<tune::Pair> pairs = tune::Journal(start).find("validate").pairs;
    if (!pairs.empty()) {
        constexpr double confidence = 0.95;
        const tune::Speedup speedup = tune::estimate_speedup(pairs, confidence);
        require(speedup.low <= speedup.high, "an interval is in order");
    }
    std::size_t kept = SIZE_MAX;
    is_accepted([&] { kept = tune::Journal(start).find("validate").pairs.size(); });
    require(kept == pairs.size(), "opening a journal loses no measurement");
}

} // namespace iosage::fuzz
