#pragma once

#include <atomic>

#include "format.h"

namespace iosage::tracer {

/// A function that we stand in for. The linker gathers all of them into one table.
struct alignas(32) Function {
    const char* name;
    /// What it passes on to: its namesake, or for a variadic one the form with a va_list.
    const char* next_name;
    iotrace::Layer layer;
    std::atomic<void*> next;

    [[nodiscard]] std::uint32_t number() const;
    /// Null if no library has it. `caller` is an address in the code that called, where that is known.
    void* find_next(const void* caller = nullptr) {
        void* known = next.load(std::memory_order_relaxed);
        return known != nullptr ? known : look_up(caller);
    }

private:
    void* look_up(const void* caller);
};

/// Looks libc's functions up at the start, since a signal handler or the child of a fork may not.
void resolve_functions();

/// A symbol as the code at `caller` would see it without us, even if that was loaded into a scope of its own.
void* find_symbol(const char* name, const void* caller);

} // namespace iosage::tracer
