#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/units.h"
#include "diagnose/report/diagnosis_report.h"

namespace iosage::diagnose {
namespace {

constexpr render::Range across{78, 930};
constexpr std::array<std::string_view, 4> rank_colours{"mark reads", "mark writes", "mark syncs", "mark metadata"};

render::Chart rank_chart(const Pictures& pictures) {
    constexpr render::Range up{190, 34};
    const std::vector<RankBar>& bars = pictures.ranks;
    render::Chart chart(fmt::format("Time in storage calls by rank, in {}.{}{}",
                                    pictures.cause > 0 ? "the files of the first finding" : "all data files",
                                    bars[0].last_rank > 0 ? " A bar is the slowest of several ranks." : "",
                                    pictures.has_mean_ranks ? " Darshan kept only the slowest rank and the mean." : ""),
                        {950, 236});
    render::Scale seconds = render::linear_scale({0, std::ranges::max(bars, {}, &RankBar::seconds).seconds}, up, 4);
    for (render::Tick& tick : seconds.ticks) {
        tick.label = tick.value > 0 ? fmt::format("{:g} s", tick.value) : "0";
    }
    chart.y_axis(seconds, across);
    const double width = (across.to - across.from) / static_cast<double>(bars.size());
    const std::size_t labelled = (bars.size() + 15) / 16;
    for (std::size_t index = 0; index < bars.size(); ++index) {
        const RankBar& bar = bars[index];
        const double left = across.from + width * static_cast<double>(index);
        const std::string name = bar.last_rank > bar.first_rank
                                     ? fmt::format("ranks {} to {}", bar.first_rank, bar.last_rank)
                                     : fmt::format("rank {}", bar.first_rank);
        chart.begin_group(fmt::format("{}: {}", name, format_seconds(bar.seconds)));
        const double drawn = std::min(0.8 * width, 60.0);
        chart.box({left + (width - drawn) / 2, seconds(bar.seconds)}, {drawn, up.from - seconds(bar.seconds)},
                  {bar.is_straggler ? "mark late" : "mark neutral"});
        chart.end_group();
        if (index % labelled == 0) {
            chart.text({left + width / 2, up.from + 18}, std::to_string(bar.first_rank), render::Chart::Anchor::middle);
        }
    }
    chart.text({(across.from + across.to) / 2, up.from + 38}, "rank", render::Chart::Anchor::middle);
    if (std::ranges::any_of(bars, &RankBar::is_straggler)) {
        chart.legend({across.from, 14}, {{"straggler", {"mark late"}}, {"other ranks", {"mark neutral"}}});
    }
    return chart;
}

render::Chart offset_chart(const Pictures& pictures) {
    constexpr render::Range up{290, 34};
    const OffsetGrid& grid = pictures.offsets;
    render::Chart chart(
        fmt::format(
            "Reads and writes in {}, by offset and time. A cell has the colour of the rank that moved the most there.",
            pictures.offsets_file),
        {950, 336});
    render::Scale bytes{{0, grid.bytes}, up, {}};
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        bytes.ticks.push_back({share * grid.bytes, format_bytes(share * grid.bytes)});
    }
    chart.y_axis(bytes, across);
    render::Scale time = render::time_scale(grid.end_seconds - grid.start_seconds, across);
    chart.x_axis(time, up, fmt::format("time from {} into the run", format_seconds(grid.start_seconds)));

    const double width = (across.to - across.from) / OffsetGrid::columns;
    const double height = (up.from - up.to) / OffsetGrid::rows;
    std::array<std::string, rank_colours.size()> outlines;
    std::map<std::size_t, std::set<std::int32_t>> ranks;
    const auto colour_at = [&](std::size_t cell) {
        return grid.ranks[cell] == OffsetGrid::untouched
                   ? rank_colours.size()
                   : static_cast<std::size_t>(grid.ranks[cell]) % rank_colours.size();
    };
    for (std::size_t cell = 0, end = 0; cell < grid.ranks.size(); cell = end) {
        const std::size_t colour = colour_at(cell);
        // Neighbours of one colour share a shape, which keeps the page small.
        for (end = cell + 1; end % OffsetGrid::columns != 0 && colour_at(end) == colour; ++end) {
        }
        if (const std::size_t row = cell / OffsetGrid::columns; colour < rank_colours.size()) {
            ranks[colour].insert(grid.ranks.begin() + static_cast<std::ptrdiff_t>(cell),
                                 grid.ranks.begin() + static_cast<std::ptrdiff_t>(end));
            const double length = std::ceil(width * static_cast<double>(end - cell));
            outlines[colour] += fmt::format("M{:.0f} {:.0f}h{:.0f}v-{:.0f}h-{:.0f}z",
                                            across.from + width * static_cast<double>(cell % OffsetGrid::columns),
                                            up.from - height * static_cast<double>(row), length, height, length);
        }
    }
    render::Legend legend;
    for (const auto& [colour, members] : ranks) {
        const render::Style style{std::string(rank_colours[colour])};
        chart.path(outlines[colour], style);
        legend.emplace_back(members.size() == 1
                                ? fmt::format("rank {}", *members.begin())
                                : fmt::format("ranks {}, {}{}", *members.begin(), *std::next(members.begin()),
                                              members.size() > 2 ? ", …" : ""),
                            style);
    }
    chart.legend({across.from, 14}, legend);
    return chart;
}

} // namespace

void write_pictures(render::Document& page, const Pictures& pictures) {
    // A full grid, with a colour for each cell, still fits.
    constexpr std::size_t most_bytes = 260'000;
    page.section({"pictures", "Ranks and offsets", most_bytes});
    if (!pictures.ranks.empty()) {
        page.chart(rank_chart(pictures));
    }
    if (!pictures.offsets.ranks.empty()) {
        page.chart(offset_chart(pictures));
    }
}

} // namespace iosage::diagnose
