#include <fmt/format.h>

#include <algorithm>

#include "forecast/report/report.h"
#include "render/html/encoding.h"

namespace iosage::forecast {
namespace {

using render::Legend;

constexpr render::Range plot_across{72, 732};
constexpr render::Range plot_upward{368, 72};
constexpr int plot_steps = 8;

/// The two ways of the forecaster come first, and then the baselines.
Legend method_legend(std::span<const std::string_view> names) {
    constexpr std::array<std::string_view, 5> colours{"#1d6fd1", "#d97706", "#6b7280", "#9333ea", "#059669"};
    Legend legend;
    for (const std::string_view name : names) {
        const bool is_baseline = legend.size() >= 2;
        legend.emplace_back(spaced(name), render::Style{.stroke = colours.at(legend.size()),
                                                        .width = is_baseline ? 1.25 : 2,
                                                        .is_dashed = is_baseline});
    }
    return legend;
}

/// A line through the rows for each entry of the legend, the first on top. `point_of(row, entry)` may be empty.
render::Chart line_chart(const std::string& title, const Legend& legend, const auto& rows, const auto& point_of) {
    constexpr std::size_t longest_title = 85;
    render::Chart chart(html::shortened(title, longest_title), {760, 420});
    chart.legend({plot_across.from, 50}, legend);
    for (std::size_t entry = legend.size(); entry-- > 0;) {
        std::vector<std::optional<render::Point>> points(rows.size());
        std::ranges::transform(rows, points.begin(), [&](const auto& row) { return point_of(row, entry); });
        chart.line(points, legend[entry].second);
    }
    return chart;
}

} // namespace

std::string step_plot(const std::string& subject, const std::string& measure, const CallScores& calls,
                      std::optional<double> CallScore::* field) {
    const render::Scale x =
        render::logarithmic_scale(calls.steps.empty() ? 1 : static_cast<double>(calls.steps.back().step), plot_across);
    const render::Scale y = render::linear_scale({0, 1}, plot_upward, plot_steps);
    const auto point_of = [&](const StepScores& step, std::size_t method) {
        const std::optional<double> score = step.methods[method].*field;
        return score ? std::optional(render::Point{x(static_cast<double>(step.step)), y(*score)}) : std::nullopt;
    };
    render::Chart chart = line_chart(fmt::format("{} against horizon · {}", measure, subject),
                                     method_legend(call_method_names), calls.steps, point_of);
    chart.x_axis(x, plot_upward, "Calls ahead");
    chart.y_axis(y, plot_across, measure);
    return chart.svg_file();
}

std::string burst_plot(const std::string& subject, const BurstScores& bursts) {
    double longest = 0;
    for (const BurstRow& row : bursts.rows) {
        longest = std::max({longest, row.wait.value_or(0), row.predicted[0], row.predicted[1]});
    }
    const render::Scale x =
        render::linear_scale({0, bursts.rows.empty() ? 1 : bursts.rows.back().start}, plot_across, plot_steps);
    const render::Scale y = render::linear_scale({0, longest}, plot_upward, plot_steps);
    const auto point_of = [&](const BurstRow& row, std::size_t method) {
        const std::optional<double> wait = method < row.predicted.size() ? row.predicted[method] : row.wait;
        return wait ? std::optional(render::Point{x(row.start), y(*wait)}) : std::nullopt;
    };
    Legend legend = method_legend(burst_method_names);
    legend.emplace_back("true", render::Style{.stroke = "#cbd5e1", .width = 7});
    render::Chart chart = line_chart("True and predicted wait · " + subject, legend, bursts.rows, point_of);
    chart.x_axis(x, plot_upward, "Seconds into the test");
    chart.y_axis(y, plot_across, "Seconds to the next burst");
    return chart.svg_file();
}

} // namespace iosage::forecast
