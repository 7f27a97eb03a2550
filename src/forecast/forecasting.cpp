#include "forecast/forecasting.h"

#include <fmt/format.h>

#include "base/input_file.h"
#include "base/numbering.h"
#include "base/text.h"
#include "base/units.h"
#include "forecast/read_run.h"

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

} // namespace iosage::forecast
