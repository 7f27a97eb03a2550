#pragma once

#include "core/settings.h"
#include "explore/aggregate/aggregate_builder.h"
#include "explore/explore.h"
#include "formats/inputs/inputs.h"
#include "support/mpi/team.h"

namespace iosage::explore {

struct ExploreRequest {
    Binning binning;
    Query query;
    std::vector<std::string> rule_files;
    /// A grouping from the command line, if it has groups.
    Grouping grouping{"group", {}};
    /// A folder of labelled runs, among which to find the application; empty for none.
    std::string like;
    /// Use a log's counters even if it has DXT.
    bool only_counters = false;
    bool use_cache = true;
    bool anonymise = false;
    /// The ranks that this process leads, if any.
    mpi::Team* team = nullptr;
};

/// Explores one job: a trace, a log, or the logs of its processes. A log that cannot be read among several is
/// left out and added to `errors`.
Exploration explore_job(const formats::InputList& inputs, const ExploreRequest& request, const Settings& settings,
                        std::vector<Error>& errors);

/// Reads the same job once, and keeps its aggregate for any number of queries, from any threads.
std::function<Exploration(const Query&)> keep_job(const formats::InputList& inputs, const ExploreRequest& request,
                                                  const Settings& settings, std::vector<Error>& errors);

/// Whether the inputs are several whole traces, and so no single job.
bool are_several_runs(const formats::InputList& inputs);

struct ComparedRuns;
/// Compares the runs of each application and case, or with `as_one_set` all of them. A run that cannot be read is
/// left out and added to `errors`.
ComparedRuns explore_runs(const formats::InputList& inputs, bool as_one_set, const ExploreRequest& request,
                          const Settings& settings, std::vector<Error>& errors);

} // namespace iosage::explore
