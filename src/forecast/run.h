#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/events.h"

namespace iosage::forecast {

/// What forecasts keep of an event.
struct TimedCall {
    /// From the run's first call.
    Nanoseconds time = 0;
    /// Calls that a tracer has summed up have no order. They are one step of a stream, but all count in a window.
    std::uint32_t count = 1;
    /// Its place in `Run::names`.
    std::uint16_t name = 0;
    /// Equal for calls that are alike in their size class, in failing, and in using the file of the call before.
    std::uint8_t traits = 0;
};

/// The calls of one process, in time order.
struct CallStream {
    std::string node;
    std::int64_t process = 0;
    std::vector<TimedCall> calls;
    /// So many calls at its start serve as history, and are not scored.
    std::size_t unscored = 0;
};

struct Run {
    std::vector<std::string> names;
    /// None is empty.
    std::vector<CallStream> streams;

    [[nodiscard]] std::size_t size() const;
    /// The time of the last call.
    [[nodiscard]] Nanoseconds duration() const;
};

using Runs = std::vector<const Run*>;

enum class Learning : std::uint8_t {
    offline, ///< From the training runs alone.
    online,  ///< Also from what has happened in the run so far.
};

struct SplitRun {
    Run training;
    Run test;
};

/// Splits at the moment by which half of the calls are made. A stream that spans it then skips `horizon` calls, and
/// has `history` more that are not scored.
SplitRun split_by_calls(const Run& run, std::size_t history, std::size_t horizon);
/// Splits at a moment, from which the second part's times count.
SplitRun split_at(const Run& run, Nanoseconds moment);

/// At most so many items, evenly spaced and in their order.
template <class Item> std::vector<Item> spread(std::vector<Item> items, std::size_t most) {
    if (items.size() <= most) {
        return items;
    }
    std::vector<Item> chosen;
    chosen.reserve(most);
    for (std::size_t place = 0; place < most; ++place) {
        chosen.push_back(std::move(items[(2 * place + 1) * items.size() / (2 * most)]));
    }
    return chosen;
}

/// The calls of a stream from `begin` to before `end`.
struct Stretch {
    std::size_t stream = 0;
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// All of the stretches if they hold at most `most_calls`. Else they are cut into parts of at most `length`, and an
/// evenly spaced choice of those holds about that many calls, and no more.
std::vector<Stretch> sample_stretches(std::vector<Stretch> whole, std::size_t length, std::size_t most_calls);

struct ReadRun {
    Run run;
    /// About damage to the trace.
    std::vector<std::string> warnings;
};

/// The storage calls of a trace, or all its events if it has none: one stream for each node and process, with the
/// threads merged by time. The result is the same on any number of threads.
ReadRun read_run(const Trace& trace, unsigned threads);

} // namespace iosage::forecast
