#pragma once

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

} // namespace iosage::forecast
