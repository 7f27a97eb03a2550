#pragma once

#include <optional>
#include <string>
#include <vector>

namespace iosage::forecast {

struct PlotLine {
    std::string name;
    std::string colour;
    bool is_dashed = false;
    double width = 1.5;
    /// One for each x. An empty one breaks the line.
    std::vector<std::optional<double>> values;
};

struct LinePlot {
    std::string title;
    std::string x_label;
    std::string y_label;
    /// The x axis then starts at 1, and else at 0.
    bool is_logarithmic = false;
    /// The y axis goes from 0 to this. Higher values are drawn at the top.
    double top = 1;
    /// Rising.
    std::vector<double> x;
    /// The first is drawn on top.
    std::vector<PlotLine> lines;
};

/// An SVG document.
std::string render_line_plot(const LinePlot& plot);

} // namespace iosage::forecast
