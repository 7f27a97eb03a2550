#pragma once

#include <atomic>
#include <cstdint>

namespace iosage::trace {

/// Refers to a lambda for as long as one call takes.
class Task {
public:
    template <class Function>
    Task(const Function& function)
        : run_([](const void* data) { (*static_cast<const Function*>(data))(); }), data_(&function) {}

    void operator()() const { run_(data_); }

private:
    void (*run_)(const void* data);
    const void* data_;
};

/// Runs a task with all signals blocked, on a stack of ours. So no handler jumps out of it, it is not cancelled,
/// and the program's stack may be small.
void shielded(Task task);

/// Whether this is the only thread of its process.
bool is_alone();

/// Runs a task, shielded, that holds one descriptor at a time. No other thread sees that descriptor, and the
/// program's table may be full. Returns false if it could not run.
bool with_own_descriptors(Task task);

/// Says that a function of this thread is at work. The function may be left by a jump or an exception, which
/// nothing reports, so the mark points at a word in its frame: once that is overwritten, the frame is gone.
class FrameMark {
public:
    /// A local variable of the function. It starts as 0, which wipes the word of an earlier call at this depth.
    using Word = volatile std::uint32_t;

    void set(Word& word) {
        word = value_for(&word);
        word_.store(&word, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    void clear() { word_.store(nullptr, std::memory_order_release); }

    [[nodiscard]] bool is_set() const { return word_.load(std::memory_order_acquire) != nullptr; }
    /// False only if the function is certain never to go on.
    [[nodiscard]] bool may_be_live() const;
    /// Whether the function is live and has called the one that holds `word`, on the same stack.
    [[nodiscard]] bool encloses(const Word& word) const { return &word < word_.load() && may_be_live(); }

private:
    static std::uint32_t value_for(const Word* word) {
        return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(word)) ^ 0x9E3779B1U;
    }

    std::atomic<const Word*> word_;
};

} // namespace iosage::trace
