#include "explore/character/rhythm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/statistics.h"
#include "base/units.h"
#include "core/period.h"
#include "explore/phases.h"

namespace iosage::explore {
namespace {

using Kind = Rhythm::Kind;
using Counts = std::span<const double>;

/// Fewer bins cannot tell a run's start and end from its middle.
constexpr std::size_t fewest_bins = 8;
/// The start and the end are each one of so many slices of the run.
constexpr std::size_t slices = 10;
/// Fewer of the calls than this are strays, unless they recur evenly.
constexpr double stray_share = 0.02;
/// Shorter periods and pauses, in bins, can be aliasing between a steady flow and the bins' edges.
constexpr double shortest_period = 6;
constexpr double shortest_pause = 4;
/// So many single calls at even steps are a steady flow.
constexpr std::size_t most_lone_calls = 50;

double sum(Counts counts) {
    return std::accumulate(counts.begin(), counts.end(), 0.0);
}

/// What stands out from the steady flow and its noise. The start and the end are cut down to the highest peak
/// between them, as they would make the others look like background.
Timeline peaks_of(Counts counts, Counts middle) {
    std::vector<double> sorted(middle.begin(), middle.end());
    std::sort(sorted.begin(), sorted.end());
    const double flow = sorted[sorted.size() / 5];
    const double floor = flow + 3 * std::sqrt(flow);
    Timeline timeline{.bin_seconds = 1, .bins = counts.size(), .processes = {""}};
    for (std::uint32_t bin = 0; bin < counts.size(); ++bin) {
        if (const double peak = std::min(counts[bin], sorted.back()) - floor; peak > 0) {
            timeline.process_bins.push_back({.bin = bin, .calls = peak});
        }
    }
    return timeline;
}

struct Recurrence {
    double bins = 0;
    std::size_t bursts = 0;
};

std::optional<Recurrence> find_recurrence(Counts counts, Counts middle) {
    const Timeline peaks = peaks_of(counts, middle);
    const Phases phases = find_phases(peaks);
    const std::vector<Phase>& bursts = phases.list;
    const double period = phases.period_seconds.value_or(0);
    if (period < shortest_period) {
        return std::nullopt;
    }
    std::vector<double> steps;
    std::vector<double> pauses;
    // A few bursts at random times are often roughly even, so those must be closely so.
    const PeriodRule rule{.tolerance = bursts.size() < 5 ? 0.08 : 0.15, .slack = 1};
    for (std::size_t index = 1; index < bursts.size(); ++index) {
        if (const double step = bursts[index].start - bursts[index - 1].start; rule.fits(step, period)) {
            steps.push_back(step);
            pauses.push_back(bursts[index].start - bursts[index - 1].end);
        }
    }
    const double in_peaks =
        std::accumulate(peaks.process_bins.begin(), peaks.process_bins.end(), 0.0,
                        [](double all, const ProcessBin& process_bin) { return all + process_bin.calls; });
    const bool is_flow = bursts.size() > most_lone_calls && in_peaks < 2 * static_cast<double>(bursts.size());
    if (steps.size() < 2 || sum(steps) < static_cast<double>(counts.size()) / 3 || is_flow ||
        median(pauses) < shortest_pause || in_peaks < stray_share * sum(middle)) {
        return std::nullopt;
    }
    return Recurrence{mean(steps).value_or(period), bursts.size()};
}

/// For calls that are neither confined to the run's ends nor periodic.
Kind spread_of(Counts counts) {
    const std::size_t parts = std::min(slices, counts.size());
    std::vector<std::size_t> busy;
    for (std::size_t part = 0; part < parts; ++part) {
        const std::size_t first = part * counts.size() / parts;
        if (sum(counts.subspan(first, (part + 1) * counts.size() / parts - first)) > 0) {
            busy.push_back(part);
        }
    }
    if (busy.size() * 5 >= parts * 4) {
        return Kind::throughout;
    }
    return busy.back() - busy.front() + 1 == busy.size() ? Kind::stretch : Kind::irregular;
}

Kind end_of(const Rhythm& rhythm) {
    if (std::min(rhythm.start_share, rhythm.end_share) > stray_share) {
        return Kind::start_and_end;
    }
    return rhythm.start_share > rhythm.end_share ? Kind::start : Kind::end;
}

std::string describe_series(const Rhythm& rhythm) {
    const std::string from = rhythm.from_seconds > 0 ? format_seconds(rhythm.from_seconds) : "the start";
    const std::string to = format_seconds(rhythm.to_seconds);
    switch (rhythm.kind) {
    case Kind::periodic:
        return "periodically, every " + format_seconds(rhythm.period_seconds.value_or(0));
    case Kind::throughout:
        return "throughout";
    case Kind::stretch:
        return from == to ? "at " + to : fmt::format("from {} to {}", from, to);
    default:
        return "now and then";
    }
}

} // namespace

Rhythm find_rhythm(Counts counts, double bin_seconds) {
    const double all = sum(counts);
    if (counts.size() < fewest_bins || all <= 0) {
        return {};
    }
    const std::size_t edge = (counts.size() + slices - 1) / slices;
    const Counts middle = counts.subspan(edge, counts.size() - 2 * edge);
    const auto is_busy = [](double count) { return count > 0; };
    Rhythm rhythm{
        .start_share = sum(counts.first(edge)) / all,
        .end_share = sum(counts.last(edge)) / all,
        .from_seconds = bin_seconds * static_cast<double>(std::ranges::find_if(counts, is_busy) - counts.begin()),
        .to_seconds =
            bin_seconds * static_cast<double>(counts.rend() - std::find_if(counts.rbegin(), counts.rend(), is_busy))};
    if (const auto recurrence = find_recurrence(counts, middle)) {
        rhythm.kind = Kind::periodic;
        rhythm.period_seconds = recurrence->bins * bin_seconds;
        rhythm.bursts = recurrence->bursts;
    } else {
        const Kind spread = spread_of(counts);
        rhythm.kind = spread != Kind::throughout && sum(middle) <= stray_share * all ? end_of(rhythm) : spread;
    }
    return rhythm;
}

std::string describe(const Rhythm& rhythm) {
    switch (rhythm.kind) {
    case Kind::unknown:
        return "too few periods to tell";
    case Kind::start:
        return rhythm.start_share < 1 ? "nearly all at the start" : "at the start only";
    case Kind::end:
        return rhythm.end_share < 1 ? "nearly all at the end" : "at the end only";
    case Kind::start_and_end:
        return "at the start and the end";
    default:
        break;
    }
    if (std::max(rhythm.start_share, rhythm.end_share) <= 0.5) {
        return describe_series(rhythm);
    }
    return fmt::format("mostly at the {}; also {}", rhythm.start_share > rhythm.end_share ? "start" : "end",
                       describe_series(rhythm));
}

} // namespace iosage::explore
