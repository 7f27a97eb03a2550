#include "explore/compared_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/numbering.h"
#include "base/statistics.h"
#include "base/text.h"
#include "explore/exploration.h"

namespace iosage::explore {
namespace {

constexpr double count_tolerance = 0.1;
/// In points of the share of all calls.
constexpr double share_tolerance = 0.05;
/// How far a call may move on average, as a share of the run, and how much its period may change.
constexpr double shift_tolerance = 0.15;
constexpr double period_tolerance = 0.15;
/// Fewer calls than this have no timing to speak of.
constexpr double fewest_timed_calls = 10;

/// Whether the least and the greatest differ by more than the tolerance, and than chance gives for so few.
bool counts_differ(const CallAcrossRuns& call) {
    const auto [least, most] = std::ranges::minmax_element(call.runs, {}, &TimeSeries::calls);
    return most->calls - least->calls > std::max(count_tolerance * most->calls, 2 * std::sqrt(most->calls));
}

bool shares_differ(const CallAcrossRuns& call, const std::vector<double>& totals) {
    std::vector<double> shares(totals.size());
    for (std::size_t run = 0; run < totals.size(); ++run) {
        shares[run] = share_of(call.runs[run].calls, totals[run]);
    }
    const auto [least, most] = std::ranges::minmax(shares);
    return most - least > std::max(share_tolerance, 2 * std::sqrt(share_of(most, std::ranges::max(totals))));
}

/// The share of the calls that have been made at some share of the run.
double done_at(const TimeSeries& series, double moment) {
    const double place = moment * static_cast<double>(series.counts.size());
    double done = 0;
    for (std::size_t bin = 0; bin < series.counts.size(); ++bin) {
        done += series.counts[bin] * std::clamp(place - static_cast<double>(bin), 0.0, 1.0);
    }
    return done / series.calls;
}

/// The area between the earliest and the latest run's progress. For two, that is the earth mover's distance.
double shift_between(const std::vector<const TimeSeries*>& runs) {
    constexpr int steps = 50;
    double area = 0;
    std::vector<double> done(runs.size());
    for (int step = 0; step < steps; ++step) {
        std::ranges::transform(runs, done.begin(),
                               [&](const TimeSeries* run) { return done_at(*run, (step + 0.5) / steps); });
        area += (std::ranges::max(done) - std::ranges::min(done)) / steps;
    }
    return area;
}

/// With very few or very many bursts, it is a matter of chance whether a period is seen.
bool is_clearly_periodic(const TimeSeries* run) {
    return run->rhythm.bursts >= 5 && run->rhythm.bursts <= 32;
}

bool timings_differ(const CallAcrossRuns& call) {
    std::vector<const TimeSeries*> runs;
    std::vector<double> periods;
    for (const TimeSeries& run : call.runs) {
        if (run.calls >= fewest_timed_calls && run.rhythm.kind != Rhythm::Kind::unknown) {
            runs.push_back(&run);
            if (const auto period = run.rhythm.period_seconds) {
                periods.push_back(*period);
            }
        }
    }
    if (runs.size() < 2) {
        return false;
    }
    return shift_between(runs) > shift_tolerance ||
           (periods.size() < runs.size() && std::ranges::any_of(runs, is_clearly_periodic)) ||
           (!periods.empty() && std::ranges::min(periods) < (1 - period_tolerance) * std::ranges::max(periods));
}

} // namespace

std::vector<std::string> Agreement::differing(bool CallAcrossRuns::* aspect) const {
    std::vector<std::string> names;
    for (const CallAcrossRuns& call : calls) {
        if (call.*aspect) {
            names.push_back(call.call);
        }
    }
    return names;
}

bool Agreement::holds() const {
    return std::ranges::none_of(calls, [](const CallAcrossRuns& call) {
        return call.differs_in_count || call.differs_in_share || call.differs_in_timing;
    });
}

Agreement compare_runs(const std::vector<Characterisation>& runs) {
    Agreement agreement;
    Numbering names;
    std::vector<double> totals(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const CallSeries& series : runs[run].calls) {
            const std::uint32_t number = names.number_of(series.call);
            if (number == agreement.calls.size()) {
                agreement.calls.push_back({series.call, std::vector<TimeSeries>(runs.size())});
            }
            agreement.calls[number].runs[run] = series.whole;
            totals[run] += series.whole.calls;
        }
    }
    for (CallAcrossRuns& call : agreement.calls) {
        call.differs_in_count = counts_differ(call);
        call.differs_in_share = shares_differ(call, totals);
        call.differs_in_timing = timings_differ(call);
    }
    std::ranges::stable_sort(agreement.calls, std::greater<>(), [](const CallAcrossRuns& call) {
        return std::ranges::max_element(call.runs, {}, &TimeSeries::calls)->calls;
    });
    return agreement;
}

void RunCollector::add(const std::string& path, const Exploration& exploration) {
    const formats::RunLabel label = formats::label_of_run(path);
    Entry entry{label,
                {label.number ? label.text() : path, path, exploration.workload.runtime_seconds,
                 exploration.workload.totals.calls(), std::nullopt},
                exploration.character ? *exploration.character : Characterisation()};
    if (exploration.resemblance) {
        entry.run.resemblance = *exploration.resemblance;
    }
    for (CallSeries& call : entry.character.calls) {
        call.by_node = {};
    }
    for (const std::string& warning : exploration.warnings) {
        warnings_[warning].push_back(entry.run.name);
    }
    selection_ = exploration.selection;
    const std::string set = label.application + (label.case_name.empty() ? "" : "/") + label.case_name;
    sets_[as_one_set_ || !label.number ? "" : set].push_back(std::move(entry));
}

ComparedRuns RunCollector::compare() && {
    ComparedRuns compared{selection_, {}, {}};
    std::size_t run_count = 0;
    for (auto& [name, entries] : sets_) {
        if (!name.empty()) {
            std::ranges::stable_sort(entries, {}, &Entry::label);
        }
        RunSet& set = compared.sets.emplace_back(RunSet{name, {}, {}});
        std::vector<Characterisation> characters;
        for (Entry& entry : entries) {
            entry.run.first_node = entry.character.first_node;
            set.runs.push_back(std::move(entry.run));
            characters.push_back(std::move(entry.character));
        }
        set.agreement = compare_runs(characters);
        run_count += entries.size();
    }
    for (const auto& [warning, runs] : warnings_) {
        compared.warnings.push_back(
            fmt::format("in {}, {}", runs.size() == run_count ? "all runs" : join(runs, " and "), warning));
    }
    return compared;
}

} // namespace iosage::explore
