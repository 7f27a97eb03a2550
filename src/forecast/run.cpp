#include "forecast/run.h"

#include <algorithm>

namespace iosage::forecast {
namespace {

std::size_t calls_before(const CallStream& stream, Nanoseconds moment) {
    const auto end = std::partition_point(stream.calls.begin(), stream.calls.end(),
                                          [&](const TimedCall& call) { return call.time < moment; });
    return static_cast<std::size_t>(end - stream.calls.begin());
}

void add_part(Run& run, const CallStream& stream, std::size_t begin, std::size_t end, std::size_t unscored) {
    if (begin < end) {
        const auto part = std::span(stream.calls).subspan(begin, end - begin);
        run.streams.push_back({stream.node, stream.process, {part.begin(), part.end()}, unscored});
    }
}

SplitRun split(const Run& run, Nanoseconds moment, std::size_t history, std::size_t horizon) {
    SplitRun parts{{run.names, {}}, {run.names, {}}};
    for (const CallStream& stream : run.streams) {
        const std::size_t cut = calls_before(stream, moment);
        add_part(parts.training, stream, 0, cut, 0);
        add_part(parts.test, stream, cut > 0 ? cut + horizon : 0, stream.calls.size(), cut > 0 ? history : 0);
    }
    return parts;
}

} // namespace

std::size_t Run::size() const {
    std::size_t sum = 0;
    for (const CallStream& stream : streams) {
        sum += stream.calls.size();
    }
    return sum;
}

Nanoseconds Run::duration() const {
    Nanoseconds last = 0;
    for (const CallStream& stream : streams) {
        last = std::max(last, stream.calls.back().time);
    }
    return last;
}

SplitRun split_by_calls(const Run& run, std::size_t history, std::size_t horizon) {
    const std::size_t half = run.size() / 2;
    Nanoseconds low = 0;
    Nanoseconds high = run.duration();
    while (low < high) {
        const Nanoseconds middle = low + (high - low) / 2;
        std::size_t before = 0;
        for (const CallStream& stream : run.streams) {
            before += calls_before(stream, middle);
        }
        if (before < half) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return split(run, low, history, horizon);
}

SplitRun split_at(const Run& run, Nanoseconds moment) {
    SplitRun parts = split(run, moment, 0, 0);
    for (CallStream& stream : parts.test.streams) {
        for (TimedCall& call : stream.calls) {
            call.time -= moment;
        }
    }
    return parts;
}

} // namespace iosage::forecast
