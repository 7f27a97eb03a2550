#include "forecast/forecasting.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/input_file.h"
#include "base/numbering.h"
#include "base/text.h"
#include "base/units.h"
#include "forecast/call_forecaster.h"
#include "forecast/run.h"

namespace iosage::forecast {
namespace {

/// Says once what many runs have in common, apart from the numbers.
class Warnings {
public:
    void add(const std::string& path, const std::string& warning) {
        std::string kind = warning;
        std::erase_if(kind, is_digit);
        if (const std::uint32_t number = kinds_.number_of(kind); number < groups_.size()) {
            ++groups_[number].repeats;
        } else {
            groups_.push_back({fmt::format("{}: {}", path, warning)});
        }
    }

    [[nodiscard]] std::vector<std::string> texts() const {
        std::vector<std::string> texts;
        texts.reserve(groups_.size());
        for (const auto& [first, repeats] : groups_) {
            texts.push_back(repeats > 0 ? fmt::format("{} (and {} like it)", first, format_count(repeats, "more note"))
                                        : first);
        }
        return texts;
    }

private:
    struct Group {
        std::string first;
        double repeats = 0;
    };

    Numbering kinds_;
    std::vector<Group> groups_;
};

void add_run(ForecastRuns& result, Warnings& warnings, const formats::StudyRun& found, unsigned threads) {
    const std::shared_ptr<const Trace> trace = found.open();
    const std::vector<std::string> files = trace->files();
    result.files.insert(result.files.end(), files.begin(), files.end());
    ReadRun read = read_run(*trace, threads);
    if (read.run.streams.empty()) {
        throw Error(ErrorKind::invalid, found.path, "the trace has no calls", "leave it out, or record it again");
    }
    for (const std::string& warning : read.warnings) {
        warnings.add(found.path, warning);
    }
    result.runs.push_back({found.path, found.label, std::move(read.run)});
}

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

ForecastRuns read_forecast_runs(const std::vector<std::string>& arguments, unsigned threads) {
    formats::StudyRuns found = formats::find_runs(arguments);
    ForecastRuns result{{}, std::move(found.errors)};
    Warnings warnings;
    for (const formats::StudyRun& run : found.runs) {
        try {
            add_run(result, warnings, run, threads);
        } catch (const Error& error) {
            result.errors.push_back(error);
        }
    }
    result.warnings = warnings.texts();
    if (result.runs.empty() && result.errors.empty()) {
        throw Error(ErrorKind::not_found, "", "no trace was found",
                    "name traces, or a folder such as results/APPLICATION/CASE/RUN");
    }
    return result;
}

ForecastModel train_forecast(const std::vector<ForecastRun>& runs, const ForecastSettings& settings) {
    Runs training;
    for (const ForecastRun& run : runs) {
        training.push_back(&run.run);
    }
    return {fit_calls(training, settings.history.value_or(longest_history)), fit_bursts(training, settings.bursts)};
}

ForecastModel read_forecast_model(const std::string& path) {
    return model_from_json(read_file(path), path);
}

Prediction predict(const ForecastModel& model, const Run& run, std::size_t steps, std::size_t most_processes) {
    std::vector<const CallStream*> busiest(run.streams.size());
    std::ranges::transform(run.streams, busiest.begin(), [](const CallStream& own) { return &own; });
    std::ranges::stable_sort(busiest, std::greater(), [](const CallStream* own) { return own->calls.size(); });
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
