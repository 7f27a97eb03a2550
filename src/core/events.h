#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/catalogue.h"
#include "core/file_system.h"
#include "core/sampled_run.h"

namespace iosage::inline core {

/// Whole nanoseconds add up to the same sum in any order, and so on any number of threads.
using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds nanoseconds_per_second = 1'000'000'000;

constexpr double to_seconds(Nanoseconds time) {
    return static_cast<double>(time) / nanoseconds_per_second;
}

inline constexpr std::int64_t unknown_offset = INT64_MIN;

/// What a seek's offset counts from.
enum class Whence : std::uint8_t { start, current, end };

/// What all the calls of a sum have in common, where the tracer has sorted them so. See `Placement`.
struct SumTraits {
    bool is_known : 1 = false;
    bool is_sequential : 1 = false;
    bool is_consecutive : 1 = false;
    bool is_backward : 1 = false;
    bool is_misaligned : 1 = false;
    /// Each read followed a write, or each write a read.
    bool switches_direction : 1 = false;
};

/// One call or region, or several of a kind that the tracer has summed up.
struct Event {
    /// From the trace's origin; it may be a little below 0.
    Nanoseconds start = 0;
    /// These two are the sums over `count` calls. Only a read or a write has a size.
    Nanoseconds duration = 0;
    std::int64_t size = 0;
    /// Of a transfer that states it, or of a seek. `OffsetTracker` works out the others. Of a sum with
    /// `traits`, that of its furthest transfer.
    std::int64_t offset = unknown_offset;
    /// The bytes that the call asked for, mapped or set aside; -1 if the trace does not say.
    std::int64_t requested = -1;
    /// Numbers from the Catalogue.
    std::uint32_t thread = 0;
    std::uint32_t file = Catalogue::no_file;
    /// The new name in a rename or a link.
    std::uint32_t target = Catalogue::no_file;
    std::uint32_t call = 0;
    std::uint32_t count = 1;
    /// Tells apart the open files of one process; -1 if the trace has none. For an open, the one it returned.
    std::int32_t descriptor = -1;
    Whence whence = Whence::start;
    /// An open whose writes go to the end of the file.
    bool appends = false;
    /// An open with O_SYNC or O_DSYNC, or a write that asks for the same.
    bool syncs_writes = false;
    bool failed = false;
    SumTraits traits{};
    /// Its errno, if the trace has that.
    std::uint16_t error = 0;
};

/// A trace's totals. Apart from `events` and the span, they are of POSIX and STDIO calls.
struct EventSummary {
    std::int64_t events = 0;
    std::int64_t reads = 0;
    std::int64_t writes = 0;
    std::int64_t other_calls = 0;
    std::int64_t bytes_read = 0;
    std::int64_t bytes_written = 0;
    Nanoseconds read_time = 0;
    Nanoseconds write_time = 0;
    Nanoseconds other_time = 0;
    Nanoseconds first_start = INT64_MAX;
    Nanoseconds last_end = INT64_MIN;

    [[nodiscard]] double span_seconds() const { return events > 0 ? to_seconds(last_end - first_start) : 0; }
};

/// Stops at the greatest value, which only a damaged trace reaches.
inline void add_up(std::int64_t& sum, std::int64_t part) {
    if (__builtin_add_overflow(sum, part, &sum)) {
        sum = INT64_MAX;
    }
}

/// What is known of a trace as a whole.
struct TraceInfo {
    std::string source;
    /// "DFTracer", "Recorder 2.5.0", "Darshan DXT".
    std::string format;
    /// Any field may be left unknown. `start_time` is the origin's.
    Job job;
    /// The origin's Unix time exactly, where the format has it.
    std::optional<Nanoseconds> origin;
    /// Without them every event's duration is 0, which stands for unknown.
    bool has_durations = true;
    /// The format can show the order of requests: it has their offsets, or the seeks between them.
    bool has_offsets = true;
    bool has_metadata_calls = true;
    /// Sizes are those asked for, not those moved.
    bool has_requested_sizes = false;
    bool ranks_are_comparable = true;
    /// Some I/O is known to be missing; the warnings say which.
    bool is_incomplete = false;
    /// Some programs could not be traced. That matters only if the others show next to nothing.
    bool lacks_programs = false;
    std::vector<ResourceUse> resources;
    /// By the hash of a file's path.
    std::vector<StripeLayout> layouts;
    /// Null but in our own traces.
    std::shared_ptr<const SampledRun> sampled_run;
    std::vector<std::string> warnings;
};

/// What a part holds besides events, and what went wrong in it.
struct PartReport {
    std::uint64_t bad_lines = 0;
    /// "FILE:LINE: the start of its text".
    std::string first_bad_line;
    /// The process was killed or the file cut; `name` says which part.
    bool is_cut_short = false;
    std::string name;
    std::vector<std::string> warnings;
    StackSamples stacks;
    std::vector<RunSample> samples;
};

/// A process from its start to its end, whether or not it made calls.
struct ProcessLifetime {
    std::string node;
    std::int64_t id = 0;
    /// On the same node.
    std::int64_t parent = 0;
    std::optional<std::int64_t> rank;
    /// The last that it ran.
    std::string program;
    std::string command;
    /// It is a copy of its parent that never ran another program.
    bool is_fork = false;
    /// Its program is there to start others, as a shell is.
    bool is_starter = false;
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    std::optional<Nanoseconds> cpu_time;
    /// The time in which its first thread was ready to run, but had no core.
    Nanoseconds waited_for_core = 0;
    std::optional<std::int64_t> exit_status;
};

/// The events stay valid only during the call.
using EventSink = std::function<void(std::span<const Event>)>;

/// A trace in any format, as parts (files or ranks) that can be read again and again, and side by side.
/// A part holds whole threads where the format allows, with each thread's I/O calls on a file in their order.
class Trace {
public:
    Trace() = default;
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    virtual ~Trace() = default;

    [[nodiscard]] const TraceInfo& info() const { return info_; }
    void add_warning(std::string warning) { info_.warnings.push_back(std::move(warning)); }
    /// Every file that reading depends on.
    [[nodiscard]] virtual std::vector<std::string> files() const = 0;
    [[nodiscard]] virtual std::size_t part_count() const = 0;
    /// Streams a part in bounded memory. Damage ends up in the report; only what makes the whole trace
    /// useless is thrown.
    virtual PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const = 0;
    /// By their start; empty if the format does not record who started whom.
    [[nodiscard]] virtual std::vector<ProcessLifetime> processes() const { return {}; }

protected:
    TraceInfo info_;
};

/// Hands events to a sink in batches.
class EventBatcher {
public:
    explicit EventBatcher(const EventSink& sink) : sink_(sink) { events_.reserve(batch_size); }

    void add(const Event& event) {
        events_.push_back(event);
        if (events_.size() == batch_size) {
            flush();
        }
    }
    /// Call it at the end.
    void flush() {
        sink_(events_);
        events_.clear();
    }

private:
    /// Spreads the cost of calling the sink, while a batch stays in the processor's cache.
    static constexpr std::size_t batch_size = 1024;

    const EventSink& sink_;
    std::vector<Event> events_;
};

} // namespace iosage::inline core
