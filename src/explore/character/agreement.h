#pragma once

#include <vector>

#include "explore/character/character.h"

namespace iosage::explore {

/// One call in each of several runs.
struct CallAcrossRuns {
    std::string call;
    /// One for each run; without calls where the run makes none.
    std::vector<TimeSeries> runs;
    bool differs_in_count = false;
    bool differs_in_share = false;
    bool differs_in_timing = false;
};

/// Whether runs make the same calls, as often, in the same proportions, and at the same points of the run.
struct Agreement {
    /// The most frequent first.
    std::vector<CallAcrossRuns> calls;

    /// The calls for which that is true.
    [[nodiscard]] std::vector<std::string> differing(bool CallAcrossRuns::* aspect) const;
    [[nodiscard]] bool holds() const;
};

Agreement compare_runs(const std::vector<Characterisation>& runs);

} // namespace iosage::explore
