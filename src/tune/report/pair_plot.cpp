#include <fmt/format.h>

#include <algorithm>

#include "render/html/encoding.h"
#include "tune/report/report.h"

namespace iosage::tune {
namespace {

constexpr render::Range plot_across{64, 696};
constexpr std::string_view baseline_colour = "#6b7280";
constexpr std::string_view candidate_colour = "#1d6fd1";
constexpr std::string_view ink = "#111827";

render::Style dot_style(std::string_view colour, bool is_filled = true) {
    return {.stroke = colour, .fill = is_filled ? colour : "#fff", .width = 1.5};
}

void plot_pairs(render::Chart& chart, const std::vector<Pair>& pairs, const Speedup& speedup) {
    double longest = 0;
    render::Range spread{0.98, 1.02};
    for (const Pair& pair : pairs) {
        longest = std::max({longest, pair.baseline_seconds, pair.candidate_seconds});
        spread = {std::min(spread.from, pair.ratio()), std::max(spread.to, pair.ratio())};
    }
    const auto [left, right] = plot_across;
    const render::Scale time = render::linear_scale({0, longest}, {220, 70}, 4, " s");
    const render::Scale ratio = render::linear_scale(spread, {420, 270}, 4, "×");
    render::Scale place{{0.5, static_cast<double>(pairs.size()) + 0.5}, plot_across};
    for (const auto& [scale, name] :
         {std::pair(&time, "Wall time"), {&ratio, "Speed-up, with its median and interval"}}) {
        chart.y_axis(*scale, plot_across);
        chart.text({left, scale->pixels.to - 12}, name, {}, {.is_bold = true});
    }
    chart.legend({right - 300, 54}, {{"baseline", dot_style(baseline_colour)},
                                     {"candidate", dot_style(candidate_colour)},
                                     {"ran first", dot_style(ink, false)}});
    chart.box({left, ratio(speedup.high)}, {right - left, ratio(speedup.low) - ratio(speedup.high)},
              {.fill = candidate_colour, .opacity = 0.15});
    chart.path(fmt::format("M{} {:.1f}H{}", left, ratio(speedup.median), right), {.stroke = candidate_colour});
    chart.path(fmt::format("M{} {:.1f}H{}", left, ratio(1), right), {.stroke = ink});
    const std::size_t label_every = (pairs.size() + 19) / 20;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        const Pair& pair = pairs[index];
        const auto number = static_cast<double>(index + 1);
        const render::Point baseline{place(number), time(pair.baseline_seconds)};
        const render::Point candidate{place(number), time(pair.candidate_seconds)};
        chart.line({baseline, candidate}, {.stroke = "#9ca3af"});
        chart.dot(baseline, dot_style(baseline_colour, pair.first != Side::baseline));
        chart.dot(candidate, dot_style(candidate_colour, pair.first != Side::candidate));
        chart.dot({place(number), ratio(pair.ratio())}, dot_style(ink));
        if (index % label_every == 0) {
            place.ticks.push_back({number, std::to_string(index + 1)});
        }
    }
    chart.x_axis(place, ratio.pixels, "Pair");
}

} // namespace

std::string render_pair_plot(const Validation& validation) {
    render::Chart chart(html::shortened(describe_verdict(validation), 100), {720, validation.speedup ? 472.0 : 44});
    if (validation.speedup) {
        plot_pairs(chart, validation.measured.pairs, *validation.speedup);
    }
    return chart.svg_file();
}

} // namespace iosage::tune
