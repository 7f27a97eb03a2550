#pragma once

#include "base/parallel.h"
#include "fleet/history/rates.h"
#include "fleet/history/regressions.h"
#include "fleet/history/slow_hours.h"

namespace iosage::fleet {

/// A store's jobs, and what only their comparison over time shows.
struct History {
    Runs runs;
    std::vector<SlowHours> slow_hours;
    std::vector<Regression> regressions;
    std::vector<StorageRate> rates;
};

/// Each on a core of its own, if there is one.
inline void run_together(const std::vector<std::function<void()>>& tasks) {
    run_in_order(tasks.size(), 0, [&](std::size_t task) {
        tasks[task]();
        return [] {};
    });
}

inline History study_history(Runs runs) {
    History history{std::move(runs), {}, {}, {}};
    const SeriesTable series = find_series(history.runs);
    history.slow_hours = find_slow_hours(history.runs);
    run_together({[&] { history.regressions = find_regressions(history.runs, series); },
                  [&] { history.rates = learn_rates(history.runs); }});
    compare_with_rates(history.runs, history.rates);
    return history;
}

} // namespace iosage::fleet
