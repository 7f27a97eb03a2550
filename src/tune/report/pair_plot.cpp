#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/html/encoding.h"
#include "render/svg.h"
#include "tune/report/validation_report.h"

namespace iosage::tune {
namespace {

constexpr double chart_width = 720;
constexpr double left = 64;
constexpr double right = chart_width - 24;
constexpr double panel_height = 150;
constexpr std::string_view baseline_colour = "#6b7280";
constexpr std::string_view candidate_colour = "#1d6fd1";

/// A linear scale with round ticks.
class Panel {
public:
    Panel(double top, double low, double high)
        : top_(top), step_(svg::round_step((high - low) / 4)), first_(std::lround(std::floor(low / step_))),
          last_(std::lround(std::ceil(high / step_))) {}

    [[nodiscard]] double y(double value) const {
        return top_ + panel_height * (static_cast<double>(last_) - value / step_) / static_cast<double>(last_ - first_);
    }

    [[nodiscard]] std::string frame(std::string_view title, std::string_view unit) const {
        std::string out = svg::label(left, top_ - 12, R"(font-weight="bold")", title);
        for (long tick = first_; tick <= last_; ++tick) {
            const double value = static_cast<double>(tick) * step_;
            out += rule(value, "#e5e7eb");
            out += svg::label(left - 8, y(value) + 4, R"(text-anchor="end")", fmt::format("{:g}{}", value, unit));
        }
        return out;
    }

    [[nodiscard]] std::string rule(double value, std::string_view colour) const {
        return fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="{}"/>)", left, y(value), right, colour);
    }

    [[nodiscard]] std::string dot(double x, double value, std::string_view colour, bool is_filled) const {
        return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" stroke="{}" stroke-width="1.5" fill="{}"/>)", x,
                           y(value), colour, is_filled ? colour : "#fff");
    }

private:
    double top_;
    double step_;
    long first_;
    long last_;
};

std::string plot_pairs(const std::vector<Pair>& pairs, const Speedup& speedup) {
    double longest = 0;
    double low = 0.98;
    double high = 1.02;
    for (const Pair& pair : pairs) {
        longest = std::max({longest, pair.baseline_seconds, pair.candidate_seconds});
        low = std::min(low, pair.ratio());
        high = std::max(high, pair.ratio());
    }
    const Panel times(70, 0, longest);
    const Panel ratios(270, low, high);
    std::string out = times.frame("Wall time", " s") + ratios.frame("Speed-up, with its median and interval", "×");
    out += fmt::format(R"(<text x="{}" y="58" text-anchor="end"><tspan fill="{}">● baseline</tspan> )"
                       R"(<tspan dx="8" fill="{}">● candidate</tspan> <tspan dx="8">○ ran first</tspan></text>)",
                       right, baseline_colour, candidate_colour);
    out += fmt::format(R"(<path d="M{} {:.1f}H{}V{:.1f}H{}Z" fill="{}" opacity="0.15"/>)", left, ratios.y(speedup.high),
                       right, ratios.y(speedup.low), left, candidate_colour);
    out += ratios.rule(speedup.median, candidate_colour) + ratios.rule(1, "#111827");
    const std::size_t label_every = (pairs.size() + 19) / 20;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        const Pair& pair = pairs[index];
        const double x = left + (right - left) * (static_cast<double>(index) + 0.5) / static_cast<double>(pairs.size());
        out += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="#9ca3af"/>)", x, times.y(pair.baseline_seconds),
                           times.y(pair.candidate_seconds));
        out += times.dot(x, pair.baseline_seconds, baseline_colour, pair.first != Side::baseline);
        out += times.dot(x, pair.candidate_seconds, candidate_colour, pair.first != Side::candidate);
        out += ratios.dot(x, pair.ratio(), "#111827", true) + '\n';
        if (index % label_every == 0) {
            out += svg::label(x, 440, R"(text-anchor="middle")", std::to_string(index + 1));
        }
    }
    return out + svg::label((left + right) / 2, 460, R"(text-anchor="middle")", "Pair");
}

} // namespace

std::string render_pair_plot(const Validation& validation) {
    return svg::document(chart_width, validation.speedup ? 472 : 44, html::shortened(describe_verdict(validation), 100),
                         validation.speedup ? plot_pairs(validation.measured.pairs, *validation.speedup) : "");
}

} // namespace iosage::tune
