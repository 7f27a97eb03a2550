#include <fmt/format.h>

#include "base/units.h"
#include "forecast/report/report.h"

namespace iosage::forecast {
namespace {

/// A row for each stretch of one call, with its lowest confidence.
render::Table next_calls(const std::vector<PredictedCall>& next) {
    render::Table table{{"step", "call", "confidence"}, {}, 2};
    for (std::size_t first = 0, end = 0; first < next.size(); first = end) {
        double confidence = 1;
        for (; end < next.size() && next[end].name == next[first].name; ++end) {
            confidence = std::min(confidence, next[end].confidence);
        }
        table.rows.push_back({end - first > 1 ? fmt::format("{}-{}", first + 1, end) : std::to_string(end),
                              next[first].name, fmt::format("{:.2f}", confidence)});
    }
    return table;
}

std::string describe_burst(const BurstPrediction& burst) {
    if (!burst.threshold) {
        return fmt::format("Next burst: unknown, as {}.", nothing_stands_out(burst.window_seconds));
    }
    return fmt::format(
        "Next burst ({}): {}. The trace has had {}{}.", burst_rule(*burst.threshold, burst.window_seconds),
        burst.seconds_to_next ? time_text(burst.seconds_to_next) + " after the last call" : "unknown",
        format_count(burst.bursts_so_far.value_or(0), "burst"),
        burst.period_seconds ? "; the forecast assumes a period of " + time_text(burst.period_seconds) : "");
}

} // namespace

void write_prediction_page(render::Document& page, const PredictionReport& report) {
    const Prediction& prediction = report.prediction;
    page.title(fmt::format("After the end of {}, if it goes on", report.path));
    page.paragraph(describe_burst(prediction.burst));
    for (const ProcessPrediction& own : prediction.processes) {
        page.gap();
        page.heading(fmt::format("Process {}{}{} · {} · the last was {}", own.process, own.node.empty() ? "" : " on ",
                                 own.node, format_count(own.calls, "call"), own.last_call));
        page.table(next_calls(own.next));
    }
    if (const std::size_t others = prediction.process_count - prediction.processes.size(); others > 0) {
        page.paragraph(fmt::format("Not shown: {} with no more calls than these; --processes shows more.",
                                   format_count(others, "process")));
    }
    page.notes(report.warnings);
}

void write_prediction_json(JsonWriter& json, const PredictionReport& report) {
    const auto& [process_count, processes, burst] = report.prediction;
    json.begin_object().field("schema_version", render::schema_version).field("source", report.path);
    json.key("burst").begin_object().field("window_seconds", burst.window_seconds).field("threshold", burst.threshold);
    json.field("bursts_so_far", burst.bursts_so_far).field("period_seconds", burst.period_seconds);
    json.field("seconds_to_next", burst.seconds_to_next).end_object();
    json.field("process_count", process_count).key("processes").begin_array();
    for (const ProcessPrediction& own : processes) {
        json.begin_object()
            .field("node", render::or_null(own.node))
            .field("process", own.process)
            .field("calls", own.calls);
        json.field("last_call", own.last_call).key("next").begin_array();
        for (const auto& [name, confidence] : own.next) {
            json.begin_object(JsonWriter::Layout::one_line).field("call", name);
            json.field("confidence", static_cast<float>(confidence)).end_object();
        }
        json.end_array().end_object();
    }
    json.end_array().field("warnings", report.warnings).end_object();
}

std::string describe_forecast_model(const ForecastModel& model) {
    const auto& [calls, bursts] = model;
    const std::string kept =
        fmt::format("{} of {}", format_count(calls.size(), "call"), format_count(calls.names.size(), "kind"));
    const double window = to_seconds(bursts.window);
    if (!bursts.threshold) {
        return fmt::format("{}; no bursts, as {}", kept, nothing_stands_out(window));
    }
    return fmt::format("{}; {} of {}{}", kept, format_count(bursts.training_bursts, "burst"),
                       burst_rule(*bursts.threshold, window),
                       bursts.period ? ", with a period of " + time_text(bursts.seconds(bursts.period)) : "");
}

} // namespace iosage::forecast
