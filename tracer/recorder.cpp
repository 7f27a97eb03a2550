#include "recorder.h"

#include <pthread.h>

#include "kernel.h"
#include "process.h"

namespace iosage::tracer {
namespace {

/// A signal handler that interrupts the recording of a call gets a lane of its own.
constexpr int most_depth = 2;

struct Thread {
    Recorder* recorders[most_depth];
    /// Another number shows that the recorders are a parent's.
    int pid;
    volatile int depth;
};
__attribute__((tls_model("initial-exec"))) constinit thread_local Thread this_thread{};

pthread_key_t thread_end;
bool watches_threads = false;

/// Null if /dev/shm cannot hold it. The room is claimed at once: a page that is missing later would be a SIGBUS.
void* map_shared_lane(const char* name) {
    const BriefFile folder(settings.lanes.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (!is_own_folder(folder.fd())) {
        return nullptr;
    }
    const BriefFile file(name, O_RDWR | O_CREAT | O_EXCL, 0600, folder.fd());
    const QuietFileLimit quiet;
    const bool has_room = QuietFileLimit::absorb(kernel(SYS_fallocate, file.fd(), 0, 0, sizeof(Lane))) == 0;
    void* memory = has_room ? map_memory(sizeof(Lane), file.fd()) : nullptr;
    if (memory == nullptr) {
        kernel(SYS_unlinkat, folder.fd(), name, 0);
    }
    return memory;
}

} // namespace

Recorder* Recorder::create() {
    auto* recorder = static_cast<Recorder*>(map_memory(sizeof(Recorder)));
    if (recorder == nullptr) {
        return nullptr;
    }
    // Unique on the node: no thread makes two in one nanosecond.
    const std::int64_t id = (now() ^ kernel(SYS_gettid) << 40) & INT64_MAX;
    recorder->file_name_ << this_process->pid << "." << id;
    void* memory = map_shared_lane(recorder->file_name_.c_str());
    auto* lane = static_cast<Lane*>(memory != nullptr ? memory : map_memory(sizeof(Lane)));
    if (lane == nullptr) {
        kernel(SYS_munmap, recorder, sizeof(Recorder));
        return nullptr;
    }
    lane->id = static_cast<std::uint64_t>(id);
    lane->process = this_process->pid;
    lane->trace = settings.trace;
    recorder->lane_ = lane;
    recorder->is_taken_ = true;
    recorder->next_ = this_process->recorders.load();
    while (!this_process->recorders.compare_exchange_weak(recorder->next_, recorder)) {
    }
    return recorder;
}

Recorder* Recorder::of_this_thread(int depth) {
    if (this_thread.pid != this_process->pid) {
        this_thread.recorders[0] = this_thread.recorders[1] = nullptr;
        this_thread.pid = this_process->pid;
    }
    Recorder*& own = this_thread.recorders[depth];
    if (own == nullptr) {
        own = this_process->recorders.load();
        while (own != nullptr && own->is_taken_.exchange(true)) {
            own = own->next_;
        }
        own = own != nullptr ? own : create();
        if (watches_threads) {
            ::pthread_setspecific(thread_end, &this_thread);
        }
    }
    return own;
}

void Recorder::prepare() {
    of_this_thread(0);
}

void Recorder::release(void* /*unused*/) {
    for (Recorder*& recorder : this_thread.recorders) {
        if (Recorder* released = recorder; released != nullptr && this_thread.pid == this_process->pid) {
            recorder = nullptr;
            released->has_begun_ = false;
            released->is_taken_ = false;
        }
    }
}

void Recorder::watch_threads() {
    watches_threads = ::pthread_key_create(&thread_end, release) == 0;
}

int Recorder::save_all(std::string_view exit_fields) {
    for (Recorder* recorder = this_process->recorders; recorder != nullptr; recorder = recorder->next_) {
        if (const int failure = recorder->lane_->save(); failure != 0) {
            return failure;
        }
    }
    // While its lanes are there, the keeper writes the exit of a process that is killed; so they go last.
    append_fields(settings.trace.c_str(), iotrace::FrameKind::exit, this_process->pid, exit_fields);
    for (const Recorder* recorder = this_process->recorders; recorder != nullptr; recorder = recorder->next_) {
        LanePath path = settings.lanes;
        kernel(SYS_unlinkat, AT_FDCWD, (path << "/" << recorder->file_name_.view()).c_str(), 0);
    }
    return 0;
}

void record(const Call& call) {
    const int depth = this_thread.depth;
    if (depth >= most_depth) {
        return;
    }
    const KeptErrno kept;
    this_thread.depth = depth + 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (Recorder* recorder = Recorder::of_this_thread(depth)) {
        recorder->add(call);
        if (settings.samples_stacks && depth == 0 && call.file != nullptr) {
            recorder->sample_stack(call.end - call.start);
        }
        if (this_process->has_exited.load(std::memory_order_relaxed)) {
            recorder->lane_->save();
        }
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    this_thread.depth = depth;
}

} // namespace iosage::tracer
