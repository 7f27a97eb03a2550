#pragma once

#include <vector>

#include "base/id_index.h"
#include "core/events.h"

namespace iosage::inline core {

/// An event's call, and its place among the requests of its thread to its file.
struct Placement {
    static constexpr std::uint32_t no_stream = UINT32_MAX;

    const Call* call = nullptr;
    /// Numbers the combinations of thread, file and layer within a part, from 0.
    std::uint32_t stream = no_stream;
    std::int64_t offset = unknown_offset;
    /// As Darshan counts them: beyond the last byte of the request before, and right after it.
    bool is_sequential = false;
    bool is_consecutive = false;
    /// Not sequential, and neither the first request since an open nor a rewind to the start.
    bool is_backward = false;
};

/// Follows file positions through the opens, seeks and transfers of one part.
class OffsetTracker {
public:
    OffsetTracker(const Catalogue& catalogue, bool has_offsets) : catalogue_(catalogue), has_offsets_(has_offsets) {}

    Placement place(const Event& event);

private:
    struct Stream {
        /// For reads and for writes.
        std::array<std::int64_t, 2> last_byte{};
        std::array<bool, 2> has_moved{};
        /// The furthest byte seen stands in for the file's size.
        std::int64_t end = 0;
        std::vector<std::pair<std::int32_t, std::int64_t>> positions;

        std::int64_t& position_of(std::int32_t descriptor);
    };

    void transfer(const Event& event, Stream& stream, Placement& placement) const;
    static void seek(const Event& event, Stream& stream);

    const Catalogue& catalogue_;
    bool has_offsets_;
    std::vector<const Call*> calls_;
    IdIndex index_;
    std::uint64_t last_key_ = UINT64_MAX;
    std::uint32_t last_stream_ = 0;
    std::vector<Stream> streams_;
};

} // namespace iosage::inline core
