#include "trace/preload/recorder.h"

#include <pthread.h>

#include <utility>

#include "trace/preload/kernel.h"
#include "trace/preload/objects.h"

namespace iosage::trace {
namespace {

pthread_key_t thread_end;
/// pthread_setspecific, which an old glibc has only in libpthread.
using SetForThread = int (*)(pthread_key_t, const void*);
constinit std::atomic<SetForThread> set_for_thread = nullptr;

void count_as_lost() {
    if (this_process->phase == Phase::tracing) {
        ++node.pool->lost;
    }
}

} // namespace

constinit thread_local Thread this_thread{};

Recorder* Recorder::of_this_thread(std::size_t place) {
    if (this_thread.pid != this_process->pid) {
        // What a parent left open is its own to count.
        this_thread = {.pid = this_process->pid};
    }
    Recorder*& own = this_thread.recorders[place];
    if (own != nullptr) {
        return own;
    }
    own = this_process->recorders.load();
    while (own != nullptr && own->is_taken_.exchange(true)) {
        own = own->next_;
    }
    if (own != nullptr) {
        own->show_to_sampler();
    }
    if (own == nullptr && (own = static_cast<Recorder*>(map_memory(sizeof(Recorder)))) != nullptr) {
        own->is_taken_ = true;
        own->next_ = this_process->recorders.load();
        while (!this_process->recorders.compare_exchange_weak(own->next_, own)) {
        }
    }
    if (const auto set = set_for_thread.load(); set != nullptr && own != nullptr) {
        const KeptErrno kept;
        set(thread_end, &this_thread);
    }
    return own;
}

Recorder* Recorder::lock_for_this_thread() {
    Recorder* recorder = !this_thread.is_on_slow_path && is_tracing() ? of_this_thread(0) : nullptr;
    if (recorder != nullptr && recorder->at_work_.may_be_live()) {
        recorder = of_this_thread(1);
    }
    if (recorder == nullptr) {
        count_as_lost();
        return nullptr;
    }
    this_thread.is_on_slow_path = true;
    recorder->lock();
    recorder->at_work_.clear();
    return recorder;
}

void Recorder::lock() {
    while (is_locked_.exchange(true)) {
        sleep_for(20'000);
    }
}

void Recorder::unlock() {
    if (lane_ != nullptr && this_process->endings > 0) {
        lane_->drain(node.pool->trace, deliver);
        give_up_lane();
    }
    is_locked_ = false;
    this_thread.is_on_slow_path = false;
}

void Recorder::prepare_lane() {
    if (lane_ != nullptr) {
        // The sums refer to what the lane has said so far, which the next record makes it forget.
        flush_sums();
    } else if (lane_ = node.claim_lane(this_process->pid); lane_ != nullptr) {
        lane_->begin(this_process->pid);
    } else if (lane_ = static_cast<Lane*>(map_memory(sizeof(Lane))); lane_ != nullptr) {
        lane_->begin(this_process->pid);
        // No keeper can save this one, so a kill cuts the trace short.
        this_process->has_private_lanes = true;
        if (Lane* first = this_process->first_lane) {
            first->needs_exit = false;
        }
    }
    has_begun_ = false;
    is_torn_ = false;
    next_check_ = 0;
    show_to_sampler();
}

void Recorder::show_to_sampler() {
    // A thread that ends the process may take the lane away meanwhile.
    if (Lane* lane = std::atomic_ref(lane_).load(std::memory_order_relaxed); node.holds(lane)) {
        const bool is_first = this == this_thread.recorders[0];
        lane->open_call = iotrace::OpenCall::none;
        lane->sampled_thread = settings.samples_stacks && is_first ? static_cast<int>(kernel(SYS_gettid)) : 0;
        this_thread.shown_call = is_first ? &lane->open_call : this_thread.shown_call;
    }
}

void Recorder::give_up_lane() {
    Lane* lane = std::exchange(lane_, nullptr);
    if (Lane* first = lane; node.holds(lane)) {
        this_process->first_lane.compare_exchange_strong(first, nullptr);
        this_thread.shown_call = this_thread.shown_call == &lane->open_call ? nullptr : this_thread.shown_call;
        node.give_back(*lane);
    } else {
        node.pool->collect_losses(*lane);
        kernel(SYS_munmap, lane, sizeof(Lane));
    }
}

bool Recorder::make_room() {
    constexpr std::uint64_t half = Lane::ring_bytes / 2;
    // A save that has failed is slow to try again, so it is not tried for each call.
    constexpr std::uint32_t calls_between_retries = 4096;
    if (lane_->unsaved() > Lane::most_unsaved) {
        if (calls_until_retry_ > 0) {
            --calls_until_retry_;
            return false;
        }
        int failure = 0;
        shielded([&] { failure = lane_->save(node.pool->trace, deliver); });
        if (failure != 0) {
            calls_until_retry_ = calls_between_retries;
            return false;
        }
    }
    const bool is_half_full = lane_->unsaved() >= half;
    next_check_ = lane_->saved + (is_half_full ? Lane::most_unsaved + 1 : half);
    if (is_half_full && node.holds(lane_)) {
        node.pool->wake_keeper();
    }
    return true;
}

void Recorder::record(Call& call) {
    if (lane_ == nullptr || is_torn_) {
        shielded([this] { prepare_lane(); });
        if (lane_ == nullptr) {
            node.pool->lost += call.count;
            return;
        }
    }
    const Detail detail =
        this_process->is_announced ? node.pool->trace.detail.load(std::memory_order_relaxed) : Detail::none;
    is_torn_ = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (detail == Detail::calls) {
        add(call);
    } else if (detail != Detail::none) {
        add_to_sums(call, detail);
    } else {
        lane_->lost += call.count;
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    is_torn_ = false;
    close(call);
    if (this == this_thread.recorders[0] && this_process->endings.load(std::memory_order_relaxed) == 0) {
        lane_->unfinished = this_thread.open_calls;
        if (call.file != nullptr && (unsampled_time_ += call.end - call.start) >= sample_interval_) {
            sample_stack(detail);
        }
    }
}

bool Recorder::claim_first_lane() {
    Recorder* recorder = of_this_thread(0);
    if (recorder == nullptr || recorder->at_work_.may_be_live()) {
        return false;
    }
    recorder->lock();
    if (recorder->lane_ == nullptr && (recorder->lane_ = node.claim_lane(this_process->pid)) != nullptr) {
        recorder->lane_->begin(this_process->pid);
        recorder->prepare_lane();
    }
    const bool is_claimed = node.holds(recorder->lane_);
    this_process->first_lane = is_claimed ? recorder->lane_ : nullptr;
    recorder->is_locked_ = false;
    return is_claimed;
}

void Recorder::expect_exit() {
    if (Lane* first = this_process->first_lane) {
        first->needs_exit = this_process->is_announced && !this_process->has_private_lanes;
    }
}

void Recorder::release(void* /*unused*/) {
    if (this_thread.pid != this_process->pid) {
        return;
    }
    shielded([] {
        node.pool->unfinished += std::exchange(this_thread.open_calls, 0);
        this_thread.shown_call = nullptr;
        for (Recorder*& own : this_thread.recorders) {
            if (Recorder* recorder = std::exchange(own, nullptr)) {
                recorder->lock();
                recorder->at_work_.clear();
                if (recorder->lane_ != nullptr) {
                    recorder->lane_->unfinished = 0;
                    recorder->prepare_lane();
                }
                recorder->unlock();
                recorder->is_taken_ = false;
            }
        }
    });
}

void Recorder::watch_threads() {
    static constinit std::atomic<bool> is_watching = false;
    if (is_watching) {
        return;
    }
    auto* create = reinterpret_cast<decltype(&::pthread_key_create)>(find_behind_tracer("pthread_key_create"));
    if (create != nullptr && !is_watching.exchange(true) && create(&thread_end, release) == 0) {
        set_for_thread = reinterpret_cast<SetForThread>(find_behind_tracer("pthread_setspecific"));
    }
}

bool Recorder::wait_until_idle(bool execs) {
    if (this == this_thread.recorders[0]) {
        // We are in a signal handler, which returns to that work only if its exec fails.
        return !execs || !at_work_.may_be_live();
    }
    for (int waits = 0; waits < 1000 && at_work_.may_be_live(); ++waits) {
        sleep_for(100'000);
    }
    return !at_work_.may_be_live();
}

void Recorder::finish_all(bool execs, Task write_exit) {
    ++this_process->endings;
    const Recorder* own = of_this_thread(0);
    this_thread.is_on_slow_path = true;
    node.pool->unfinished += std::exchange(this_thread.open_calls, 0);
    Recorder* const first = this_process->recorders;
    bool is_whole = true;
    for (Recorder* recorder = first; recorder != nullptr; recorder = recorder->next_) {
        recorder->lock();
        const bool is_idle = recorder->wait_until_idle(execs);
        Lane* lane = recorder->lane_;
        recorder->is_being_finished_ = is_idle && lane != nullptr;
        if (lane != nullptr && recorder == own) {
            lane->unfinished = 0;
        }
        if (recorder->is_being_finished_) {
            is_whole = lane->drain(node.pool->trace, deliver) && is_whole;
        } else if (lane != nullptr) {
            // The keeper flushes the sums of a lane in the pool, once the process is gone.
            is_whole =
                lane->save(node.pool->trace, deliver) == 0 && (lane->sums_in_use == 0 || node.holds(lane)) && is_whole;
        }
    }
    if (is_whole) {
        write_exit();
    }
    if (Lane* lane = this_process->first_lane.exchange(nullptr)) {
        lane->needs_exit = false;
    }
    for (Recorder* recorder = first; recorder != nullptr; recorder = recorder->next_) {
        if (recorder->is_being_finished_) {
            recorder->give_up_lane();
        }
        recorder->is_locked_ = false;
    }
    this_thread.is_on_slow_path = false;
}

void Recorder::leave_parent() {
    this_thread.shown_call = nullptr;
    // A signal handler has forked, and may return to a record that is half written into the parent's lane.
    if (const Recorder* recorder = this_thread.recorders[0];
        recorder != nullptr && recorder->at_work_.is_set() && node.pool != nullptr) {
        kernel(SYS_mmap, node.pool, node.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        node.lane_count = 0;
    }
}

void record(Call& call) {
    Recorder::lend([&call](Recorder& recorder) { recorder.record(call); });
}

} // namespace iosage::trace
