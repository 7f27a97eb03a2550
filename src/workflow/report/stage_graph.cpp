#include <fmt/format.h>

#include "base/units.h"
#include "render/html/encoding.h"
#include "workflow/report/charts.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

constexpr double box_width = 204;
constexpr double box_height = 58;
constexpr double gap = 16;
constexpr double row_gap = 44;
constexpr std::size_t most_in_row = 5;
constexpr double width = most_in_row * (box_width + gap);

struct Point {
    double x = 0;
    double y = 0;
};

/// The middle of each box's top edge. A box goes below the middle of its predecessors, where the row allows.
std::vector<Point> place_boxes(const Analysis& analysis) {
    std::vector<std::vector<Index>> levels;
    for (Index stage = 0; stage < analysis.stages.size(); ++stage) {
        levels.resize(std::max<std::size_t>(levels.size(), analysis.stages[stage].level + 1));
        levels[analysis.stages[stage].level].push_back(stage);
    }
    std::vector<Point> places(analysis.stages.size(), {width / 2, 0});
    double y = 2;
    for (std::vector<Index>& level : levels) {
        std::vector<Point> pulls(places.size());
        for (const StageLink& link : analysis.links) {
            pulls[link.to] = {pulls[link.to].x + places[link.from].x, pulls[link.to].y + 1};
        }
        std::ranges::stable_sort(
            level, {}, [&](Index stage) { return pulls[stage].y > 0 ? pulls[stage].x / pulls[stage].y : width / 2; });
        for (std::size_t first = 0; first < level.size(); first += most_in_row) {
            const std::size_t count = std::min(most_in_row, level.size() - first);
            for (std::size_t place = 0; place < count; ++place) {
                places[level[first + place]] = {
                    width / 2 + (static_cast<double>(place) - static_cast<double>(count - 1) / 2) * (box_width + gap),
                    y};
            }
            y += box_height + row_gap;
        }
    }
    return places;
}

/// One that passes rows swings out, so that it is not hidden behind their boxes.
std::string arrow(const Analysis& analysis, const StageLink& link, Point from, Point to) {
    const double rows = std::abs(to.y - from.y) / (box_height + row_gap);
    const double side = from.x + to.x < width ? -1 : 1;
    const bool is_straight = std::abs(from.x - to.x) < box_width;
    const double room = width / 2 - std::max(std::abs(from.x - width / 2), std::abs(to.x - width / 2));
    const double swing = rows > 1.5 && is_straight ? side * std::min(room, box_width * 0.75 + 22 * rows) : 0;
    const double start = from.y + box_height;
    const double shift = swing == 0 ? 0 : side * box_width / 4;
    const std::string words =
        fmt::format("{} → {}{}", analysis.workflow.stages[link.from], analysis.workflow.stages[link.to],
                    link.bytes ? ": " + format_bytes(*link.bytes) : "");
    return fmt::format(R"svg(<path class="link{}" marker-end="url(#{})" )svg"
                       R"(d="M{:.0f} {:.0f}C{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f}"><title>{}</title></path>)",
                       link.is_critical ? " critical" : "", link.is_critical ? "critical-head" : "head", from.x + shift,
                       start, from.x + shift + swing, start + row_gap / 2, to.x + shift + swing, to.y - row_gap / 2,
                       to.x + shift, to.y - 2, escaped(words));
}

std::string box(const Analysis& analysis, Index index, Point place, const std::string& label) {
    constexpr std::size_t most_letters = 20;
    const StageResult& stage = analysis.stages[index];
    const std::string& name = analysis.workflow.stages[index];
    const std::string tasks =
        stage.snapshot.has("num_tasks") ? format_count(stage.snapshot["num_tasks"].number, "task") : "";
    return fmt::format(
        R"svg(<a href="#stage-{0}"><g class="stage {1}{2}" transform="translate({3:.0f} {4:.0f})"><title>{5}</title>)svg"
        R"(<rect class="box" width="{6}" height="{7}" rx="5"/><rect class="mark" x="1" y="1" width="6" height="{8}" rx="2"/>)"
        R"(<text class="name" x="15" y="18">{9}</text><text x="15" y="34">{10}</text><text x="15" y="49">{11}</text></g></a>)",
        index, series_of(stage.judgement), stage.critical_seconds > 0 ? " critical" : "", place.x - box_width / 2,
        place.y, escaped(name + ": " + stage.judgement.explanation), box_width, box_height, box_height - 2,
        escaped(shortened(label, most_letters)), escaped(stage.judgement.bottleneck),
        tasks + (!tasks.empty() && stage.task_seconds ? " · " : "") +
            (stage.task_seconds ? format_seconds(*stage.task_seconds) : ""));
}

} // namespace

std::string stage_graph(const Analysis& analysis) {
    constexpr std::size_t most_stages = 200;
    constexpr std::size_t most_links = 2000;
    if (!analysis.is_one_run || analysis.stages.size() > most_stages || analysis.links.size() > most_links) {
        return "";
    }
    const std::vector<Point> places = place_boxes(analysis);
    std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="The graph of the stages"><defs>)",
                                  width, std::ranges::max(places, {}, &Point::y).y + box_height + 2);
    for (const std::string_view head : {"head", "critical-head"}) {
        svg += fmt::format(
            R"(<marker id="{}" markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="8" refX="8" refY="4" orient="auto"><path d="M0 0L9 4L0 8z"/></marker>)",
            head);
    }
    svg += "</defs>\n";
    for (const bool is_critical : {false, true}) {
        for (const StageLink& link : analysis.links) {
            svg +=
                link.is_critical == is_critical ? arrow(analysis, link, places[link.from], places[link.to]) + '\n' : "";
        }
    }
    const std::vector<std::string> labels = short_names(analysis.workflow.stages);
    for (Index stage = 0; stage < places.size(); ++stage) {
        svg += box(analysis, stage, places[stage], labels[stage]) + '\n';
    }
    return svg + "</svg>";
}

} // namespace iosage::workflow
