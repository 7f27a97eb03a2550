#include "core/summarise/stream_counters.h"

#include <algorithm>

#include "base/hash.h"
#include "base/id_index.h"

namespace iosage::inline core {
namespace {

/// Darshan too stops at so many different sizes.
constexpr std::size_t most_common_sizes = 32;
/// A trace does not know the file system's block or stripe size, and this divides all that are in use.
constexpr std::int64_t alignment = 4096;

std::size_t index_of(Operation operation) {
    return static_cast<std::size_t>(operation);
}

/// A counter's name, as the hash of its parts. Joining and searching names for each file is too slow.
struct CounterName {
    constexpr CounterName(const char* name) : hash(hash_text(name)) {}
    constexpr CounterName(std::initializer_list<std::string_view> parts) : hash(hash_text("")) {
        for (const std::string_view part : parts) {
            hash = hash_text(part, hash);
        }
    }

    std::uint64_t hash;
};

/// Numbers a module's counters in their order.
const IdIndex& counters_of(Module wanted) {
    static const auto all = [] {
        std::array<IdIndex, all_modules.size()> by_module;
        for (const Module module : all_modules) {
            for (const std::string_view name : info(module).counters) {
                by_module[static_cast<std::size_t>(module)].insert(hash_text(name));
            }
        }
        return by_module;
    }();
    return all[static_cast<std::size_t>(wanted)];
}

} // namespace

/// Sets counters by name, where the module has them.
class StreamCounters::RecordWriter {
public:
    RecordWriter(Module module, std::span<Word> words, Nanoseconds origin, bool has_durations)
        : counters_(counters_of(module)), words_(words), origin_(origin), has_durations_(has_durations) {}

    [[nodiscard]] bool has_durations() const { return has_durations_; }

    void count(CounterName name, std::int64_t value, std::size_t offset = 0) { set(name, integer_word(value), offset); }
    void time(CounterName name, Nanoseconds value) { set(name, real_word(to_seconds(value)), 0); }
    void span(std::string_view name, const Span& span) {
        const bool is_empty = span.first > span.last;
        time({"F_", name, "_START_TIMESTAMP"}, is_empty ? 0 : span.first - origin_);
        time({"F_", name, "_END_TIMESTAMP"}, is_empty ? 0 : span.last - origin_);
    }

private:
    void set(CounterName name, Word word, std::size_t offset) {
        if (const auto place = counters_.find(name.hash)) {
            words_[first_counter_word + *place + offset] = word;
        }
    }

    const IdIndex& counters_;
    std::span<Word> words_;
    Nanoseconds origin_;
    bool has_durations_;
};

void StreamCounters::Span::cover(Nanoseconds start, Nanoseconds end) {
    first = std::min(first, start);
    last = std::max(last, end);
}

void StreamCounters::count_size(std::int64_t size, std::int64_t calls) {
    const auto known = std::ranges::find_if(common_sizes_, [&](const auto& entry) { return entry.first == size; });
    if (known != common_sizes_.end()) {
        known->second += calls;
    } else if (size > 0 && common_sizes_.size() < most_common_sizes) {
        common_sizes_.emplace_back(size, calls);
    }
}

void StreamCounters::add_transfer(const Event& event, const Placement& placement) {
    const Operation operation = placement.call->operation;
    Direction& direction = directions_[operation == Operation::write ? 1 : 0];
    const std::int64_t size = event.size / std::max(event.count, 1U);
    direction.calls += event.count;
    direction.collective_calls += placement.call->is_collective ? event.count : 0;
    add_up(direction.bytes, event.size);
    add_up(direction.time, event.duration);
    direction.sizes[size_bin_of(size)] += event.count;
    direction.span.cover(event.start, event.start + event.duration);
    direction.slowest = std::max(direction.slowest, {event.duration / std::max(event.count, 1U), size});
    const SumTraits traits = event.traits;
    if (const std::int64_t offset = traits.is_known ? event.offset : placement.offset; offset == unknown_offset) {
        direction.unplaced += event.count;
    } else {
        direction.last_byte = std::max(direction.last_byte, offset + size - 1);
        direction.misaligned += (traits.is_known ? traits.is_misaligned : offset % alignment != 0) ? event.count : 0;
        direction.sequential += placement.is_sequential ? event.count : 0;
        direction.consecutive += placement.is_consecutive ? event.count : 0;
    }
    if (traits.is_known) {
        switches_ += traits.switches_direction ? event.count : 0;
    } else {
        switches_ += is_transfer(last_transfer_) && last_transfer_ != operation ? 1 : 0;
    }
    synced_writes_ += event.syncs_writes ? event.count : 0;
    last_transfer_ = operation;
    count_size(size, event.count);
}

void StreamCounters::add(const Event& event, const Placement& placement) {
    const Operation operation = placement.call->operation;
    // As in Darshan, a failed call is not counted. Its time was spent all the same.
    if (is_transfer(operation) && !event.failed) {
        add_transfer(event, placement);
        return;
    }
    calls_[index_of(operation)] += event.failed ? 0 : event.count;
    const bool is_failed_probe = event.failed && (operation == Operation::open || operation == Operation::stat);
    uncounted_metadata_ += is_failed_probe || placement.call->works_on_folder ? event.count : 0;
    buffer_bytes_ = placement.call->sets_buffer ? event.requested : buffer_bytes_;
    mapped_bytes_ =
        operation == Operation::map && !event.failed ? std::max(mapped_bytes_, event.requested) : mapped_bytes_;
    syncs_writes_ = syncs_writes_ || (event.syncs_writes && !event.failed);
    // Darshan books syncs and flushes as writing.
    add_up(operation == Operation::sync || operation == Operation::flush ? directions_[1].time : metadata_time_,
           event.duration);
    if (!event.failed && (operation == Operation::open || operation == Operation::remove)) {
        Nanoseconds& last = operation == Operation::open ? last_open_ : last_removal_;
        last = std::max(last, event.start);
    }
    if (operation == Operation::open || operation == Operation::close) {
        (operation == Operation::open ? opens_ : closes_).cover(event.start, event.start + event.duration);
    }
}

void StreamCounters::merge(const StreamCounters& other) {
    for (std::size_t side = 0; side < directions_.size(); ++side) {
        Direction& own = directions_[side];
        const Direction& added = other.directions_[side];
        for (const auto field :
             {&Direction::calls, &Direction::collective_calls, &Direction::bytes, &Direction::sequential,
              &Direction::consecutive, &Direction::unplaced, &Direction::misaligned, &Direction::time}) {
            add_up(own.*field, added.*field);
        }
        own.last_byte = std::max(own.last_byte, added.last_byte);
        own.slowest = std::max(own.slowest, added.slowest);
        own.span.cover(added.span.first, added.span.last);
        std::transform(own.sizes.begin(), own.sizes.end(), added.sizes.begin(), own.sizes.begin(), std::plus<>());
    }
    std::transform(calls_.begin(), calls_.end(), other.calls_.begin(), calls_.begin(), std::plus<>());
    switches_ += other.switches_;
    synced_writes_ += other.synced_writes_;
    uncounted_metadata_ += other.uncounted_metadata_;
    buffer_bytes_ = std::max(buffer_bytes_, other.buffer_bytes_);
    mapped_bytes_ = std::max(mapped_bytes_, other.mapped_bytes_);
    syncs_writes_ = syncs_writes_ || other.syncs_writes_;
    add_up(metadata_time_, other.metadata_time_);
    last_open_ = std::max(last_open_, other.last_open_);
    last_removal_ = std::max(last_removal_, other.last_removal_);
    opens_.cover(other.opens_.first, other.opens_.last);
    closes_.cover(other.closes_.first, other.closes_.last);
    for (const auto& [size, calls] : other.common_sizes_) {
        count_size(size, calls);
    }
}

UncountedCalls StreamCounters::uncounted() const {
    return {uncounted_metadata_, syncs_writes_ ? directions_[1].calls : synced_writes_, buffer_bytes_};
}

void StreamCounters::write_direction(RecordWriter& record, Module module, bool writes) const {
    const Direction& direction = directions_[writes ? 1 : 0];
    const std::string_view verb = writes ? "WRITE" : "READ";
    const std::string_view moved = writes ? "WRITTEN" : "READ";
    record.count({verb, "S"}, direction.calls);
    record.count({"INDEP_", verb, "S"}, direction.calls - direction.collective_calls);
    record.count({"COLL_", verb, "S"}, direction.collective_calls);
    record.count({"BYTES_", moved}, direction.bytes);
    if (direction.unplaced == 0) {
        record.count({"MAX_BYTE_", moved}, direction.last_byte);
        record.count({"SEQ_", verb, "S"}, direction.sequential);
        record.count({"CONSEC_", verb, "S"}, direction.consecutive);
    }
    const CounterName first_bin{"SIZE_", verb, module == Module::mpiio ? "_AGG_0_100" : "_0_100"};
    for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
        record.count(first_bin, direction.sizes[bin], bin);
    }
    if (record.has_durations()) {
        record.count({"MAX_", verb, "_TIME_SIZE"}, direction.slowest[1]);
        record.time({"F_MAX_", verb, "_TIME"}, direction.slowest[0]);
        record.time({"F_", verb, "_TIME"}, direction.time);
    }
    record.span(verb, direction.span);
}

void StreamCounters::write(Module module, std::span<Word> words, const TraceInfo& trace, Nanoseconds origin) const {
    RecordWriter record(module, words, origin, trace.has_durations);
    // The one tracer without durations sees a stream only open and close, and no seek, stat or sync.
    if (trace.has_durations || module != Module::stdio) {
        write_direction(record, module, false);
        write_direction(record, module, true);
    }
    if (trace.has_durations) {
        record.time("F_META_TIME", metadata_time_);
    }
    if (directions_[0].unplaced + directions_[1].unplaced == 0) {
        record.count("FILE_ALIGNMENT", alignment);
        record.count("FILE_NOT_ALIGNED", directions_[0].misaligned + directions_[1].misaligned);
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> common = common_sizes_;
    std::sort(common.begin(), common.end(),
              [](const auto& a, const auto& b) { return std::pair(a.second, a.first) > std::pair(b.second, b.first); });
    common.resize(common_value_count);
    for (std::size_t place = 0; place < common.size(); ++place) {
        record.count("ACCESS1_ACCESS", common[place].first, place);
        record.count("ACCESS1_COUNT", common[place].second, place);
    }
    // DXT, the one format without metadata calls, also keeps reads and writes apart.
    if (!trace.has_metadata_calls) {
        return;
    }
    record.count("RW_SWITCHES", switches_);
    record.span("OPEN", opens_);
    record.span("CLOSE", closes_);
    constexpr std::array<std::pair<CounterName, Operation>, 9> counters{{{"OPENS", Operation::open},
                                                                         {"COLL_OPENS", Operation::open},
                                                                         {"SEEKS", Operation::seek},
                                                                         {"STATS", Operation::stat},
                                                                         {"MMAPS", Operation::map},
                                                                         {"FSYNCS", Operation::sync},
                                                                         {"SYNCS", Operation::sync},
                                                                         {"FLUSHES", Operation::flush},
                                                                         {"RENAME_SOURCES", Operation::rename}}};
    for (const auto& [name, operation] : counters) {
        if (trace.has_durations || operation == Operation::open || operation == Operation::map ||
            operation == Operation::rename) {
            record.count(name, calls_[index_of(operation)]);
        }
    }
}

} // namespace iosage::inline core
