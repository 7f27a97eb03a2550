#pragma once

#include "workflow/analysis.h"

namespace iosage::workflow {

/// A replay with the recorded starts misses that a quicker task lets later ones start sooner. These are two estimates
/// with that effect, for runs with start times. Each takes what every task would save.
class EarlierStarts {
public:
    explicit EarlierStarts(const Analysis& analysis) : analysis_(analysis) {}

    /// As if each task had waited for the one that ended last before its submission, or for all earlier ones if that
    /// left none running. It stands in for the graph where the input has none.
    double along_chains(const std::vector<double>& saved);

    /// For tasks that take turns on too few cores: each saves the same part of its share of the run as of its own time.
    double in_waves(const std::vector<double>& saved, const std::vector<Index>& tasks);

private:
    struct Visit {
        Index task = 0;
        double submit = 0;
        double end = 0;
    };
    struct Ending {
        /// Into `visits_`.
        Index visit = 0;
        bool leaves_none_running = false;
    };

    void put_in_order();

    const Analysis& analysis_;
    /// Each is made when it is first needed. The visits are in the order of submission.
    std::vector<Visit> visits_;
    std::vector<Ending> endings_;
    std::vector<double> shares_;
    double tolerance_ = 0;
};

} // namespace iosage::workflow
