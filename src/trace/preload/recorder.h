#pragma once

#include <optional>

#include "trace/preload/function.h"
#include "trace/preload/name.h"
#include "trace/preload/process.h"
#include "trace/preload/shield.h"

namespace iosage::trace {

inline constexpr std::int64_t no_offset = -1;

/// What a sum must know of a call to follow the order of a file's requests.
enum class Effect : std::uint8_t { none, transfers, opens_or_closes };

struct Call {
    Function* function;
    std::int64_t start = 0;
    std::int64_t end = 0;
    const Name* file = nullptr;
    /// The new name in a rename or a link.
    const Name* target = nullptr;
    int descriptor = -1;
    int error = 0;
    /// Bytes moved, and bytes asked for.
    std::int64_t size = 0;
    std::int64_t requested = 0;
    std::int64_t offset = no_offset;
    std::uint32_t count = 1;
    std::uint8_t open_bits = 0;
    Effect effect = Effect::none;
    /// It is among its thread's `open_calls`.
    bool is_open = false;
    /// MPI-IO has made it.
    bool is_nested = false;
};

struct Thread {
    /// The second is for a signal handler that interrupts the first's work.
    Recorder* recorders[2];
    /// Another number shows that the recorders are a parent's.
    int pid;
    /// Begun and not recorded. Those that a jump or a cancellation has left stay so.
    std::uint32_t open_calls;
    bool is_on_slow_path;
    /// In its lane of the pool, which is never unmapped; null if it has none.
    std::atomic<iotrace::OpenCall>* shown_call;
};
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern constinit thread_local Thread this_thread;

/// Encodes one thread's calls into a lane. When the thread ends, the next one takes it over.
class Recorder {
public:
    /// Lends `use` a recorder for this thread. That is safe in a signal handler, and against one that never
    /// returns. It needs little stack, and keeps errno. Returns false if there is no memory for one.
    template <class Use> static bool lend(const Use& use);

    /// A call is open from its start until it is recorded, or found to be of no interest.
    static void open(Call& call);
    void record(Call& call);
    static void close(Call& call) {
        this_thread.open_calls -= call.is_open && this_thread.open_calls > 0 ? 1 : 0;
        if (call.is_open && !call.is_nested && this_thread.shown_call != nullptr) {
            this_thread.shown_call->store(iotrace::OpenCall::none, std::memory_order_relaxed);
        }
        call.is_open = false;
    }

    /// Room for a call's file and target, which would be much for the program's stack.
    Name names[2];

    /// The rest must be shielded. This takes a lane of the pool for this thread, which shows the keeper that the
    /// process is there. Returns whether it got one.
    static bool claim_first_lane();
    /// From now on, the keeper writes the exit if the process is killed.
    static void expect_exit();
    static void watch_threads();
    /// Saves all threads' lanes, then runs `write_exit` if they are whole, and gives them back.
    static void finish_all(bool execs, Task write_exit);
    /// In the child of a fork.
    static void leave_parent();

private:
    /// What both sides remember of the records so far.
    struct Context {
        std::uint64_t slots[iotrace::name_slots];
        std::uint64_t announced[iotrace::most_functions / 64];
        Name last_name;
        std::int64_t last_end;
        std::int64_t size;
        std::int64_t next_offset;
        std::uint32_t file;
        int descriptor;
    };
    /// The last requests to a file.
    struct Order;

    // recorder.cpp
    static Recorder* of_this_thread(std::size_t place);
    static Recorder* lock_for_this_thread();
    static void release(void* unused);
    void lock();
    void unlock();
    bool wait_until_idle(bool execs);
    void prepare_lane();
    void show_to_sampler();
    void give_up_lane();
    bool make_room();

    // encoding.cpp
    bool begin_entry();
    void end_entry(std::uint64_t calls) { lane_->commit(cursor_, calls); }
    void put(std::uint64_t number) { cursor_ = iotrace::put_number(cursor_, number); }
    void put(iotrace::Tag tag) { *cursor_++ = static_cast<char>(tag); }
    void put(std::string_view text);
    void put_name(const Name& name, std::uint32_t slot);
    /// The name's slot plus 1, after announcing it if need be.
    std::uint32_t slot_of(const Name& name);
    void announce(const Function& function);
    void put_extras(const Call& call);
    void add(const Call& call);

    // sums.cpp
    std::optional<std::uint16_t> pinned_slot_of(const Name* name, Detail detail);
    std::uint8_t follow_order(const Call& call);
    Sum& sum_for(Sum::Kind kind, const Call& call);
    void add_to_sums(const Call& call, Detail detail);
    void flush_sums();

    // stack_samples.cpp
    void sample_stack(Detail detail);
    void record_stack(Detail detail);

    Recorder* next_;
    std::atomic<bool> is_taken_;
    /// The fast path sets the mark. The slow one takes the lock, as does a thread that ends the process.
    FrameMark at_work_;
    std::atomic<bool> is_locked_;
    bool is_being_finished_;
    /// `context_` may be ahead of the lane.
    volatile bool is_torn_;
    bool has_begun_;
    Lane* lane_;
    char* cursor_;
    /// Until the lane is filled so far, it has room and the keeper need not hear of it.
    std::uint64_t next_check_;
    std::uint32_t calls_until_retry_;
    std::int64_t io_time_;
    std::int64_t unsampled_time_;
    std::int64_t sample_interval_;
    Context context_;

    std::int64_t sums_began_;
    std::int64_t sums_due_;
    /// The slots that sums refer to, which must keep their names.
    bool is_pinned_[iotrace::name_slots];
    std::uint16_t last_summed_file_;
    Name folder_;
    Order* orders_;
};

template <class Use> bool Recorder::lend(const Use& use) {
    FrameMark::Word word = 0;
    if (Recorder* recorder = this_thread.recorders[0];
        recorder != nullptr && !recorder->at_work_.is_set() && !this_thread.is_on_slow_path) {
        // The mark comes first, so that a fork or an exit after the check finds it.
        recorder->at_work_.set(word);
        const bool is_usable =
            this_thread.pid == this_process->pid && this_process->endings.load(std::memory_order_relaxed) == 0;
        if (is_usable) {
            use(*recorder);
        }
        recorder->at_work_.clear();
        if (is_usable) {
            return true;
        }
    }
    Recorder* recorder = nullptr;
    shielded([&] {
        recorder = lock_for_this_thread();
        if (recorder != nullptr) {
            use(*recorder);
            recorder->unlock();
        }
    });
    return recorder != nullptr;
}

inline void Recorder::open(Call& call) {
    // A thread's end counts its open calls only if it has a recorder.
    if (this_thread.recorders[0] == nullptr) {
        lend([](Recorder& /*unused*/) {});
    }
    ++this_thread.open_calls;
    call.is_open = true;
    if (std::atomic<iotrace::OpenCall>* shown = this_thread.shown_call) {
        call.is_nested = shown->load(std::memory_order_relaxed) == iotrace::OpenCall::mpiio;
        shown->store(call.is_nested ? iotrace::OpenCall::mpiio : call.function->kind, std::memory_order_relaxed);
    }
}

/// Adds a call to the thread's lane.
void record(Call& call);

} // namespace iosage::trace
