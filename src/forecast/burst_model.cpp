#include "forecast/burst_model.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/limits.h"
#include "forecast/run.h"

namespace iosage::forecast {
namespace {

/// Cycles are kept in rows of so many, since every nth one would hide a rhythm of several.
constexpr std::size_t cycles_in_a_row = 16;
constexpr std::size_t own_cycles = 32;
constexpr double own_cycle_decay = 0.9;
/// All training cycles together weigh as much as so many of the run's own.
constexpr double training_weight = 4;

/// The one that is under way once `started` bursts have begun, without its interval.
Cycle open_cycle(std::span<const Burst> bursts, std::size_t started) {
    if (started == 0) {
        return {};
    }
    const Burst& last = bursts[started - 1];
    return {started > 1 ? last.start - bursts[started - 2].start : 0, last.length, 0};
}

/// The one that burst `index` ends.
Cycle cycle_before(std::span<const Burst> bursts, std::size_t index) {
    Cycle cycle = open_cycle(bursts, index);
    cycle.interval = bursts[index].start - (index > 0 ? bursts[index - 1].start : -1);
    return cycle;
}

/// The windows that have a later burst window at most `wait` away.
std::int64_t windows_within(const std::vector<std::vector<Burst>>& runs, std::int64_t wait) {
    std::int64_t count = 0;
    for (const std::vector<Burst>& bursts : runs) {
        std::int64_t last = 0;
        for (const Burst& burst : bursts) {
            count += std::min(burst.start - last, wait) + burst.length - 1;
            last = burst.end() - 1;
        }
    }
    return count;
}

std::optional<std::int64_t> median_wait(const std::vector<std::vector<Burst>>& runs) {
    constexpr std::int64_t longest = 2 * limits::longest_time;
    const std::int64_t all = windows_within(runs, longest);
    const auto waits = std::views::iota(std::int64_t{1}, longest + 1);
    const auto is_too_short = [&](std::int64_t wait) { return windows_within(runs, wait) < all - all / 2; };
    return all > 0 ? std::optional(*std::ranges::partition_point(waits, is_too_short)) : std::nullopt;
}

double likeness(const Cycle& known, const Cycle& present) {
    if ((known.length == 0) != (present.length == 0)) {
        return 1e-4;
    }
    if (known.previous == 0 || present.previous == 0) {
        return known.previous == present.previous ? 1 : 0.2;
    }
    const auto [shorter, longer] = std::minmax(known.previous, present.previous);
    return 0.05 + std::pow(static_cast<double>(shorter) / static_cast<double>(longer), 4);
}

struct WeightedCycle {
    Cycle cycle;
    double weight;
};

/// Of the values above `bound`.
std::optional<std::int64_t> median_above(std::vector<WeightedCycle> cycles, std::int64_t Cycle::* field,
                                         std::int64_t bound) {
    std::erase_if(cycles, [&](const WeightedCycle& known) { return known.cycle.*field <= bound; });
    std::ranges::stable_sort(cycles, {}, [&](const WeightedCycle& known) { return known.cycle.*field; });
    double left = 0;
    for (const WeightedCycle& known : cycles) {
        left += known.weight / 2;
    }
    for (const auto& [cycle, weight] : cycles) {
        left -= weight;
        if (left <= 0) {
            return cycle.*field;
        }
    }
    return std::nullopt;
}

} // namespace

BurstModel fit_bursts(const Runs& runs, const BurstSettings& settings) {
    BurstModel model{settings.window ? *settings.window : suitable_window(runs), settings.threshold,
                     !settings.threshold};
    std::vector<Windows> windows;
    for (const Run* run : runs) {
        windows.push_back(count_windows(*run, model.window));
    }
    model.threshold = settings.threshold ? settings.threshold : automatic_threshold(windows);
    if (!model.threshold) {
        return model;
    }
    std::vector<std::vector<Burst>> bursts;
    std::vector<Stretch> whole;
    std::vector<double> intervals;
    for (const Windows& run : windows) {
        const std::vector<Burst>& own = bursts.emplace_back(find_bursts(run, *model.threshold));
        whole.push_back({bursts.size() - 1, 0, own.size()});
        model.training_bursts += own.size();
        std::ranges::copy(intervals_between(own), std::back_inserter(intervals));
    }
    for (const Stretch& stretch : sample_stretches(std::move(whole), cycles_in_a_row, limits::forecast_cycles)) {
        for (std::size_t index = stretch.begin; index < stretch.end; ++index) {
            model.cycles.push_back(cycle_before(bursts[stretch.stream], index));
        }
    }
    model.median_wait = median_wait(bursts);
    model.period = find_period(std::move(intervals), burst_period);
    return model;
}

std::optional<std::int64_t> predict_wait(const BurstModel& model, std::span<const Burst> past, std::int64_t now,
                                         Learning learning) {
    const Cycle present = open_cycle(past, past.size());
    std::vector<WeightedCycle> known;
    known.reserve(model.cycles.size() + own_cycles);
    const double each = std::min(1.0, training_weight / static_cast<double>(model.cycles.size() + 1));
    for (const Cycle& cycle : model.cycles) {
        known.push_back({cycle, each * likeness(cycle, present)});
    }
    double recency = 1;
    for (std::size_t age = 0; learning == Learning::online && age < std::min(past.size(), own_cycles); ++age) {
        const Cycle cycle = cycle_before(past, past.size() - 1 - age);
        known.push_back({cycle, recency * likeness(cycle, present)});
        recency *= own_cycle_decay;
    }
    if (known.empty()) {
        return std::nullopt;
    }
    const std::int64_t elapsed = now - (past.empty() ? -1 : past.back().start);
    // A burst that has outlasted all known ones is taken to go on.
    if (!past.empty() && now < past.back().end() && median_above(known, &Cycle::length, elapsed) != elapsed + 1) {
        return 1;
    }
    if (const auto interval = median_above(known, &Cycle::interval, elapsed)) {
        return *interval - elapsed;
    }
    // The longer a burst is overdue, the less likely it is to come soon.
    std::int64_t longest = 0;
    for (const WeightedCycle& cycle : known) {
        longest = std::max(longest, cycle.cycle.interval);
    }
    return std::max<std::int64_t>(elapsed - longest, 1);
}

} // namespace iosage::forecast
