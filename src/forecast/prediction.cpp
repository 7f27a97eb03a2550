#include "forecast/prediction.h"

#include <algorithm>

#include "forecast/call_forecaster.h"

namespace iosage::forecast {
namespace {

BurstPrediction predict_burst(const BurstModel& model, const Run& run) {
    BurstPrediction prediction{to_seconds(model.window), model.threshold};
    if (!model.threshold) {
        return prediction;
    }
    const Windows windows = count_windows(run, model.window);
    const std::vector<Burst> bursts = find_bursts(windows, *model.threshold);
    const auto period = find_period(intervals_between(bursts), burst_period);
    prediction.bursts_so_far = bursts.size();
    prediction.period_seconds = model.seconds(period ? period : model.period);
    if (const auto wait = predict_wait(model, bursts, windows.count - 1, Learning::online)) {
        prediction.seconds_to_next =
            static_cast<double>(*wait) * to_seconds(model.window) - to_seconds(run.duration() % model.window);
    }
    return prediction;
}

} // namespace

Prediction predict(const ForecastModel& model, const Run& run, std::size_t steps, std::size_t most_processes) {
    std::vector<const CallStream*> busiest(run.streams.size());
    std::transform(run.streams.begin(), run.streams.end(), busiest.begin(), [](const CallStream& own) { return &own; });
    std::stable_sort(busiest.begin(), busiest.end(),
                     [](const CallStream* a, const CallStream* b) { return a->calls.size() > b->calls.size(); });
    busiest.resize(std::min(busiest.size(), most_processes));

    Prediction prediction{run.streams.size(), {}, predict_burst(model.bursts, run)};
    const CallForecaster forecaster(model.calls);
    const Vocabulary vocabulary(model.calls.names, run);
    for (const CallStream* stream : busiest) {
        StreamForecaster follower(forecaster, Learning::online, stream->calls.size());
        follower.catch_up(stream->calls, vocabulary);
        ProcessPrediction own{stream->node, stream->process, stream->calls.size(),
                              run.names[stream->calls.back().name]};
        for (std::size_t step = 1; step <= steps; ++step) {
            const Guess guess = follower.predict(step);
            own.next.push_back({std::string(vocabulary.name(guess.code)), guess.share});
        }
        prediction.processes.push_back(std::move(own));
    }
    return prediction;
}

} // namespace iosage::forecast
