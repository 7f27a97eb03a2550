#include "workflow/earlier_starts.h"

#include "base/statistics.h"

namespace iosage::workflow {

void EarlierStarts::put_in_order() {
    const std::vector<Task>& tasks = analysis_.workflow.tasks;
    // A trace rounds durations to the second.
    tolerance_ = std::min(1.0, 1e-3 * analysis_.makespan.value_or(0));
    for (Index index = 0; index < tasks.size(); ++index) {
        if (const Task& task = tasks[index]; task.state != TaskState::failed && task.start) {
            const double start = analysis_.starts[index];
            endings_.push_back({static_cast<Index>(visits_.size())});
            visits_.push_back({index, start - task.queue_seconds.value_or(0), start + task.held_seconds()});
        }
    }
    std::ranges::stable_sort(visits_, {}, &Visit::submit);
    std::ranges::stable_sort(endings_, {}, [&](const Ending& ending) { return visits_[ending.visit].end; });
    std::size_t submitted = 0;
    for (std::size_t ended = 0; ended < endings_.size(); ++ended) {
        const double end = visits_[endings_[ended].visit].end;
        while (submitted < visits_.size() && visits_[submitted].submit < end - tolerance_) {
            ++submitted;
        }
        endings_[ended].leaves_none_running = submitted <= ended + 1;
    }
}

double EarlierStarts::along_chains(const std::vector<double>& saved) {
    if (!analysis_.starts_are_recorded || analysis_.workflow.has_dependencies) {
        return 0;
    }
    if (visits_.empty()) {
        put_in_order();
    }
    std::vector<double> ends(visits_.size());
    auto ending = endings_.begin();
    double latest = 0;
    double sooner = 0;
    for (Index place = 0; place < visits_.size(); ++place) {
        const Visit& visit = visits_[place];
        for (; ending->visit < place && visits_[ending->visit].end <= visit.submit + tolerance_; ++ending) {
            latest = std::max(latest, ends[ending->visit]);
            sooner = visits_[ending->visit].end - (ending->leaves_none_running ? latest : ends[ending->visit]);
        }
        ends[place] = visit.end - sooner - saved[visit.task];
    }
    return std::max(0.0, visits_[endings_.back().visit].end - std::ranges::max(ends));
}

double EarlierStarts::in_waves(const std::vector<double>& saved, const std::vector<Index>& tasks) {
    if (!analysis_.starts_are_recorded) {
        return 0;
    }
    if (shares_.empty()) {
        const std::vector<double> runtimes = runtimes_of(analysis_.workflow);
        std::vector<Interval> intervals;
        intervals.reserve(runtimes.size());
        for (std::size_t task = 0; task < runtimes.size(); ++task) {
            intervals.push_back({analysis_.starts[task], analysis_.starts[task] + runtimes[task]});
        }
        shares_ = shared_seconds(intervals);
    }
    double seconds = 0;
    for (const Index task : tasks) {
        seconds += shares_[task] * share_of(saved[task], analysis_.workflow.tasks[task].held_seconds());
    }
    return seconds;
}

} // namespace iosage::workflow
