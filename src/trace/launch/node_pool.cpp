#include "trace/launch/node_pool.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>

#include "base/folders.h"
#include "trace/launch/kernel_files.h"
#include "trace/preload/kernel.h"

namespace iosage::launch {

using trace::append_directly;
using trace::Lane;
using trace::Pool;
using trace::PoolMapping;

NodePool::NodePool(const std::string& path) : mapping_(PoolMapping::open(path.c_str())) {}

NodePool::NodePool(const trace::TracePath& trace, std::int64_t budget) {
    // It may close between our finding it and our entry.
    for (int attempt = 0; attempt < 2 && (get() == nullptr || get()->is_closed()); ++attempt) {
        mapping_.unmap();
        mapping_ = PoolMapping::join(trace, budget);
        watch_ = nullptr;
        for (std::size_t index = 0; get() != nullptr && watch_ == nullptr && index < Pool::most_watchers; ++index) {
            if (int none = 0; get()->watchers[index].compare_exchange_strong(none, ::getpid())) {
                watch_ = &get()->watchers[index];
                get()->confirm_claim();
            }
        }
    }
    if (get() == nullptr) {
        mapping_ = PoolMapping::own(trace, budget);
    }
    if (get() == nullptr) {
        throw std::bad_alloc();
    }
}

NodePool::~NodePool() {
    if (watch_ != nullptr) {
        *watch_ = 0;
        try_to_close();
    }
    mapping_.unmap();
}

bool NodePool::has_lanes_in_use() const {
    return get() != nullptr && std::ranges::any_of(get()->owners, [](const auto& owner) { return owner != 0; });
}

void NodePool::save_lanes(std::uint64_t least_bytes) {
    for (std::uint32_t index = 0; index < mapping_.lane_count; ++index) {
        if (get()->owners[index] > 0 && get()->is_backed[index] && mapping_.lanes[index].unsaved() >= least_bytes) {
            mapping_.lanes[index].save(get()->trace, append_directly);
            ++get()->heartbeat;
        }
    }
}

void NodePool::serve() {
    get()->answer_posts();
    save_lanes(Lane::ring_bytes / 2);
}

void NodePool::clear_lane(std::uint32_t index, int owner) {
    Pool& pool = *get();
    if (!pool.owners[index].compare_exchange_strong(owner, -::getpid())) {
        return;
    }
    if (!pool.is_backed[index]) {
        pool.owners[index] = 0;
        return;
    }
    Lane& lane = mapping_.lanes[index];
    if (lane.drain(pool.trace, append_directly) && lane.needs_exit) {
        pool.trace.append_fields(iotrace::FrameKind::exit, lane.process, trace::Text<16>().field("killed", 1).view(),
                                 true);
    }
    mapping_.give_back(lane);
}

void NodePool::save() {
    if (get() == nullptr) {
        return;
    }
    std::map<int, bool> known;
    const auto is_dead = [&](int process) {
        const auto found = known.find(process);
        return process != 0 && (found != known.end() ? found->second : (known[process] = !is_alive(std::abs(process))));
    };
    for (std::uint32_t index = 0; index < mapping_.lane_count; ++index) {
        if (const int owner = get()->owners[index]; is_dead(owner)) {
            clear_lane(index, owner);
        }
    }
    save_lanes(1);
    const auto free_if_dead = [&](std::atomic<int>& entry) {
        if (int process = entry; is_dead(process)) {
            entry.compare_exchange_strong(process, 0);
        }
    };
    std::ranges::for_each(get()->watchers, free_if_dead);
    free_if_dead(get()->trace.spool.adder);
    free_if_dead(get()->trace.spool.writer);
    for (Pool::Mailbox& box : get()->mailboxes) {
        // In the other steps the keeper has yet to finish with it.
        const auto is_at_rest = [&] { return box.step == Pool::Mailbox::idle || box.step == Pool::Mailbox::answered; };
        if (int thread = box.sender;
            is_dead(thread) && is_at_rest() && box.sender.compare_exchange_strong(thread, ::getpid())) {
            box.step = Pool::Mailbox::idle;
            box.sender = 0;
        }
    }
}

void NodePool::wait_for_samples() const {
    Pool& pool = *get();
    const std::uint32_t wanted = ++pool.samples_wanted;
    pool.wake_keeper();
    // One that has yet to start has none.
    for (int waits = 0; waits < 2500 && pool.heartbeat > 0 && pool.samples_saved < wanted && is_alive(pool.keeper);
         ++waits) {
        trace::sleep_for(200'000);
    }
}

bool NodePool::try_to_close() {
    return get() == nullptr || get()->try_to_close(append_directly);
}

void salvage_abandoned_pools() {
    // A new pool is unused for a moment.
    const auto settled = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1);
    const trace::PoolPath prefix = trace::pool_prefix();
    for (const FolderEntry& entry : list_folder(std::filesystem::path(prefix.view()).parent_path())) {
        const std::filesystem::path path = entry.path;
        if (std::error_code ignored;
            path.native().starts_with(prefix.view()) && std::filesystem::last_write_time(path, ignored) < settled) {
            NodePool pool(path);
            // A process was killed while it made or removed this one.
            if (path.has_extension() || (pool.get() != nullptr && pool.get()->is_closed())) {
                ::unlink(path.c_str());
            } else {
                pool.save();
                pool.try_to_close();
            }
        }
    }
}

} // namespace iosage::launch
