#pragma once

#include <tuple>

#include "core/profile.h"
#include "core/summarise/scan.h"

namespace iosage::inline core {

/// What one thread, or later one process, did to one file at one layer.
class StreamCounters {
public:
    void add(const Event& event, const Placement& placement);
    void merge(const StreamCounters& other);

    /// Fills a record of POSIX, STDIO or MPI-IO whose counters are all "not measured". Times count from `origin`.
    void write(Module module, std::span<Word> words, const TraceInfo& trace, Nanoseconds origin) const;

    [[nodiscard]] UncountedCalls uncounted() const;
    /// INT64_MIN if there was none that succeeded.
    [[nodiscard]] Nanoseconds last_open() const { return last_open_; }
    [[nodiscard]] Nanoseconds last_removal() const { return last_removal_; }
    /// Its largest mapping into memory.
    [[nodiscard]] std::int64_t mapped_bytes() const { return mapped_bytes_; }

    /// All that it holds, for sending it to another process.
    static auto fields_of(auto& stream) {
        return std::tie(stream.thread, stream.file, stream.layer, stream.directions_, stream.calls_, stream.switches_,
                        stream.uncounted_metadata_, stream.buffer_bytes_, stream.mapped_bytes_, stream.synced_writes_,
                        stream.syncs_writes_, stream.last_transfer_, stream.metadata_time_, stream.last_open_,
                        stream.last_removal_, stream.opens_, stream.closes_, stream.common_sizes_);
    }

    std::uint32_t thread = 0;
    std::uint32_t file = 0;
    EventLayer layer = EventLayer::posix;

private:
    struct Span {
        Nanoseconds first = INT64_MAX;
        Nanoseconds last = INT64_MIN;

        void cover(Nanoseconds start, Nanoseconds end);
    };
    struct Direction {
        std::int64_t calls = 0;
        std::int64_t collective_calls = 0;
        std::int64_t bytes = 0;
        std::int64_t last_byte = 0;
        std::int64_t sequential = 0;
        std::int64_t consecutive = 0;
        std::int64_t unplaced = 0;
        std::int64_t misaligned = 0;
        Nanoseconds time = 0;
        /// The slowest call's time and size.
        std::array<std::int64_t, 2> slowest{};
        Span span;
        std::array<std::int64_t, size_bin_count> sizes{};
    };
    class RecordWriter;

    void add_transfer(const Event& event, const Placement& placement);
    void count_size(std::int64_t size, std::int64_t calls);
    void write_direction(RecordWriter& record, Module module, bool writes) const;

    std::array<Direction, 2> directions_;
    std::array<std::int64_t, operation_names.size()> calls_{};
    std::int64_t switches_ = 0;
    std::int64_t uncounted_metadata_ = 0;
    std::int64_t buffer_bytes_ = 0;
    std::int64_t mapped_bytes_ = 0;
    std::int64_t synced_writes_ = 0;
    bool syncs_writes_ = false;
    Operation last_transfer_ = Operation::none;
    Nanoseconds metadata_time_ = 0;
    Nanoseconds last_open_ = INT64_MIN;
    Nanoseconds last_removal_ = INT64_MIN;
    Span opens_;
    Span closes_;
    /// Sizes with their calls.
    std::vector<std::pair<std::int64_t, std::int64_t>> common_sizes_;
};

} // namespace iosage::inline core
