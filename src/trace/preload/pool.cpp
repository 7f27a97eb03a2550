#include "trace/preload/pool.h"

#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <utility>

#include "trace/preload/kernel.h"

namespace iosage::trace {
namespace {

constexpr std::size_t page = alignof(Lane);
constexpr std::size_t header_bytes = (sizeof(Pool) + page - 1) / page * page;
/// Tells a pool of another release of IOSage from ours.
constexpr std::uint64_t layout = std::uint64_t{iotrace::format_version} << 56U | sizeof(Pool) << 28U | sizeof(Lane);
/// The pool takes at most a sixteenth of what is free in /dev/shm.
constexpr std::uint64_t share_of_memory = 16;

std::uint64_t allowed_bytes() {
    struct statfs space{};
    if (kernel(SYS_statfs, "/dev/shm", &space) != 0) {
        return 0;
    }
    // One that is mounted without a size reports none.
    return space.f_blocks == 0 ? UINT64_MAX
                               : space.f_bavail * static_cast<std::uint64_t>(space.f_bsize) / share_of_memory;
}

/// The lanes need the room more.
bool has_room_for_spool() {
    return allowed_bytes() >= 4 * Spool::ring_bytes;
}

std::uint64_t bytes_for_new_pool() {
    // A node with more memory runs more threads.
    struct sysinfo node{};
    kernel(SYS_sysinfo, &node);
    const std::uint64_t useful = std::clamp<std::uint64_t>(node.totalram * node.mem_unit / 1024, 16U << 20U,
                                                           header_bytes + Pool::most_lanes * sizeof(Lane));
    // A spool that is never used takes no memory.
    const std::uint64_t allowed = allowed_bytes() + (has_room_for_spool() ? 0 : Spool::ring_bytes);
    return std::min({useful, allowed, static_cast<std::uint64_t>(file_size_limit())});
}

/// Under a limit on its address space, a program maps only the first lanes.
std::uint64_t mappable_lanes() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    kernel(SYS_prlimit64, 0, RLIMIT_AS, 0, &limit);
    return limit.rlim_cur / 256 / sizeof(Lane);
}

/// Makes it under another name first, so that nobody finds it half made.
bool create_pool(const PoolPath& path, const TracePath& trace, std::int64_t budget) {
    const std::uint64_t bytes = bytes_for_new_pool();
    if (bytes < header_bytes) {
        return false;
    }
    PoolPath draft = path;
    draft << "." << kernel(SYS_gettid);
    constexpr int mode = 0600;
    const BriefFile file(draft.c_str(), O_RDWR | O_CREAT | O_EXCL, mode);
    if (file.fd() < 0) {
        return false;
    }
    const bool has_room = kernel(SYS_fchmod, file.fd(), mode) == 0 && kernel(SYS_ftruncate, file.fd(), bytes) == 0 &&
                          kernel(SYS_fallocate, file.fd(), 0, 0, header_bytes - Spool::ring_bytes) == 0;
    auto* pool = has_room ? static_cast<Pool*>(map_memory(header_bytes, file.fd())) : nullptr;
    if (pool != nullptr) {
        pool->layout = layout;
        pool->trace.path = trace;
        pool->trace.most_bytes = budget;
        pool->trace.spool.state = has_room_for_spool() ? Spool::State::off : Spool::State::impossible;
        pool->has_keeper = true;
        kernel(SYS_munmap, pool, header_bytes);
    }
    const bool is_made = pool != nullptr && kernel(SYS_linkat, AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), 0) == 0;
    kernel(SYS_unlinkat, AT_FDCWD, draft.c_str(), 0);
    return is_made;
}

void wake(std::atomic<std::uint32_t>& word) {
    kernel(SYS_futex, &word, FUTEX_WAKE, INT32_MAX);
}

void wait_while(std::atomic<std::uint32_t>& word, std::uint32_t value, std::int64_t nanoseconds) {
    const timespec time{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    kernel(SYS_futex, &word, FUTEX_WAIT, value, &time);
}

/// Waits for the keeper as long as that shows signs of life.
class KeeperTimeout {
public:
    explicit KeeperTimeout(Pool& pool) : pool_(pool) {}

    bool lasts() {
        // A longer wait tolerates a slower keeper, and stalls the program for longer if that has died.
        constexpr std::int64_t longest_silence = 2'000'000'000;
        timespec time{};
        // The C library's clock may be a fake that stands still.
        kernel(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
        const std::int64_t present = time.tv_sec * 1'000'000'000 + time.tv_nsec;
        if (const std::uint32_t heartbeat = pool_.heartbeat;
            std::exchange(heartbeat_, heartbeat) != heartbeat || since_ == 0) {
            since_ = present;
        } else if (present - since_ > longest_silence) {
            pool_.has_keeper = false;
        }
        return pool_.has_keeper && !pool_.is_closed();
    }

private:
    Pool& pool_;
    std::uint32_t heartbeat_ = 0;
    std::int64_t since_ = 0;
};

Pool::Mailbox* take_mailbox(Pool& pool, KeeperTimeout& timeout) {
    const auto thread = static_cast<int>(kernel(SYS_gettid));
    // The senders may all be stopped, as by a debugger.
    for (std::int64_t attempt = 1; attempt <= 400 && timeout.lasts(); ++attempt) {
        for (Pool::Mailbox& box : pool.mailboxes) {
            if (int none = 0; box.sender.compare_exchange_strong(none, thread)) {
                return &box;
            }
        }
        sleep_for(attempt * 25'000);
    }
    return nullptr;
}

} // namespace

std::int64_t process_namespace() {
    struct stat numbering{};
    kernel(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &numbering, 0);
    return static_cast<std::int64_t>(numbering.st_ino);
}

PoolPath pool_prefix() {
    PoolPath path;
    path << "/dev/shm/iosage-" << kernel(SYS_geteuid) << "-" << process_namespace() << "-";
    return path;
}

PoolPath pool_path(const TracePath& trace) {
    return pool_prefix() << static_cast<std::int64_t>(hash_of(trace.view()) >> 1U);
}

bool Pool::try_to_close(FrameWriter write) {
    std::uint64_t seen = claims;
    const auto is_free = [](const std::atomic<int>& entry) { return entry == 0; };
    if (seen % 2 == 0 && std::all_of(owners, owners + most_lanes, is_free) &&
        std::all_of(watchers, watchers + most_watchers, is_free) && claims.compare_exchange_strong(seen, seen + 1)) {
        kernel(SYS_unlinkat, AT_FDCWD, pool_path(trace.path).c_str(), 0);
        wake_keeper();
        trace.spool.is_abandoned = true;
        note_losses(write);
        note_load(write);
    }
    return is_closed();
}

void Pool::collect_losses(Lane& lane) {
    lost += std::exchange(lane.lost, 0);
    unfinished += std::exchange(lane.unfinished, 0);
}

void Pool::note_losses(FrameWriter write) {
    for (const auto& [kind, counter] : {std::pair("lost", &lost), std::pair("unfinished", &unfinished)}) {
        const std::uint64_t calls = counter->exchange(0);
        Text<64> fields;
        fields.field("kind", kind).field("calls", static_cast<std::int64_t>(calls));
        if (calls > 0 && write(trace, FieldsFrame(iotrace::FrameKind::note, 0, fields.view()).frame()) != 0) {
            *counter += calls;
        }
    }
}

void Pool::note_load(FrameWriter write) {
    if (trace.spool.state == Spool::State::on) {
        Text<64> fields;
        fields.field("kind", "load").field("calls", trace.calls.exchange(0));
        write(trace, FieldsFrame(iotrace::FrameKind::note, 0, fields.view()).frame());
    }
}

bool Pool::knows(int process) const {
    const auto is_it = [process](const std::atomic<int>& entry) { return entry == process; };
    return process != 0 &&
           (std::any_of(owners, owners + most_lanes, is_it) || std::any_of(watchers, watchers + most_watchers, is_it));
}

void Pool::wake_keeper() {
    ++wakeups;
    wake(wakeups);
}

void Pool::wait_for_wakeup(std::uint32_t heard, std::int64_t nanoseconds) {
    wait_while(wakeups, heard, nanoseconds);
}

std::optional<int> Pool::post(const Frame& frame) {
    KeeperTimeout timeout(*this);
    Mailbox* box = take_mailbox(*this, timeout);
    if (box == nullptr) {
        return std::nullopt;
    }
    char* end = box->content;
    for (const std::string_view part : frame.content) {
        end = std::copy(part.begin(), part.end(), end);
    }
    box->header = frame.header;
    box->is_urgent = frame.is_urgent;
    box->header.length = static_cast<std::uint32_t>(end - box->content);
    box->step = Mailbox::posted;
    wake_keeper();
    for (std::uint32_t step = box->step; step != Mailbox::answered; step = box->step) {
        if (timeout.lasts()) {
            wait_while(box->step, step, 100'000'000);
        } else if (step == Mailbox::taken) {
            // The keeper may yet wake up, and then frees the box.
            if (box->step.compare_exchange_strong(step, Mailbox::abandoned)) {
                return std::nullopt;
            }
        } else if (box->step.compare_exchange_strong(step, Mailbox::idle)) {
            box->sender = 0;
            return std::nullopt;
        }
    }
    const int failure = box->failure;
    box->step = Mailbox::idle;
    box->sender = 0;
    return failure;
}

void Pool::answer_posts() {
    ++heartbeat;
    has_keeper = true;
    for (Mailbox& box : mailboxes) {
        if (std::uint32_t step = Mailbox::posted; box.step.compare_exchange_strong(step, Mailbox::taken)) {
            const std::size_t length = std::min<std::size_t>(box.header.length, sizeof box.content);
            box.failure = trace.append({box.header, {{box.content, length}, {}}, box.is_urgent});
            if (box.step.exchange(Mailbox::answered) == Mailbox::abandoned) {
                box.step = Mailbox::idle;
                box.sender = 0;
            }
            wake(box.step);
        }
    }
}

PoolMapping PoolMapping::open(const char* path) {
    const BriefFile file(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    struct stat status{};
    // Anyone can make a file of a known name in /dev/shm.
    if (kernel(SYS_fstat, file.fd(), &status) != 0 || status.st_uid != kernel(SYS_geteuid) ||
        std::cmp_less(status.st_size, header_bytes)) {
        return {};
    }
    const std::uint64_t lanes =
        std::min<std::uint64_t>({(static_cast<std::uint64_t>(status.st_size) - header_bytes) / sizeof(Lane),
                                 Pool::most_lanes, mappable_lanes()});
    const std::size_t bytes = header_bytes + lanes * sizeof(Lane);
    auto* memory = static_cast<char*>(map_memory(bytes, file.fd()));
    if (memory == nullptr) {
        return {};
    }
    kernel(SYS_madvise, memory, bytes, MADV_DONTDUMP);
    PoolMapping mapping{reinterpret_cast<Pool*>(memory), reinterpret_cast<Lane*>(memory + header_bytes),
                        static_cast<std::uint32_t>(lanes), bytes};
    if (mapping.pool->layout != layout) {
        mapping.unmap();
    }
    return mapping;
}

PoolMapping PoolMapping::join(const TracePath& trace, std::int64_t budget) {
    const PoolPath path = pool_path(trace);
    bool is_new = false;
    for (int attempt = 0; attempt < 4; ++attempt) {
        PoolMapping mapping = open(path.c_str());
        if (mapping.pool == nullptr) {
            is_new = create_pool(path, trace, budget);
        } else if (mapping.pool->is_closed()) {
            // It is about to be removed.
            mapping.unmap();
            sleep_for(1'000'000);
        } else {
            mapping.is_new = is_new;
            return mapping;
        }
    }
    return {};
}

PoolMapping PoolMapping::own(const TracePath& trace, std::int64_t budget) {
    auto* pool = static_cast<Pool*>(map_memory(header_bytes));
    if (pool != nullptr) {
        pool->trace.path = trace;
        pool->trace.most_bytes = budget;
        pool->claims = 1;
    }
    return {.pool = pool, .bytes = header_bytes};
}

void PoolMapping::unmap() {
    if (pool != nullptr) {
        kernel(SYS_munmap, pool, bytes);
    }
    *this = {};
}

Lane* PoolMapping::claim_lane(int process) const {
    for (std::uint32_t index = 0; index < lane_count; ++index) {
        if (int none = 0; pool->owners[index] != 0 || !pool->owners[index].compare_exchange_strong(none, process)) {
            continue;
        }
        // The job may have taken much of /dev/shm since the pool was made.
        const bool is_usable =
            pool->confirm_claim() && (pool->is_backed[index] || (index * sizeof(Lane) < allowed_bytes() &&
                                                                 back_with_pages(lanes + index, sizeof(Lane))));
        if (!is_usable) {
            pool->owners[index] = 0;
            return nullptr;
        }
        pool->is_backed[index] = true;
        return lanes + index;
    }
    return nullptr;
}

void PoolMapping::give_back(Lane& lane) const {
    lane.needs_exit = false;
    lane.sampled_thread = 0;
    pool->collect_losses(lane);
    pool->owners[&lane - lanes] = 0;
}

} // namespace iosage::trace
