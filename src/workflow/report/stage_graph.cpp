#include <fmt/format.h>

#include <cmath>

#include "base/units.h"
#include "render/html/encoding.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

using render::Point;

constexpr double box_width = 204;
constexpr double box_height = 58;
constexpr double gap = 16;
constexpr double row_gap = 44;
constexpr std::size_t most_in_row = 5;
constexpr double width = most_in_row * (box_width + gap);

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
void draw_arrow(render::Chart& chart, const Analysis& analysis, const StageLink& link, Point from, Point to) {
    const double rows = std::abs(to.y - from.y) / (box_height + row_gap);
    const double side = from.x + to.x < width ? -1 : 1;
    const bool is_straight = std::abs(from.x - to.x) < box_width;
    const double room = width / 2 - std::max(std::abs(from.x - width / 2), std::abs(to.x - width / 2));
    const double swing = rows > 1.5 && is_straight ? side * std::min(room, box_width * 0.75 + 22 * rows) : 0;
    const double start = from.y + box_height;
    const double shift = swing == 0 ? 0 : side * box_width / 4;
    const Point end{to.x + shift, to.y - 2};
    const Point bend{end.x + swing, to.y - row_gap / 2};
    const std::string kind = link.is_critical ? " critical" : "";
    chart.begin_group(fmt::format("{} → {}{}", analysis.workflow.stages[link.from], analysis.workflow.stages[link.to],
                                  link.bytes ? ": " + format_bytes(*link.bytes) : ""));
    chart.path(fmt::format("M{:.0f} {:.0f}C{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f}", from.x + shift, start,
                           from.x + shift + swing, start + row_gap / 2, bend.x, bend.y, end.x, end.y),
               {"link" + kind});
    const double heading = std::atan2(end.y - bend.y, end.x - bend.x);
    const auto barb = [&](double turn) {
        return Point{end.x - 9 * std::cos(heading + turn), end.y - 9 * std::sin(heading + turn)};
    };
    chart.line({barb(-0.45), end, barb(0.45)}, {"head" + kind});
    chart.end_group();
}

void draw_box(render::Chart& chart, const Analysis& analysis, Index index, Point place, const std::string& label) {
    constexpr std::size_t most_letters = 20;
    const StageResult& stage = analysis.stages[index];
    const std::string tasks =
        stage.snapshot.has("num_tasks") ? format_count(stage.snapshot["num_tasks"].number, "task") : "";
    const std::string time = stage.task_seconds ? format_seconds(*stage.task_seconds) : "";
    const double x = place.x - box_width / 2;
    chart.begin_group(analysis.workflow.stages[index] + ": " + stage.judgement.explanation,
                      fmt::format("stage-{}", index));
    chart.box({x, place.y}, {box_width, box_height}, {stage.critical_seconds > 0 ? "box critical" : "box"});
    chart.box({x + 1, place.y + 1}, {6, box_height - 2}, {"mark " + series_of(stage.judgement)});
    chart.text({x + 15, place.y + 18}, html::shortened(label, most_letters), {}, {.classes = "name", .is_bold = true});
    chart.text({x + 15, place.y + 34}, stage.judgement.bottleneck);
    chart.text({x + 15, place.y + 49}, tasks + (tasks.empty() || time.empty() ? "" : " · ") + time);
    chart.end_group();
}

} // namespace

std::optional<render::Chart> stage_graph(const Analysis& analysis) {
    constexpr std::size_t most_stages = 200;
    constexpr std::size_t most_links = 2000;
    if (!analysis.is_one_run || analysis.stages.size() > most_stages || analysis.links.size() > most_links) {
        return std::nullopt;
    }
    const std::vector<Point> places = place_boxes(analysis);
    render::Chart chart(analysis.workflow.has_dependencies
                            ? "Data flows downwards. A box leads to its stage's figures."
                            : "The input has no dependencies, so the stages stand unconnected.",
                        {width, std::ranges::max(places, {}, &Point::y).y + box_height + 2});
    for (const bool is_critical : {false, true}) {
        for (const StageLink& link : analysis.links) {
            if (link.is_critical == is_critical) {
                draw_arrow(chart, analysis, link, places[link.from], places[link.to]);
            }
        }
    }
    for (Index stage = 0; stage < places.size(); ++stage) {
        draw_box(chart, analysis, stage, places[stage], analysis.labels[stage]);
    }
    return chart;
}

} // namespace iosage::workflow
