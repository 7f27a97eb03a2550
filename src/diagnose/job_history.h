#pragma once

#include "detect/finding.h"
#include "explore/aggregate/aggregate.h"
#include "formats/source.h"

namespace iosage::diagnose {

/// When things happened in a job: from its events, its DXT segments or its heatmap. A log's are read on first
/// use, which a healthy job is spared. It points into the profile, and the log or trace.
class JobHistory {
public:
    /// `log` may be null.
    JobHistory(const Profile& profile, const InputFile* log) : profile_(profile), log_(log) {}
    JobHistory(const Profile& profile, const Trace& trace, explore::Aggregate of_trace)
        : profile_(profile), trace_(&trace), events_(std::move(of_trace)) {}

    /// Empty if the input does not show it.
    std::string when(const detect::JobView& job, const detect::Finding& finding);

    /// The trace, or a small log's DXT; null if there is neither.
    const Trace* events();

    /// What the HTML report of a diagnosis explores. For a log that is its counters, as DXT lacks the metadata calls.
    /// Call it last.
    explore::Aggregate overview();

private:
    void read_log();

    const Profile& profile_;
    const InputFile* log_ = nullptr;
    const Trace* trace_ = nullptr;
    std::unique_ptr<Trace> dxt_;
    std::optional<explore::Aggregate> events_;
    explore::Timeline heatmap_;
};

} // namespace iosage::diagnose
