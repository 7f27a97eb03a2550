#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/record.h"

namespace iosage::scenarios {

/// Signed, like the counters.
inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = 1024 * kib;
inline constexpr std::int64_t gib = 1024 * mib;

struct Calls {
    std::int64_t count;
    std::int64_t size;
};

/// What each of some ranks does to one file at one layer.
struct Traffic {
    std::int64_t ranks = 1;
    std::vector<Calls> reads;
    std::vector<Calls> writes;
    std::int64_t opens = 1;
    std::int64_t stats = 0;
    std::int64_t seeks = 0;
    std::int64_t syncs = 0;
    std::int64_t flushes = 0;
    /// Requests that start before the end of the previous one.
    std::int64_t jumps = 0;
    /// Bytes skipped between one request and the next.
    std::int64_t gap = 0;
    /// The file's size, where it is not the sum of the requests.
    std::int64_t extent = 0;
    bool collective = false;
    /// The descriptor comes from `fileno` on a stream.
    bool from_stream = false;
    /// In reads, writes and syncs.
    double seconds = 0;
    double metadata_seconds = 0.002;
};

/// Seconds from the job's start.
struct Period {
    double from = 0;
    double until = 0;
};

/// Sums the groups into one record, as Darshan does. In a shared record the groups take the ranks in order.
void fill_record(std::span<Word> words, Module module, const std::vector<Traffic>& groups, Period period);

} // namespace iosage::scenarios
