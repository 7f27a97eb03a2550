#pragma once

#include <string>

#include "trace/preload/pool.h"

namespace iosage::launch {

/// The pool of one trace on this node, as seen from outside the processes that fill it. Where there is none, it
/// counts as closed.
class NodePool {
public:
    /// One that is there already.
    explicit NodePool(const std::string& path);
    /// Makes it if need be, and keeps it open for as long as this object lives. Failing that, it is one of our own.
    NodePool(const trace::TracePath& trace, std::int64_t budget);
    NodePool(const NodePool&) = delete;
    NodePool& operator=(const NodePool&) = delete;
    ~NodePool();

    /// Null if there is none.
    [[nodiscard]] trace::Pool* get() const { return mapping_.pool; }
    [[nodiscard]] const trace::PoolMapping& mapping() const { return mapping_; }
    /// We made it, and must start the keeper.
    [[nodiscard]] bool is_new() const { return mapping_.is_new; }
    [[nodiscard]] bool has_lanes_in_use() const;

    /// For the keeper: writes the frames that were posted, and the lanes that are half full.
    void serve();
    /// Saves what all lanes hold, and clears up after the processes that have died.
    void save();
    /// Has the keeper write the samples that it holds.
    void wait_for_samples() const;
    /// Returns whether it is closed.
    bool try_to_close();

private:
    void save_lanes(std::uint64_t least_bytes);
    void clear_lane(std::uint32_t index, int owner);

    trace::PoolMapping mapping_;
    std::atomic<int>* watch_ = nullptr;
};

/// Finishes the traces whose keepers were killed with their jobs.
void salvage_abandoned_pools();

} // namespace iosage::launch
