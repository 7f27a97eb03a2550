#include "common/trace_builder.h"

#include <cmath>

namespace iosage::testing {

TraceBuilder& TraceBuilder::add(std::int64_t rank, const TracedCall& step) {
    ranks_[rank].push_back(step);
    return *this;
}

TraceBuilder& TraceBuilder::repeat(std::int64_t rank, int count, TracedCall step) {
    for (int done = 0; done < count; ++done) {
        add(rank, step);
        step.start += step.seconds;
    }
    return *this;
}

PartReport TraceBuilder::read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const {
    const auto& [rank, steps] = *std::next(ranks_.begin(), static_cast<std::ptrdiff_t>(part));
    const std::uint32_t process = catalogue.add_process("node" + std::to_string(rank / 4), rank);
    catalogue.set_rank(process, rank);
    EventBatcher batcher(sink);
    for (const TracedCall& step : steps) {
        batcher.add({.start = std::llround(step.start * 1e9),
                     .duration = std::llround(step.seconds * 1e9),
                     .size = step.size,
                     .offset = step.offset,
                     .thread = catalogue.add_thread(process, step.thread),
                     .file = catalogue.add_file(step.file),
                     .call = catalogue.add_call(step.call, step.layer),
                     .descriptor = step.descriptor,
                     .whence = step.whence,
                     .appends = step.appends,
                     .failed = step.failed});
    }
    batcher.flush();
    return {};
}

} // namespace iosage::testing
