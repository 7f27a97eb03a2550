#pragma once

#include "explore/aggregate_builder.h"
#include "explore/explore.h"
#include "support/checks.h"
#include "support/trace_builder.h"

namespace iosage::testing {

inline Aggregate aggregate_of(const Trace& trace, const Binning& binning = {}, unsigned threads = 0) {
    AggregateBuilder builder(binning);
    return builder.build(scan(trace, {builder.observer()}, threads));
}

inline Exploration explored(const Aggregate& aggregate, const Query& query = {},
                            const std::vector<std::string>& rule_files = {}) {
    return explore(aggregate, query, load_rule_book({}, rule_files, shipped().cards()), shipped().cards());
}

inline std::vector<std::string> finding_ids(const Exploration& exploration) {
    std::vector<std::string> ids(exploration.findings.size());
    std::transform(exploration.findings.begin(), exploration.findings.end(), ids.begin(),
                   [](const Bottleneck& finding) { return finding.id; });
    return ids;
}

/// The first subject of a view whose name ends so; fails the test if there is none.
inline Subject subject_of(const Exploration& exploration, const std::string& view_name, const std::string& ending) {
    for (const View& view : exploration.views) {
        for (const Subject& subject : view.subjects) {
            if (view.name == view_name && subject.name.ends_with(ending)) {
                return subject;
            }
        }
    }
    ADD_FAILURE() << "no " << view_name << " " << ending;
    return {};
}

} // namespace iosage::testing
