#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::render {

struct Point {
    double x = 0;
    double y = 0;
};

struct Range {
    double from = 0;
    double to = 1;
};

struct Tick {
    double value;
    std::string label;
};

/// Maps values to pixels along one side of a plot. Those beyond an end are drawn at it.
struct Scale {
    Range values;
    Range pixels;
    std::vector<Tick> ticks;
    bool is_logarithmic = false;

    double operator()(double value) const;
};

/// It is widened to round values, at most about `steps` steps apart.
Scale linear_scale(Range values, Range pixels, int steps, std::string_view unit = {});
/// From 1 to a round value.
Scale logarithmic_scale(double most, Range pixels);
/// From 0, with ticks at round seconds, minutes, hours or days.
Scale time_scale(double seconds, Range pixels);

/// A chart in a page takes its colours from `classes`, which follow the reader's theme. A file has no style sheet.
struct Style {
    std::string classes;
    std::string_view stroke;
    std::string_view fill;
    double width = 1;
    /// Of a fill without a stroke.
    double opacity = 1;
    bool is_dashed = false;
    bool is_bold = false;
};

using Legend = std::vector<std::pair<std::string, Style>>;

/// A chart that needs no script, for a Document or for a file of its own. Places are pixels from the top left, later
/// shapes cover earlier ones, and all text stays text.
class Chart {
public:
    enum class Anchor { start, middle, end };

    Chart(std::string_view caption, Point extent) : title(caption), size(extent) {}

    std::string title;
    Point size;

    /// Each tick gets a grid line `across` the plot, beneath all shapes, and a label where that line starts.
    void x_axis(const Scale& scale, Range across, std::string_view name = {});
    void y_axis(const Scale& scale, Range across, std::string_view name = {});
    /// In a row from `start`. A style with a stroke and no fill is shown as a line, and any other as a dot.
    void legend(Point start, const Legend& entries);

    void text(Point place, std::string_view words, Anchor anchor = Anchor::start, const Style& style = {});
    /// An empty point breaks the line.
    void line(const std::vector<std::optional<Point>>& points, const Style& style);
    /// `outline` is in SVG's notation.
    void path(std::string_view outline, const Style& style);
    void box(Point corner, Point extent, const Style& style);
    void dot(Point centre, const Style& style);
    /// The shapes up to `end_group` share a tooltip, and lead to `link_target` if there is one.
    void begin_group(std::string_view tooltip, std::string_view link_target = {});
    void end_group() { shapes_ += "</a>\n"; }

    /// For a page, which shows the title.
    [[nodiscard]] std::string svg() const;
    /// On white, and with the title at its top.
    [[nodiscard]] std::string svg_file() const;

private:
    std::string axes_;
    std::string shapes_;
};

} // namespace iosage::render
