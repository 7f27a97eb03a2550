#include "explore/phases.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <span>

#include "base/id_index.h"
#include "base/statistics.h"
#include "base/units.h"
#include "core/period.h"

namespace iosage::explore {
namespace {

/// A time bin or a phase with less than this of the typical one's activity is background, such as a log.
constexpr double background = 0.05;
/// A pause shorter than this much of the typical one does not end a phase.
constexpr double short_pause = 0.15;
/// A process has finished a phase when it has done this much of its own part.
constexpr double nearly_all = 0.95;
constexpr std::size_t most_stragglers = 10;

/// From a time bin up to another.
struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;
    double weight = 0;
};

/// The value such that the greater ones make up half of the sum. Unlike the median, it ignores any number of tiny ones.
double typical(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    double left = std::accumulate(values.begin(), values.end(), 0.0) / 2;
    for (const double value : values) {
        left -= value;
        if (left <= 0) {
            return value;
        }
    }
    return 0;
}

/// Bytes and time count alike, so that a storm of metadata calls is a phase too. Calls stand in for unknown time.
class Scale {
public:
    explicit Scale(const Timeline& timeline)
        : effort_(timeline.has_seconds ? &ProcessBin::seconds : &ProcessBin::calls) {
        for (const ProcessBin& process_bin : timeline.process_bins) {
            bytes_ += process_bin.bytes_read + process_bin.bytes_written;
            all_effort_ += process_bin.*effort_;
        }
    }
    [[nodiscard]] double weigh(const ProcessBin& process_bin) const {
        return share_of(process_bin.bytes_read + process_bin.bytes_written, bytes_) +
               share_of(process_bin.*effort_, all_effort_);
    }

private:
    double ProcessBin::* effort_;
    double bytes_ = 0;
    double all_effort_ = 0;
};

std::vector<Stretch> find_stretches(const std::vector<double>& activity) {
    const double least = background * typical(activity);
    std::vector<Stretch> runs;
    for (std::size_t bin = 0; bin < activity.size(); ++bin) {
        if (activity[bin] > least) {
            Stretch& run = !runs.empty() && runs.back().end == bin ? runs.back() : runs.emplace_back(Stretch{bin});
            run.end = bin + 1;
            run.weight += activity[bin];
        }
    }
    std::vector<double> pauses;
    for (std::size_t index = 1; index < runs.size(); ++index) {
        pauses.push_back(static_cast<double>(runs[index].begin - runs[index - 1].end));
    }
    const double longest_within = std::max(1.0, short_pause * typical(pauses));
    std::vector<Stretch> stretches;
    for (const Stretch& run : runs) {
        if (stretches.empty() || static_cast<double>(run.begin - stretches.back().end) > longest_within) {
            stretches.push_back({run.begin});
        }
        stretches.back().end = run.end;
        stretches.back().weight += run.weight;
    }
    std::vector<double> weights(stretches.size());
    std::ranges::transform(stretches, weights.begin(), &Stretch::weight);
    std::erase_if(stretches, [least_weight = background * typical(weights)](const Stretch& stretch) {
        return stretch.weight < least_weight;
    });
    return stretches;
}

/// One giant phase, often the start, would make all others look like background.
std::vector<Stretch> find_all_stretches(std::vector<double> activity) {
    std::vector<Stretch> stretches = find_stretches(activity);
    const double total = std::accumulate(activity.begin(), activity.end(), 0.0);
    const auto dominant =
        std::ranges::find_if(stretches, [&](const Stretch& stretch) { return stretch.weight > total / 2; });
    if (dominant == stretches.end() || total - dominant->weight < background * total) {
        return stretches;
    }
    const std::span within = std::span(activity).subspan(dominant->begin, dominant->end - dominant->begin);
    std::fill(within.begin(), within.end(), 0.0);
    std::fill(within.begin(), within.end(), typical(activity));
    std::vector<Stretch> finer = find_stretches(activity);
    const auto holds_dominant = [&](const Stretch& stretch) {
        return stretch.begin <= dominant->begin && stretch.end >= dominant->end;
    };
    if (finer.size() > 2 && std::ranges::any_of(finer, holds_dominant)) {
        return finer;
    }
    return stretches;
}

std::vector<double> values_in(const std::map<std::uint32_t, double>& by_process) {
    const auto values = std::views::values(by_process);
    return {values.begin(), values.end()};
}

/// When each process that took part had nearly finished, in time bins. `process_bins` run up to the next phase.
std::map<std::uint32_t, double> finishing_times(std::span<const ProcessBin> process_bins, const Scale& scale) {
    IdIndex index;
    std::vector<double> left;
    for (const ProcessBin& process_bin : process_bins) {
        const std::uint32_t number = index.insert(process_bin.process);
        left.resize(index.size());
        left[number] += nearly_all * scale.weigh(process_bin);
    }
    std::ranges::replace_if(left, [least = background * typical(left)](double work) { return work < least; }, 0.0);
    std::vector<const ProcessBin*> last(left.size());
    for (const ProcessBin& process_bin : process_bins) {
        if (const std::uint32_t number = index.insert(process_bin.process); left[number] > 0) {
            left[number] -= scale.weigh(process_bin);
            last[number] = &process_bin;
        }
    }
    std::map<std::uint32_t, double> times;
    for (const ProcessBin* process_bin : last) {
        if (process_bin != nullptr) {
            times[process_bin->process] = process_bin->bin + 1;
        }
    }
    return times;
}

/// Adds the phase's stragglers, and lengthens it to the last of them. A process that pauses, and later does
/// something else, is none.
void find_stragglers(std::span<const ProcessBin> process_bins, const std::map<std::uint32_t, double>& finished,
                     const Timeline& timeline, Stretch& stretch, std::map<std::uint32_t, Straggler>& stragglers) {
    // Among fewer, there is no majority for one process to lag behind.
    constexpr std::size_t fewest_processes = 4;
    const std::vector<double> times = values_in(finished);
    const double usual = median(times).value_or(0);
    std::map<std::uint32_t, double> late = finished;
    std::erase_if(late, [&](const auto& entry) {
        return entry.second < usual + std::max(2.0, usual - static_cast<double>(stretch.begin));
    });
    if (times.size() < fewest_processes || late.size() * 4 > times.size()) {
        return;
    }
    std::map<std::uint32_t, double> busy_bins;
    for (const ProcessBin& process_bin : process_bins) {
        if (const auto entry = late.find(process_bin.process);
            entry != late.end() && process_bin.bin >= usual && process_bin.bin < entry->second) {
            busy_bins[process_bin.process] += timeline.has_seconds ? process_bin.seconds / timeline.bin_seconds : 1;
        }
    }
    for (const auto& [process, time] : late) {
        if (busy_bins[process] >= (time - usual) / 2) {
            Straggler& straggler = stragglers[process];
            straggler = {timeline.processes[process], straggler.phases + 1,
                         straggler.late_seconds + (time - usual) * timeline.bin_seconds};
            stretch.end = std::max(stretch.end, static_cast<std::size_t>(time));
        }
    }
}

} // namespace

Phases find_phases(const Timeline& timeline) {
    const Scale scale(timeline);
    std::vector<double> activity(timeline.bins);
    for (const ProcessBin& process_bin : timeline.process_bins) {
        activity[process_bin.bin] += scale.weigh(process_bin);
    }
    std::vector<Stretch> stretches = find_all_stretches(std::move(activity));
    const auto process_bins_in = [&](std::size_t begin, std::size_t end) {
        const auto first_of = [&](std::size_t bin) {
            return std::ranges::partition_point(timeline.process_bins,
                                                [&](const ProcessBin& process_bin) { return process_bin.bin < bin; });
        };
        return std::span(first_of(begin), first_of(end));
    };
    Phases phases;
    std::map<std::uint32_t, Straggler> stragglers;
    for (std::size_t index = 0; index < stretches.size(); ++index) {
        Stretch& stretch = stretches[index];
        const auto until_next =
            process_bins_in(stretch.begin, index + 1 < stretches.size() ? stretches[index + 1].begin : timeline.bins);
        const auto finished = finishing_times(until_next, scale);
        find_stragglers(until_next, finished, timeline, stretch, stragglers);
        Phase phase{static_cast<double>(stretch.begin) * timeline.bin_seconds,
                    static_cast<double>(stretch.end) * timeline.bin_seconds, 0, 0, finished.size()};
        for (const ProcessBin& process_bin : process_bins_in(stretch.begin, stretch.end)) {
            phase.bytes_read += process_bin.bytes_read;
            phase.bytes_written += process_bin.bytes_written;
        }
        phases.list.push_back(phase);
    }
    // A job's input and its last output are often out of step.
    phases.period_seconds =
        find_period(intervals_between(phases.list),
                    {.tolerance = 0.15, .slack = 1.01 * timeline.bin_seconds, .least_share = 2.0 / 3});
    for (const auto& [process, straggler] : stragglers) {
        // Less is lost in the noise of a run.
        if (straggler.late_seconds >= 0.02 * timeline.bin_seconds * static_cast<double>(timeline.bins)) {
            phases.stragglers.push_back(straggler);
        }
    }
    std::ranges::stable_sort(phases.stragglers, std::greater(), &Straggler::late_seconds);
    phases.stragglers.resize(std::min(phases.stragglers.size(), most_stragglers));
    return phases;
}

std::string describe_when(const Phases& phases, double run_seconds) {
    if (phases.list.empty()) {
        return "";
    }
    std::vector<double> lengths(phases.list.size());
    std::ranges::transform(phases.list, lengths.begin(), [](const Phase& phase) { return phase.end - phase.start; });
    const double start = phases.list.front().start;
    const double end = run_seconds > start ? std::min(phases.list.back().end, run_seconds) : phases.list.back().end;
    std::string span =
        fmt::format("from {} to {}", start > 0 ? format_seconds(start) : "the start", format_seconds(end));
    if (std::accumulate(lengths.begin(), lengths.end(), 0.0) >= 0.8 * run_seconds) {
        return "throughout the run";
    }
    if (phases.list.size() == 1) {
        return span;
    }
    return fmt::format("in {} phases of about {}{}, {}", phases.list.size(),
                       format_seconds(median(lengths).value_or(0)),
                       phases.period_seconds ? ", every " + format_seconds(*phases.period_seconds) : "", span);
}

} // namespace iosage::explore
