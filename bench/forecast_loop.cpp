// Follows the busiest process of a trace call by call, and prints the microseconds that it takes to take in one call
// and predict the next, and the share of right answers.
// Usage: forecast_loop MODEL TRACE

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "forecast/call_forecaster.h"
#include "forecast/forecasting.h"

int main(int argc, char** argv) {
    using namespace iosage;
    using namespace iosage::forecast;
    if (argc != 3) {
        fmt::print(stderr, "usage: forecast_loop MODEL TRACE\n");
        return 2;
    }
    const CallModel model = read_forecast_model(argv[1]).calls;
    const Run run = read_forecast_runs({argv[2]}, 0).runs.at(0).run;
    const auto& calls = std::max_element(run.streams.begin(), run.streams.end(), [](const auto& a, const auto& b) {
                            return a.calls.size() < b.calls.size();
                        })->calls;
    const CallForecaster forecaster(model);
    const Vocabulary vocabulary(model.names, run);
    StreamForecaster stream(forecaster, Learning::online, calls.size());
    double hits = 0;
    const Stopwatch watch;
    for (std::size_t row = 1; row < calls.size(); ++row) {
        stream.observe(vocabulary.token(calls[row - 1]));
        hits += stream.predict(1).code == vocabulary.token(calls[row]).code ? 1 : 0;
    }
    const auto rows = static_cast<double>(calls.size() - 1);
    fmt::print("{} {}\n", watch.seconds() * 1e6 / rows, hits / rows);
}
