#include "forecast/run.h"

#include <ranges>

namespace iosage::forecast {
namespace {

std::size_t calls_before(const CallStream& stream, Nanoseconds moment) {
    const auto end =
        std::ranges::partition_point(stream.calls, [&](const TimedCall& call) { return call.time < moment; });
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

std::size_t calls_in(const std::vector<Stretch>& stretches) {
    std::size_t sum = 0;
    for (const Stretch& stretch : stretches) {
        sum += stretch.size();
    }
    return sum;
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
    // The split is never later than the last call.
    const Nanoseconds last = run.duration();
    const auto moments = std::views::iota(Nanoseconds{0}, last + 1);
    const auto is_too_early = [&](Nanoseconds moment) {
        std::size_t before = 0;
        for (const CallStream& stream : run.streams) {
            before += calls_before(stream, moment);
        }
        return before < half && moment < last;
    };
    return split(run, *std::ranges::partition_point(moments, is_too_early), history, horizon);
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

std::vector<Stretch> sample_stretches(std::vector<Stretch> whole, std::size_t length, std::size_t most_calls) {
    const std::size_t total = calls_in(whole);
    if (total <= most_calls) {
        return whole;
    }
    length = std::max<std::size_t>(std::min(length, most_calls), 1);
    std::vector<Stretch> parts;
    for (const auto& [stream, begin, end] : whole) {
        for (std::size_t start = begin; start < end; start += length) {
            parts.push_back({stream, start, std::min(start + length, end)});
        }
    }
    std::size_t count = std::max<std::size_t>(parts.size() * most_calls / total, 1);
    std::vector<Stretch> chosen = spread(parts, count);
    while (count > 1 && calls_in(chosen) > most_calls) {
        count -= std::max<std::size_t>(count / 16, 1);
        chosen = spread(parts, count);
    }
    return chosen;
}

} // namespace iosage::forecast
