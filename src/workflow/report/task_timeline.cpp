#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/units.h"
#include "render/html/encoding.h"
#include "workflow/report/report.h"

namespace iosage::workflow {
namespace {

constexpr double chart_width = 1100;
constexpr double left = 210;
constexpr double plot_width = chart_width - left - 24;
constexpr double axis_height = 20;
constexpr std::size_t most_bars_in_row = 60;
constexpr std::size_t most_rows = 100;

std::string_view timeline_caption(const Analysis& analysis) {
    if (analysis.starts_are_recorded && analysis.budget.staging.task_seconds > 0) {
        return "The tasks as they ran. A thin line is the queue. The pale part of a bar is staging, which may lie on "
               "either side of the command.";
    }
    if (analysis.starts_are_recorded) {
        return "The tasks as they ran. A thin line is a wait before the start.";
    }
    return analysis.workflow.has_dependencies
               ? "The input has no start times, so each task is drawn as early as its parents allow."
               : "The input has neither start times nor dependencies, so all tasks are drawn from 0.";
}

class Timeline {
public:
    explicit Timeline(const Analysis& analysis)
        : analysis_(analysis), tasks_(analysis.workflow.tasks), is_critical_(tasks_.size()),
          chart_(timeline_caption(analysis), {}) {
        for (const Index task : analysis.critical_path) {
            is_critical_[task] = true;
        }
        for (Index task = 0; task < tasks_.size(); ++task) {
            seconds_ = std::max(seconds_, tasks_[task].state == TaskState::failed ? 0 : end_of(task));
        }
        x_of_ = render::time_scale(seconds_, {left, left + plot_width});
    }

    render::Chart draw() && {
        std::vector<std::vector<Index>> rows = tasks_by_stage(analysis_.workflow);
        std::erase_if(rows, [](const std::vector<Index>& row) { return row.empty(); });
        std::ranges::stable_sort(rows, std::greater(),
                                 [&](const auto& row) { return analysis_.stages[tasks_[row[0]].stage].task_seconds; });
        rows.resize(std::min(rows.size(), most_rows));
        for (std::vector<Index>& row : rows) {
            std::ranges::stable_sort(row, {}, [&](Index task) { return analysis_.starts[task]; });
        }
        std::ranges::stable_sort(
            rows, {}, [&](const auto& row) { return std::pair(analysis_.starts[row[0]], tasks_[row[0]].stage); });
        for (const std::vector<Index>& row : rows) {
            const Index stage = tasks_[row[0]].stage;
            const std::string mark = "mark " + series_of(analysis_.stages[stage].judgement);
            chart_.begin_group(analysis_.workflow.stages[stage]);
            chart_.text({0, y_ + 15}, html::shortened(analysis_.labels[stage], 24), {}, {"name"});
            chart_.end_group();
            y_ += 8 + (row.size() <= most_bars_in_row ? draw_bars(row, mark) : draw_load(row, mark));
            chart_.path(fmt::format("M0 {:.0f}H{}", y_, chart_width), {"grid"});
        }
        chart_.size = {chart_width, y_ + 2};
        chart_.x_axis(x_of_, {axis_height, y_});
        return std::move(chart_);
    }

private:
    [[nodiscard]] double end_of(Index task) const { return analysis_.starts[task] + tasks_[task].held_seconds(); }

    /// Each returns the height that it took.
    double draw_bars(const std::vector<Index>& row, const std::string& mark) {
        std::vector<double> lane_ends;
        std::vector<std::size_t> lanes;
        for (const Index task : row) {
            const auto free =
                std::ranges::find_if(lane_ends, [&](double end) { return end <= analysis_.starts[task]; });
            lanes.push_back(static_cast<std::size_t>(free - lane_ends.begin()));
            (free == lane_ends.end() ? lane_ends.emplace_back() : *free) = end_of(task);
        }
        const double lane_height = std::clamp(48 / static_cast<double>(lane_ends.size()), 2.0, 14.0);
        for (std::size_t place = 0; place < row.size(); ++place) {
            const Task& task = tasks_[row[place]];
            const double start = analysis_.starts[row[place]];
            const double top = y_ + 4 + lane_height * static_cast<double>(lanes[place]);
            const double waited = analysis_.starts_are_recorded ? task.queue_seconds.value_or(0) : 0;
            if (waited > 0) {
                chart_.path(
                    fmt::format("M{:.1f} {:.1f}H{:.1f}", x_of_(start - waited), top + lane_height * 0.4, x_of_(start)),
                    {"queue"});
            }
            const double staging = task.staging_seconds.value_or(0);
            chart_.begin_group(fmt::format("{}: {}{}{}", html::shortened(task.id, 80),
                                           format_seconds(task.runtime.value_or(0)),
                                           staging > 0 ? " and " + format_seconds(staging) + " of staging" : "",
                                           waited > 0 ? ", after waiting " + format_seconds(waited) : ""));
            if (staging > 0) {
                chart_.box({x_of_(start), top}, {x_of_(start + staging) - x_of_(start), lane_height * 0.8},
                           {"box staging"});
            }
            chart_.box({x_of_(start + staging), top},
                       {std::max(1.5, x_of_(end_of(row[place])) - x_of_(start + staging) - 0.5), lane_height * 0.8},
                       {is_critical_[row[place]] ? mark + " critical" : mark});
            chart_.end_group();
        }
        return std::max(14.0, lane_height * static_cast<double>(lane_ends.size()));
    }

    double draw_load(const std::vector<Index>& row, const std::string& mark) {
        constexpr std::size_t bins = 288;
        constexpr double height = 36;
        // A task adds to the slope of the time worked so far, so a long one costs no more than a short one.
        std::array<double, bins + 2> changes{};
        for (const Index task : row) {
            for (const auto& [time, sign] : {std::pair(analysis_.starts[task], 1), {end_of(task), -1}}) {
                const double place = std::clamp(time / seconds_, 0.0, 1.0) * bins;
                const auto bin = static_cast<std::size_t>(place);
                changes[bin] += sign * (static_cast<double>(bin + 1) - place);
                changes[bin + 1] += sign * (place - static_cast<double>(bin));
            }
        }
        std::partial_sum(changes.begin(), changes.end(), changes.begin());
        const double most = std::max(1e-9, std::ranges::max(changes));
        std::string outline = fmt::format("M{} {:.1f}", left, y_ + 4 + height);
        for (std::size_t bin = 0; bin < bins; ++bin) {
            const double level = changes[bin] > 1e-6 * most ? std::max(1.0, height * changes[bin] / most) : 0;
            outline += fmt::format("V{:.1f}h{:.2f}", y_ + 4 + height - level, plot_width / bins);
        }
        const std::string label =
            fmt::format("{}, up to {} at once", format_count(row.size(), "task"), format_count(std::ceil(most - 1e-6)));
        chart_.begin_group(label);
        chart_.path(fmt::format("{}V{:.1f}z", outline, y_ + 4 + height), {mark});
        chart_.end_group();
        chart_.text({0, y_ + 31}, label);
        return height;
    }

    const Analysis& analysis_;
    const std::vector<Task>& tasks_;
    std::vector<bool> is_critical_;
    double seconds_ = 1e-3;
    double y_ = axis_height;
    render::Scale x_of_;
    render::Chart chart_;
};

} // namespace

std::optional<render::Chart> task_timeline(const Analysis& analysis) {
    return analysis.is_one_run && analysis.task_seconds ? std::optional(Timeline(analysis).draw()) : std::nullopt;
}

} // namespace iosage::workflow
