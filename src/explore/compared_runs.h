#pragma once

#include <map>
#include <vector>

#include "explore/character/character.h"
#include "explore/character/resemblance.h"
#include "formats/run_label.h"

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

/// Runs that are meant to be alike.
struct RunSet {
    struct Run {
        std::string name;
        std::string source;
        std::optional<double> runtime_seconds;
        double calls = 0;
        /// Only if labelled runs were given.
        std::optional<Resemblance> resemblance;
        /// Only if it has several nodes.
        std::optional<FirstNode> first_node{};
    };

    /// "gromacs/water"; empty for runs that were named one by one, or lie in no tree of runs.
    std::string name;
    std::vector<Run> runs;
    Agreement agreement;
};

struct ComparedRuns {
    /// The filters in force, in words; empty if there are none.
    std::string selection;
    std::vector<RunSet> sets;
    std::vector<std::string> warnings;
};

/// Sorts runs into sets by their application and case, and keeps no more of each than the comparison needs.
class RunCollector {
public:
    explicit RunCollector(bool as_one_set) : as_one_set_(as_one_set) {}

    void add(const std::string& path, const Exploration& exploration);
    ComparedRuns compare() &&;

private:
    struct Entry {
        formats::RunLabel label;
        RunSet::Run run;
        Characterisation character;
    };

    bool as_one_set_;
    std::string selection_;
    std::map<std::string, std::vector<Entry>> sets_;
    /// Each warning with the runs that give it.
    std::map<std::string, std::vector<std::string>> warnings_;
};

} // namespace iosage::explore
