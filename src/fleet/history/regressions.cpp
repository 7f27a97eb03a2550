#include "fleet/history/regressions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "base/statistics.h"

namespace iosage::fleet {
namespace {

using Day = Series::Day;
using Group = std::vector<const Series*>;

constexpr double least_factor = 1.5;
constexpr std::size_t least_days_on_a_side = 4;
/// The chance that a store whose runs vary only by noise has any regression.
constexpr double chance_of_false_regression = 0.01;
/// Of a logarithm, so that one run that hangs moves no mean.
constexpr double largest_difference = 2;

/// The median, of values with weights.
double weighted_median(std::vector<std::pair<double, double>> values) {
    std::ranges::sort(values);
    double half = 0;
    for (const auto& [value, weight] : values) {
        half += weight / 2;
    }
    return std::ranges::find_if(values, [&](const auto& entry) { return (half -= entry.second) <= 1e-9; })->first;
}

double median_of(std::span<const Day> days, float Day::* figure) {
    std::vector<double> values(days.size());
    std::ranges::transform(days, values.begin(), figure);
    return median(std::move(values)).value_or(0);
}

/// How much two sides of so many days say about their difference.
double weight_of(std::size_t before, std::size_t after) {
    return share_of(static_cast<double>(before * after), static_cast<double>(before + after));
}

/// The day from which one common step fits the series best, by least squares. Empty if that step is too small to test.
std::optional<std::uint32_t> likeliest_step(const Group& group) {
    std::uint32_t first = UINT32_MAX;
    std::uint32_t last = 0;
    for (const Series* series : group) {
        first = std::min(first, series->days.front().number);
        last = std::max(last, series->days.back().number);
    }
    struct Change {
        double sum = 0;
        double weight = 0;
        bool has_runs = false;
    };
    std::vector<Change> changes(last - first + 1);
    for (const Series* series : group) {
        const std::span<const Day> days = series->days;
        const double centre = median_of(days, &Day::pace);
        const auto value = [&](const Day& day) {
            return std::clamp(day.pace - centre, -largest_difference, largest_difference);
        };
        const double mean =
            std::transform_reduce(days.begin(), days.end(), 0.0, std::plus(), value) / static_cast<double>(days.size());
        for (std::size_t passed = 0; passed < days.size(); ++passed) {
            Change& change = changes[days[passed].number - first];
            change.sum += mean - value(days[passed]);
            change.weight += weight_of(passed + 1, days.size() - passed - 1) - weight_of(passed, days.size() - passed);
            change.has_runs = true;
        }
    }
    const auto active = static_cast<std::size_t>(std::ranges::count_if(changes, &Change::has_runs));
    Change total;
    Change best;
    std::uint32_t step = 0;
    std::size_t passed = 0;
    for (std::uint32_t day = 0; day < changes.size(); ++day) {
        if (!changes[day].has_runs) {
            continue;
        }
        const bool has_sides = passed >= least_days_on_a_side && active - passed >= least_days_on_a_side;
        if (has_sides && total.sum > 0 && total.weight > 0.1 &&
            total.sum * total.sum / total.weight > share_of(best.sum * best.sum, best.weight)) {
            best = total;
            step = first + day;
        }
        total = {total.sum + changes[day].sum, total.weight + changes[day].weight};
        ++passed;
    }
    return share_of(best.sum, best.weight) >= std::log(least_factor) / 2 ? std::optional(step) : std::nullopt;
}

/// One series on both sides of a step, without the days on which the storage was slow.
struct Sides {
    const Series* series = nullptr;
    std::vector<Day> before;
    std::vector<Day> after;
    double usual_pace = 0;

    [[nodiscard]] double weight() const { return weight_of(before.size(), after.size()); }
    /// More bytes take longer, and fewer bytes with the same start-up take longer each. Neither is a regression.
    [[nodiscard]] double step() const {
        return std::min(median_of(after, &Day::pace) - usual_pace,
                        median_of(after, &Day::time) - median_of(before, &Day::time));
    }
};

class StepTest {
public:
    StepTest(const Runs& runs, const SeriesTable& table, const Group& group, std::uint32_t step)
        : runs_(runs), table_(table), step_(step) {
        const auto is_hit = [&](std::uint32_t run) { return runs.all[run].storage_seconds > 0; };
        std::vector<std::pair<double, double>> steps;
        for (const Series* series : group) {
            Sides sides{series, {}, {}};
            for (const Day& day : series->days) {
                if (std::ranges::none_of(table.runs_of(day), is_hit)) {
                    (day.number < step ? sides.before : sides.after).push_back(day);
                }
            }
            if (sides.weight() > 0) {
                sides.usual_pace = median_of(sides.before, &Day::pace);
                steps.emplace_back(sides.step(), sides.weight());
                all_.push_back(std::move(sides));
            }
        }
        size_ = steps.empty() ? 0 : weighted_median(std::move(steps));
    }

    /// `tries` is the number of groups that are tested.
    [[nodiscard]] bool passes(std::size_t tries) const {
        // Each group's best day was chosen among many, of which about so many are independent.
        constexpr double days_tried = 10;
        return size_ >= std::log(least_factor) && costs_time() && lasts() &&
               chance() * days_tried * static_cast<double>(tries) <= chance_of_false_regression;
    }

    /// Those whose own runs show at least half of the step.
    [[nodiscard]] std::pair<std::vector<std::uint32_t>, std::size_t> slower_programs() const {
        std::map<std::uint32_t, std::vector<std::pair<double, double>>> steps;
        for (const Sides& sides : all_) {
            steps[sides.series->program].emplace_back(sides.step(), sides.weight());
        }
        std::vector<std::uint32_t> slower;
        for (const auto& [program, own] : steps) {
            if (weighted_median(own) >= size_ / 2) {
                slower.push_back(program);
            }
        }
        return {slower, steps.size()};
    }

    [[nodiscard]] Regression describe(const Group& group) const {
        const Sides& fullest = *std::ranges::max_element(all_, {}, &Sides::weight);
        Regression found{.programs = slower_programs().first,
                         .file_system = fullest.series->file_system,
                         .day = table_.calendar[step_],
                         .factor = std::exp(size_),
                         .example_before = typical_run(fullest.before),
                         .example_after = typical_run(fullest.after)};
        std::map<std::uint16_t, std::array<std::size_t, 2>> causes;
        for (const Series* series : group) {
            for (const Day& day :
                 std::ranges::binary_search(found.programs, series->program) ? series->days : std::span<const Day>()) {
                for (const std::uint32_t number : table_.runs_of(day)) {
                    count(runs_.all[number], day.number >= step_, found);
                    const Run& run = runs_.all[number];
                    ++causes[run.cause == 0 ? run.lead : run.cause][day.number >= step_ ? 1 : 0];
                }
            }
        }
        for (const auto& [cause, jobs] : causes) {
            found.new_cause = 2 * jobs[1] > found.jobs && 4 * jobs[0] < found.jobs_before ? cause : found.new_cause;
        }
        return found;
    }

private:
    static void count(const Run& run, bool is_after, Regression& found) {
        ++(is_after ? found.jobs : found.jobs_before);
        found.rank_hours +=
            is_after ? run.rank_hours(run.io_seconds - run.storage_seconds) * (1 - 1 / found.factor) : 0;
        found.hits_selected_jobs = found.hits_selected_jobs || (is_after && run.is_selected);
    }

    [[nodiscard]] std::uint32_t typical_run(std::vector<Day> days) const {
        const auto middle = days.begin() + static_cast<std::ptrdiff_t>(days.size() / 2);
        std::ranges::nth_element(days, middle, {}, &Day::pace);
        return table_.runs_of(*middle)[(middle->count - 1) / 2];
    }

    [[nodiscard]] bool costs_time() const {
        std::vector<std::pair<double, double>> shares;
        for (const Sides& sides : all_) {
            const Run& run = runs_.all[typical_run(sides.after)];
            const double lost = run.io_seconds * (1 - std::exp(-size_));
            shares.emplace_back(lost >= detect::little_seconds ? share_of(lost, run.seconds) : 0, sides.weight());
        }
        return weighted_median(shares) >= detect::negligible_share_of_run / 2;
    }

    /// It has enough days, and the latest are still slow.
    [[nodiscard]] bool lasts() const {
        constexpr std::size_t latest_days = 5;
        std::map<std::uint32_t, std::vector<double>, std::greater<>> steps;
        for (const Sides& sides : all_) {
            for (const Day& day : sides.after) {
                steps[day.number].push_back(day.pace - sides.usual_pace);
            }
        }
        std::vector<double> latest;
        for (auto day = steps.begin(); day != steps.end() && latest.size() < latest_days; ++day) {
            latest.push_back(median(day->second).value_or(0));
        }
        // A few unlucky days make a median, so of few days each must be slow.
        const auto is_slow = [&](double step) { return step >= size_ / 2; };
        return latest.size() >= least_days_on_a_side &&
               (steps.size() >= 2 * least_days_on_a_side ? is_slow(median(latest).value_or(0))
                                                         : std::ranges::all_of(latest, is_slow));
    }

    /// Student's test, with the noise taken from the differences between neighbouring days.
    [[nodiscard]] double chance() const {
        // Few days may agree by luck, so the noise starts from that of a common application.
        constexpr double prior_noise = 0.3;
        constexpr double prior_freedom = 4;
        double weight = 0;
        double differences = 0;
        double sum = 0;
        for (const Sides& sides : all_) {
            weight += sides.weight();
            for (const std::vector<Day>* days : {&sides.before, &sides.after}) {
                for (std::size_t next = 1; next < days->size(); ++next, ++differences) {
                    sum += std::min<double>(std::abs((*days)[next].pace - (*days)[next - 1].pace), largest_difference);
                }
            }
        }
        // Two normal values differ by 1.13 deviations on average. Neighbouring differences overlap, and so count less.
        const double noise = share_of(sum, differences) / 1.13;
        const double freedom = 0.6 * differences + prior_freedom;
        const double variance =
            ((freedom - prior_freedom) * noise * noise + prior_freedom * prior_noise * prior_noise) / freedom;
        // A median varies 1.25 times as much as a mean.
        const double t = size_ * std::sqrt(weight / variance) / 1.25;
        return std::erfc(std::sqrt(freedom * std::log1p(t * t / freedom)) / std::numbers::sqrt2) / 2;
    }

    const Runs& runs_;
    const SeriesTable& table_;
    std::uint32_t step_;
    std::vector<Sides> all_;
    /// The logarithm of the factor.
    double size_ = 0;
};

class RegressionFinder {
public:
    RegressionFinder(const Runs& runs, const SeriesTable& table) : runs_(runs), table_(table) {
        for (const Series& series : table.series) {
            if (series.days.size() > 1) {
                groups_[0][series.file_system].push_back(&series);
                groups_[1][runs.programs[series.program].application].push_back(&series);
                groups_[2][series.program].push_back(&series);
            }
        }
    }

    /// The widest scope first, so that no user is blamed for what happened to all.
    std::vector<Regression> find() && {
        using enum Regression::Scope;
        constexpr std::array scopes{file_system, application, program};
        for (std::size_t level = 0; level < scopes.size(); ++level) {
            for (auto& [number, group] : groups_[level]) {
                std::erase_if(group, [&](const Series* series) { return explained_.contains(series); });
                test(group, scopes[level]);
            }
        }
        std::ranges::stable_sort(found_, std::greater(), &Regression::rank_hours);
        return std::move(found_);
    }

private:
    [[nodiscard]] bool is_wide_enough(const StepTest& step, Regression::Scope scope) const {
        const auto [slower, compared] = step.slower_programs();
        std::set<std::uint32_t> users;
        std::set<std::uint32_t> applications;
        for (const std::uint32_t program : slower) {
            users.insert(runs_.programs[program].user);
            applications.insert(runs_.programs[program].application);
        }
        const std::size_t unrelated = std::min(users.size(), applications.size());
        return scope == Regression::Scope::program ||
               (2 * slower.size() > compared &&
                (scope == Regression::Scope::application ? users.size() >= 2 : unrelated >= 3));
    }

    void test(const Group& group, Regression::Scope scope) {
        const bool has_one_program =
            std::ranges::all_of(group, [&](const Series* series) { return series->program == group[0]->program; });
        const bool is_tried = !group.empty() && (scope == Regression::Scope::program || !has_one_program);
        const std::optional<std::uint32_t> day = is_tried ? likeliest_step(group) : std::nullopt;
        if (!day) {
            return;
        }
        const StepTest step(runs_, table_, group, *day);
        if (step.passes(groups_[1].size() + groups_[2].size()) && is_wide_enough(step, scope)) {
            Regression& found = found_.emplace_back(step.describe(group));
            found.scope = scope;
            explained_.insert(group.begin(), group.end());
        }
    }

    const Runs& runs_;
    const SeriesTable& table_;
    std::array<std::map<std::uint32_t, Group>, 3> groups_;
    std::set<const Series*> explained_;
    std::vector<Regression> found_;
};

} // namespace

std::vector<Regression> find_regressions(const Runs& runs, const SeriesTable& table) {
    return RegressionFinder(runs, table).find();
}

} // namespace iosage::fleet
