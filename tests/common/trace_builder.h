#pragma once

#include <map>

#include "core/events.h"

namespace iosage::testing {

struct TracedCall {
    std::string call;
    std::string file{};
    double start = 0;
    double seconds = 0.001;
    std::int64_t size = 0;
    std::int64_t offset = unknown_offset;
    EventLayer layer = EventLayer::posix;
    std::int64_t thread = 0;
    std::int32_t descriptor = -1;
    Whence whence = Whence::start;
    bool appends = false;
    bool failed = false;
};

/// A trace in memory, with a part per rank.
class TraceBuilder final : public Trace {
public:
    explicit TraceBuilder(double run_seconds = 100) {
        details.source = "constructed";
        details.job.runtime_seconds = run_seconds;
    }

    TraceBuilder& add(std::int64_t rank, const TracedCall& step);
    /// One call after another, each starting when the one before has ended.
    TraceBuilder& repeat(std::int64_t rank, int count, TracedCall step);

    [[nodiscard]] std::vector<std::string> files() const override { return {}; }
    [[nodiscard]] std::size_t part_count() const override { return ranks_.size(); }
    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override;

    TraceInfo& details = info_;

private:
    std::map<std::int64_t, std::vector<TracedCall>> ranks_;
};

} // namespace iosage::testing
