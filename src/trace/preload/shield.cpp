#include "trace/preload/shield.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "trace/preload/kernel.h"

// Sanitizers and other tracers replace `clone`, but not this name for it.
extern "C" int __clone(int (*run)(void*), void* stack, int flags, void* data, ...);

// ThreadSanitizer sees our calls of memcpy but not our atomics, and would report races in the program.
extern "C" __attribute__((weak, visibility("default"))) void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" __attribute__((weak, visibility("default"))) void AnnotateIgnoreWritesEnd(const char* file, int line);

#ifdef __x86_64__
/// The unwinder finds its way back to the caller's stack through rbp.
extern "C" void iosage_call_on_stack(void* data, int (*run)(void*), void* top);
__asm__(R"(
    .pushsection .text
    .hidden iosage_call_on_stack
    .globl iosage_call_on_stack
    .type iosage_call_on_stack, @function
iosage_call_on_stack:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size iosage_call_on_stack, . - iosage_call_on_stack
    .popsection
)");
#else
static void iosage_call_on_stack(void* data, int (*run)(void*), void* /*top*/) {
    run(data);
}
#endif

namespace iosage::trace {
namespace {

constinit thread_local bool is_shielded = false;

constinit std::atomic<void*> spare_stacks[16]{};

class BorrowedStack {
public:
    BorrowedStack() {
        for (std::atomic<void*>& spare : spare_stacks) {
            memory_ = memory_ != nullptr ? memory_ : spare.exchange(nullptr);
        }
        memory_ = memory_ != nullptr ? memory_ : map_memory(bytes);
    }
    BorrowedStack(const BorrowedStack&) = delete;
    BorrowedStack& operator=(const BorrowedStack&) = delete;
    ~BorrowedStack() {
        for (std::atomic<void*>& spare : spare_stacks) {
            if (void* none = nullptr; memory_ == nullptr || spare.compare_exchange_strong(none, memory_)) {
                return;
            }
        }
        kernel(SYS_munmap, memory_, bytes);
    }

    /// Null if there is no memory.
    [[nodiscard]] void* top() const { return memory_ == nullptr ? nullptr : static_cast<char*>(memory_) + bytes; }

private:
    static constexpr std::size_t bytes = 64U << 10U;

    void* memory_ = nullptr;
};

int run_task(void* task) {
    (*static_cast<Task*>(task))();
    return 0;
}

/// In a thread with a copy of the descriptor table, which it empties first.
int run_task_apart(void* task) {
    constexpr long close_range = 436; // Old headers lack the number, which all architectures share.
    if (kernel(close_range, 0, UINT32_MAX, 0) != 0) {
        kernel(SYS_close, 0);
    }
    return run_task(task);
}

/// It ends a program that starts a thread without the descriptors.
bool runs_in_valgrind() {
    const char* libraries = std::getenv("LD_PRELOAD");
    return libraries != nullptr && std::strstr(libraries, "vgpreload_core") != nullptr;
}

bool has_free_descriptor() {
    return BriefFile("/", O_PATH).fd() >= 0;
}

} // namespace

void shielded(Task task) {
    if (is_shielded) {
        task();
        return;
    }
    const std::uint64_t all = UINT64_MAX;
    std::uint64_t before = 0;
    kernel(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    is_shielded = true;
    const bool is_sanitized = AnnotateIgnoreWritesBegin != nullptr && AnnotateIgnoreWritesEnd != nullptr;
    if (is_sanitized) {
        AnnotateIgnoreWritesBegin("", 0);
    }
    if (const BorrowedStack stack; stack.top() != nullptr) {
        iosage_call_on_stack(&task, run_task, stack.top());
    } else {
        task();
    }
    if (is_sanitized) {
        AnnotateIgnoreWritesEnd("", 0);
    }
    is_shielded = false;
    kernel(SYS_rt_sigprocmask, SIG_SETMASK, &before, 0, sizeof before);
}

bool is_alone() {
    // The folder has a link from each thread, besides its own two.
    struct stat threads{};
    return kernel(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0) == 0 && threads.st_nlink == 3;
}

bool with_own_descriptors(Task task) {
    bool has_run = true;
    shielded([&] {
        if (is_alone() && has_free_descriptor()) {
            task();
            return;
        }
        // We sleep until the thread ends, so it can use our thread-local variables.
        constexpr int all_but_files = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK;
        const KeptErrno kept;
        const BorrowedStack stack;
        has_run = stack.top() != nullptr && !runs_in_valgrind() &&
                  __clone(run_task_apart, stack.top(), all_but_files, &task) > 0;
    });
    return has_run;
}

bool FrameMark::may_be_live() const {
    const Word* word = word_.load();
    if (word == nullptr) {
        return false;
    }
    // This compares the word and does nothing else. Unlike a load, it survives a stack that has been unmapped.
    const long answer = kernel(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, value_for(word));
    return answer != -EAGAIN && answer != -EFAULT;
}

} // namespace iosage::trace
