#include "render/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/unicode.h"
#include "base/units.h"
#include "render/html/encoding.h"

namespace iosage::render {
namespace {

/// A quotient that should be whole may miss by this much.
constexpr double slack = 1e-9;

/// The smallest of 1, 2 and 5 times a power of ten that is at least `rough`.
double round_step(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= rough * (1 - slack)) {
            return factor * power;
        }
    }
    return 10 * power;
}

std::string attributes(const Style& style) {
    std::string all = style.classes.empty() ? "" : fmt::format(R"( class="{}")", style.classes);
    if (!style.stroke.empty()) {
        all += fmt::format(R"( fill="{}" stroke="{}" stroke-width="{}" stroke-linejoin="round" {})",
                           style.fill.empty() ? "none" : style.fill, style.stroke, style.width,
                           style.is_dashed ? R"(stroke-dasharray="5 3")" : R"(stroke-linecap="round")");
    } else if (!style.fill.empty()) {
        all += fmt::format(R"( fill="{}" opacity="{}")", style.fill, style.opacity);
    }
    return all + (style.is_bold ? R"( font-weight="bold")" : "");
}

std::string text_markup(Point place, std::string_view words, Chart::Anchor anchor, std::string_view more = {}) {
    constexpr std::array anchors{"", R"( text-anchor="middle")", R"( text-anchor="end")"};
    return words.empty() ? ""
                         : fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\"{}{}>{}</text>\n", place.x, place.y,
                                       anchors.at(static_cast<std::size_t>(anchor)), more, html::escaped(words));
}

std::string grid_line(Point from, Point to) {
    return fmt::format(R"(<path class="grid" stroke="#e5e7eb" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", from.x, from.y,
                       to.x, to.y);
}

} // namespace

double Scale::operator()(double value) const {
    const double share = is_logarithmic ? std::log(value / values.from) / std::log(values.to / values.from)
                                        : (value - values.from) / (values.to - values.from);
    return std::lerp(pixels.from, pixels.to, std::clamp(share, 0.0, 1.0));
}

Scale linear_scale(Range values, Range pixels, int steps, std::string_view unit) {
    const double length = values.to > values.from ? values.to - values.from : 1;
    const double step = round_step(length / steps);
    const long last = std::lround(std::ceil((values.from + length) / step - slack));
    std::vector<Tick> ticks;
    for (long tick = std::lround(std::floor(values.from / step)); tick <= last; ++tick) {
        const double value = static_cast<double>(tick) * step;
        ticks.push_back({value, fmt::format("{:g}{}", value, unit)});
    }
    return {{ticks.front().value, ticks.back().value}, pixels, ticks};
}

Scale logarithmic_scale(double most, Range pixels) {
    std::vector<Tick> ticks{{1, "1"}};
    while (ticks.back().value < std::max(2.0, most) * (1 - slack)) {
        const double value = round_step(2 * ticks.back().value);
        ticks.push_back({value, fmt::format("{:g}", value)});
    }
    return {{1, ticks.back().value}, pixels, ticks, true};
}

Scale time_scale(double seconds, Range pixels) {
    double unit = 1;
    for (const double larger : {60.0, 3600.0, 86400.0}) {
        // With fewer than five of a unit, a step would be a fraction of it.
        unit = seconds > 5 * larger ? larger : unit;
    }
    const double step = unit * round_step(seconds / unit / 10);
    std::vector<Tick> ticks{{0, "0"}};
    for (int count = 1; count * step <= seconds; ++count) {
        ticks.push_back({count * step, format_seconds(count * step)});
    }
    return {{0, seconds}, pixels, ticks};
}

void Chart::x_axis(const Scale& scale, Range across, std::string_view name) {
    const double y = across.from + (across.from > across.to ? 18 : -7);
    for (const auto& [value, label] : scale.ticks) {
        axes_ += grid_line({scale(value), across.from}, {scale(value), across.to});
        axes_ += text_markup({scale(value), y}, label, Anchor::middle);
    }
    axes_ += text_markup({(scale.pixels.from + scale.pixels.to) / 2, y + 22}, name, Anchor::middle);
}

void Chart::y_axis(const Scale& scale, Range across, std::string_view name) {
    for (const auto& [value, label] : scale.ticks) {
        axes_ += grid_line({across.from, scale(value)}, {across.to, scale(value)});
        axes_ += text_markup({across.from - 8, scale(value) + 4}, label, Anchor::end);
    }
    axes_ += text_markup({-(scale.pixels.from + scale.pixels.to) / 2, 18}, name, Anchor::middle,
                         R"svg( transform="rotate(-90)")svg");
}

void Chart::legend(Point start, const Legend& entries) {
    constexpr double character_width = 6.5;
    for (const auto& [name, style] : entries) {
        const bool is_line = !style.stroke.empty() && style.fill.empty();
        is_line ? line({start, Point{start.x + 22, start.y}}, style) : dot({start.x + 18, start.y}, style);
        text({start.x + 28, start.y + 4}, name);
        start.x += 48 + character_width * static_cast<double>(display_width(name));
    }
}

void Chart::text(Point place, std::string_view words, Anchor anchor, const Style& style) {
    shapes_ += text_markup(place, words, anchor, attributes(style));
}

void Chart::line(const std::vector<std::optional<Point>>& points, const Style& style) {
    std::string outline;
    bool is_drawing = false;
    for (const std::optional<Point>& point : points) {
        if (point) {
            // A step of no length shows a lone point.
            outline +=
                fmt::format("{}{:.1f} {:.1f}{}", is_drawing ? 'L' : 'M', point->x, point->y, is_drawing ? "" : "h0");
        }
        is_drawing = point.has_value();
    }
    path(outline, style);
}

void Chart::path(std::string_view outline, const Style& style) {
    shapes_ += fmt::format("<path{} d=\"{}\"/>\n", attributes(style), outline);
}

void Chart::box(Point corner, Point extent, const Style& style) {
    shapes_ += fmt::format(R"(<rect{} x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", attributes(style),
                           corner.x, corner.y, extent.x, extent.y);
}

void Chart::dot(Point centre, const Style& style) {
    shapes_ += fmt::format(R"(<circle{} cx="{:.1f}" cy="{:.1f}" r="4"/>)", attributes(style), centre.x, centre.y);
}

void Chart::begin_group(std::string_view tooltip, std::string_view link_target) {
    shapes_ += link_target.empty() ? "<a>" : fmt::format(R"(<a href="#{}">)", html::escaped(link_target));
    shapes_ += fmt::format("<title>{}</title>", html::escaped(tooltip));
}

std::string Chart::svg() const {
    return fmt::format(R"(<svg viewBox="0 0 {:.0f} {:.0f}" role="img" aria-label="{}">{}{}</svg>)", size.x, size.y,
                       html::escaped(title), axes_, shapes_);
}

std::string Chart::svg_file() const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(font-family="sans-serif" font-size="12" fill="#111827" role="img"><title>{2}</title>)"
                       R"(<rect width="100%" height="100%" fill="#fff"/>)"
                       "\n{3}{4}{5}</svg>\n",
                       size.x, size.y, html::escaped(title),
                       text_markup({16, 26}, title, Anchor::start, R"( font-size="14" font-weight="bold")"), axes_,
                       shapes_);
}

} // namespace iosage::render
