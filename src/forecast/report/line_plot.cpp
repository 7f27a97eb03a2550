#include "forecast/report/line_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.h"
#include "render/html/encoding.h"
#include "render/svg.h"

namespace iosage::forecast {
namespace {

constexpr double width = 760;
constexpr double height = 420;
constexpr double left = 72;
constexpr double right = width - 28;
constexpr double top = 72;
constexpr double bottom = height - 52;
constexpr std::size_t longest_title = 85;

class Axis {
public:
    Axis(double highest, bool is_logarithmic, double from, double to)
        : is_logarithmic_(is_logarithmic), from_(from), to_(to) {
        if (is_logarithmic) {
            ticks_ = {1, 2};
            while (ticks_.back() < highest * (1 - 1e-9)) {
                ticks_.push_back(svg::round_step(2 * ticks_.back()));
            }
            return;
        }
        const double rough = (highest > 0 ? highest : 1) / 8;
        const double step = svg::round_step(rough);
        while (ticks_.back() < rough * 8 * (1 - 1e-9)) {
            ticks_.push_back(static_cast<double>(ticks_.size()) * step);
        }
    }

    [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
    [[nodiscard]] double at(double value) const {
        const double part = is_logarithmic_ ? std::log(value) / std::log(ticks_.back()) : value / ticks_.back();
        return from_ + std::min(part, 1.0) * (to_ - from_);
    }

private:
    bool is_logarithmic_;
    double from_;
    double to_;
    std::vector<double> ticks_{0};
};

std::string stroke(std::string_view path, const PlotLine& line) {
    return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round" {}/>)"
                       "\n",
                       path, line.colour, line.width,
                       line.is_dashed ? R"(stroke-dasharray="5 3")" : R"(stroke-linecap="round")");
}

std::string frame(const LinePlot& plot, const Axis& x, const Axis& y) {
    const PlotLine grid{"", "#e5e7eb", false, 1};
    constexpr std::string_view centred = R"(text-anchor="middle")";
    std::string out;
    for (const double tick : x.ticks()) {
        out += stroke(fmt::format("M{:.1f} {}V{}", x.at(tick), top, bottom), grid);
        out += svg::label(x.at(tick), bottom + 18, centred, fmt::format("{:g}", tick));
    }
    for (const double tick : y.ticks()) {
        out += stroke(fmt::format("M{} {:.1f}H{}", left, y.at(tick), right), grid);
        out += svg::label(left - 8, y.at(tick) + 4, R"(text-anchor="end")", fmt::format("{:g}", tick));
    }
    out += svg::label((left + right) / 2, height - 12, centred, plot.x_label);
    out += svg::label(-(top + bottom) / 2, 18, R"svg(text-anchor="middle" transform="rotate(-90)")svg", plot.y_label);
    double start = left;
    for (const PlotLine& line : plot.lines) {
        out += stroke(fmt::format("M{} 50h22", start), line);
        out += svg::label(start + 28, 54, "", line.name);
        start += 48 + 6.5 * static_cast<double>(character_count(line.name));
    }
    return out;
}

} // namespace

std::string render_line_plot(const LinePlot& plot) {
    const Axis x(plot.x.empty() ? 1 : plot.x.back(), plot.is_logarithmic, left, right);
    const Axis y(plot.top, false, bottom, top);
    std::string out = frame(plot, x, y);
    for (auto line = plot.lines.rbegin(); line != plot.lines.rend(); ++line) {
        std::string path;
        bool is_drawing = false;
        for (std::size_t index = 0; index < plot.x.size(); ++index) {
            const std::optional<double> value = line->values[index];
            if (value) {
                // A step of no length shows a lone point.
                path += fmt::format("{}{:.1f} {:.1f}{}", is_drawing ? 'L' : 'M', x.at(plot.x[index]), y.at(*value),
                                    is_drawing ? "" : "h0");
            }
            is_drawing = value.has_value();
        }
        out += stroke(path, *line);
    }
    return svg::document(width, height, html::shortened(plot.title, longest_title), out);
}

} // namespace iosage::forecast
