#pragma once

#include "common/checks.h"
#include "common/trace_builder.h"
#include "explore/aggregate/aggregate_builder.h"
#include "explore/aggregate/diagnosed_aggregate.h"
#include "explore/explore.h"

namespace iosage::testing {

inline explore::Aggregate aggregate_of(const Trace& trace, const explore::Binning& binning = {}, unsigned threads = 0) {
    explore::AggregateBuilder builder(binning);
    return builder.build(scan(trace, {builder.observer()}, threads));
}

/// With the diagnosis, whose findings an exploration places.
inline explore::Aggregate judged(explore::Aggregate aggregate, const Profile& profile) {
    detect::JobView job(profile);
    explore::attach_diagnosis(aggregate, job, shipped().judge(job));
    return aggregate;
}

inline explore::Exploration explored(const explore::Aggregate& aggregate, const explore::Query& query = {},
                                     const std::vector<std::string>& rule_files = {}) {
    return explore::explore(aggregate, query, explore::load_rule_book({}, rule_files, shipped().cards()),
                            shipped().cards());
}

inline std::vector<std::string> finding_ids(const explore::Exploration& exploration) {
    std::vector<std::string> ids(exploration.findings.size());
    std::transform(exploration.findings.begin(), exploration.findings.end(), ids.begin(),
                   [](const explore::Bottleneck& finding) { return finding.id; });
    return ids;
}

/// The first subject of a view whose name ends so; fails the test if there is none.
inline explore::Subject subject_of(const explore::Exploration& exploration, const std::string& view_name,
                                   const std::string& ending) {
    for (const explore::View& view : exploration.views) {
        for (const explore::Subject& subject : view.subjects) {
            if (view.name == view_name && subject.name.ends_with(ending)) {
                return subject;
            }
        }
    }
    ADD_FAILURE() << "no " << view_name << " " << ending;
    return {};
}

} // namespace iosage::testing
