#include "forecast/windows.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/statistics.h"

namespace iosage::forecast {
namespace {

/// Shorter windows place a burst more exactly, but their counts are more a matter of chance.
constexpr double calls_per_window = 20;
constexpr double fewest_windows = 50;
constexpr double most_windows = 1000;
/// The first tenth of a run, and at least its first window, has no say in the threshold.
constexpr std::int64_t start_up_divisor = 10;

/// An order statistic of sorted values and `zeros` more. Interpolating would let one huge spike drag it along.
double quantile(std::span<const std::int64_t> sorted, std::int64_t zeros, double share) {
    const auto last = static_cast<std::int64_t>(sorted.size()) + zeros - 1;
    const std::int64_t place = static_cast<std::int64_t>(share * static_cast<double>(last)) - zeros;
    return place < 0 ? 0 : static_cast<double>(sorted[static_cast<std::size_t>(place)]);
}

std::optional<std::int64_t> threshold_above(double typical, std::span<const std::int64_t> sorted) {
    // Twice the typical count, and beyond what chance does to it.
    const double floor = std::max(2 * typical, typical + 4 * std::sqrt(std::max(typical, 1.0)));
    const auto first =
        std::ranges::partition_point(sorted, [&](auto calls) { return static_cast<double>(calls) < floor; });
    if (first == sorted.end()) {
        return std::nullopt;
    }
    // The percentile misses bursts that fill under a twentieth of the windows.
    const double height = std::max(quantile(sorted, 0, 0.95), quantile({first, sorted.end()}, 0, 0.5));
    return static_cast<std::int64_t>(std::ceil(std::max(floor, (typical + height) / 2)));
}

} // namespace

Windows count_windows(const Run& run, Nanoseconds length) {
    const auto add = [](std::vector<Windows::BusyWindow>& list, Windows::BusyWindow more) {
        if (list.empty() || list.back().index != more.index) {
            list.push_back(more);
        } else {
            list.back().calls += more.calls;
        }
    };
    std::vector<Windows::BusyWindow> parts;
    for (const CallStream& stream : run.streams) {
        for (const TimedCall& call : stream.calls) {
            add(parts, {call.time / length, call.count});
        }
    }
    std::ranges::sort(parts, {}, &Windows::BusyWindow::index);
    Windows windows{run.duration() / length + 1, {}};
    for (const Windows::BusyWindow part : parts) {
        add(windows.busy, part);
    }
    return windows;
}

Nanoseconds suitable_window(const Runs& runs) {
    std::vector<double> lengths;
    for (const Run* run : runs) {
        const double windows =
            std::clamp(static_cast<double>(run->size()) / calls_per_window, fewest_windows, most_windows);
        lengths.push_back(static_cast<double>(run->duration()) / windows);
    }
    const double longest = median(lengths).value_or(0);
    Nanoseconds chosen = 1;
    for (Nanoseconds power = 1; power < limits::longest_time; power *= 10) {
        for (const Nanoseconds factor : {1, 2, 5}) {
            chosen = static_cast<double>(factor * power) <= longest ? factor * power : chosen;
        }
    }
    return chosen;
}

std::optional<std::int64_t> automatic_threshold(const std::vector<Windows>& runs) {
    std::vector<std::int64_t> counts;
    std::int64_t windows = 0;
    for (const Windows& run : runs) {
        const std::int64_t start_up = std::max<std::int64_t>(run.count / start_up_divisor, 1);
        windows += run.count - start_up;
        for (const auto [index, calls] : run.busy) {
            if (index >= start_up) {
                counts.push_back(calls);
            }
        }
    }
    if (counts.empty()) {
        return std::nullopt;
    }
    std::sort(counts.begin(), counts.end());
    const std::int64_t empty = windows - static_cast<std::int64_t>(counts.size());
    // Where bursts fill most of the time, the median is one of them.
    const auto threshold = threshold_above(quantile(counts, empty, 0.5), counts);
    return threshold ? threshold : threshold_above(quantile(counts, empty, 0.25), counts);
}

std::vector<Burst> find_bursts(const Windows& windows, std::int64_t threshold) {
    std::vector<Burst> bursts;
    for (const auto [index, calls] : windows.busy) {
        if (calls < threshold) {
            continue;
        }
        if (bursts.empty() || bursts.back().end() != index) {
            bursts.push_back({index, 0});
        }
        ++bursts.back().length;
    }
    return bursts;
}

} // namespace iosage::forecast
