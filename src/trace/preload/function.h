#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "trace/preload/iotrace.h"

namespace iosage::trace {

class LoadedObject;

/// A function that we stand in for. The linker gathers all of them into one table.
struct alignas(64) Function {
    const char* name;
    /// What it passes on to: its namesake, or for a variadic one the form with a va_list.
    const char* next_name;
    iotrace::Layer layer;
    /// Gives the wrapper of a hooked function, which we do not export. See hooks.h.
    void* (*hook)() = nullptr;
    /// Where there is an entry for each copy of a library: whether this one is for that copy.
    bool (*adopts)(const LoadedObject& object) = nullptr;
    /// If it transfers data at all.
    bool reads = has_name_of_read(name);
    iotrace::OpenCall kind = kind_of(name, layer);
    std::atomic<void*> next = nullptr;
    /// What the hook stands in for, in the library that is hooked now.
    void* replaced = nullptr;

    [[nodiscard]] std::uint32_t number() const;
    void* find_next() {
        void* known = next.load(std::memory_order_relaxed);
        return known != nullptr ? known : look_up();
    }

private:
    static constexpr bool has_name_of_read(std::string_view name) {
        const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
        return has("read") || has("get") || has("scanf") || has("uflow") || name.ends_with("_in");
    }

    static constexpr iotrace::OpenCall kind_of(std::string_view name, iotrace::Layer layer) {
        using iotrace::OpenCall;
        if (name.find("printf") != std::string_view::npos || name.find("scanf") != std::string_view::npos) {
            return OpenCall::formatted;
        }
        return layer == iotrace::Layer::mpiio ? OpenCall::mpiio
                                              : (layer == iotrace::Layer::no_file ? OpenCall::none : OpenCall::plain);
    }

    void* look_up();
};

// NOLINTBEGIN(bugprone-dynamic-static-initializers)
extern "C" Function __start_iosage_functions[] __attribute__((visibility("hidden")));
extern "C" Function __stop_iosage_functions[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-dynamic-static-initializers)

inline std::span<Function> all_functions() {
    return {&__start_iosage_functions[0], &__stop_iosage_functions[0]};
}

inline std::uint32_t Function::number() const {
    return static_cast<std::uint32_t>(this - __start_iosage_functions);
}

/// Looks libc's functions up at the start, since a signal handler or the child of a fork may not.
void resolve_functions();

} // namespace iosage::trace

/// Enters a function in the table.
#define IOSAGE_FUNCTION __attribute__((section("iosage_functions"), used)) constinit Function
