#include "cli/forecast_options.h"

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace iosage::cli {
namespace {

/// Windows are often shorter than the units that durations usually have.
std::optional<double> window_seconds(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, double>, 3> small_units{
        {{"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}}};
    for (const auto& [unit, seconds] : small_units) {
        if (text.ends_with(unit)) {
            const auto number = parse_real(text.substr(0, text.size() - unit.size()));
            return number ? std::optional(*number * seconds) : std::nullopt;
        }
    }
    const auto plain = parse_real(text);
    return plain ? plain : parse_duration(text);
}

Nanoseconds window_option(const std::string& text) {
    const double length = std::round(window_seconds(trim(text)).value_or(0) * nanoseconds_per_second);
    if (std::isnan(length) || length < 1 || length > static_cast<double>(limits::longest_time)) {
        throw bad_value("--window", text, "use a time from a nanosecond to a year, such as 30, 0.5s, 20ms or 5min");
    }
    return static_cast<Nanoseconds>(length);
}

} // namespace

forecast::ForecastRuns ForecastInputs::read(const std::string& output) const {
    if (paths.empty()) {
        throw usage_error("no trace was named", "give traces, or a folder such as results/APPLICATION/CASE/RUN");
    }
    protect_inputs(output, paths, settings);
    check_writable(output);
    forecast::ForecastRuns study = forecast::read_forecast_runs(paths, threads());
    protect_inputs(output, study.files, settings);
    std::ranges::for_each(study.errors, print_error);
    return study;
}

void add_forecast_inputs(Command& command, ForecastInputs& inputs, const std::string& name, const std::string& help) {
    command.arguments(name, inputs.paths, help);
    add_threads_option(command, inputs.settings);
}

void add_forecast_settings(Command& command, forecast::ForecastSettings& settings) {
    const auto set_window = [&settings](const std::string& text) {
        settings.bursts.window = text == "auto" ? std::nullopt : std::optional(window_option(text));
    };
    const auto set_threshold = [&settings](const std::string& text) {
        settings.bursts.threshold =
            text == "auto" ? std::nullopt
                           : std::optional(integer_option("--burst-threshold", text, 1, limits::largest_transfer));
    };
    command.integer("--history", settings.history, 1, forecast::longest_history,
                    "Compare the last so many calls (default and most: 256)");
    command.option("--window", "TIME", set_window,
                   "Count calls in windows of this length, such as 30 or 20ms (default: by the runs' length)");
    command.option("--burst-threshold", "CALLS", set_threshold,
                   "A window with so many calls is a burst (default: from the training runs)");
}

} // namespace iosage::cli
