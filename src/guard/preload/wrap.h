#pragma once

#include <atomic>

#include "guard/check/check.h"

namespace iosage::guard {

/// A function that the library stands in for. Its size is its alignment, so that a section of them has no gaps.
struct alignas(32) Function {
    const char* name;
    void (*wrapper)();
    std::atomic<void*> next;
    /// No other library stands in for it below us, so its system call can be made in its place.
    std::atomic<bool> is_next_libc;

    void* find_next();
};

struct Process {
    Policy policy;
    /// NAME=POLICY, for children that the program starts without it. Null where there is nothing to guard.
    char* variable = nullptr;
    bool is_filtered = false;
};

/// Another library's constructor may call us before our own has run.
const Process& this_process();

template <class Result> Result fail(int error) {
    errno = error;
    if constexpr (std::is_pointer_v<Result>) {
        return nullptr;
    } else {
        return -1;
    }
}

/// Whether a call was interrupted while it waited for the filter's supervisor, and not for a pipe's other end.
bool should_repeat(const Call& call);

/// Notes whether a program that may not open a file for writing opens it for reading next.
void watch_open(const Call& call, bool has_failed);

template <class Signature> struct Wrapped {
    Function& function;

    template <class... Arguments> auto next(Arguments... arguments) const {
        auto* found = reinterpret_cast<Signature*>(function.find_next());
        return found == nullptr ? fail<decltype(found(arguments...))>(ENOSYS) : found(arguments...);
    }

    /// For a function that amounts to `call`. Under the kernel's filter, that sees what the function really does.
    template <class... Arguments> auto like(const Call& call, Arguments... arguments) const {
        using Result = decltype(next(arguments...));
        const Process& process = this_process();
        if (!process.is_filtered) {
            const int error = process.variable == nullptr ? 0 : check(call, {process.policy}, true);
            watch_open(call, error == EACCES);
            return error == 0 ? next(arguments...) : fail<Result>(error);
        }
        for (const int before = errno;; errno = before) {
            const Result result = next(arguments...);
            const int error = errno;
            const bool has_failed = result == fail<Result>(error);
            if (!has_failed || error != EINTR || !should_repeat(call)) {
                watch_open(call, has_failed && error == EACCES);
                return result;
            }
        }
    }

    /// Whether we may make the call in libc's place. Checked here, it spares the filter's supervisor a turn.
    [[nodiscard]] bool can_make(const Call& call) const {
        const Process& process = this_process();
        return process.is_filtered && function.find_next() != nullptr && function.is_next_libc &&
               check(call, {process.policy}, false) == 0;
    }

    /// For a function that is `call` and no more.
    template <class... Arguments> int exactly(const Call& call, Arguments... arguments) const {
        if (can_make(call)) {
            const long result = make_checked(call, this_process().policy);
            return result < 0 ? fail<int>(static_cast<int>(-result)) : static_cast<int>(result);
        }
        return like(call, arguments...);
    }
};

} // namespace iosage::guard

// The assembler label exports a wrapper under libc's name without clashing with libc's declaration of it.
// Its hidden alias gives its own address, where the exported name would give the tracer's.
#define IOSAGE_GUARD_DEFINE(Result, name, parameters)                                                                  \
    extern "C" __attribute__((visibility("default"))) Result guard_##name parameters __asm__(#name);                   \
    extern "C" void own_##name() __attribute__((visibility("hidden")));                                                \
    __asm__(".globl own_" #name "\n.hidden own_" #name "\n.set own_" #name ", " #name);                                \
    __attribute__((section("iosage_guarded"))) constinit Function function_##name{#name, own_##name, {}, {}};          \
    Result guard_##name parameters

/// Stands in for a function. The last argument gives the result, and may use `call`.
#define IOSAGE_GUARD(Result, name, parameters, ...)                                                                    \
    IOSAGE_GUARD_DEFINE(Result, name, parameters) {                                                                    \
        const Wrapped<Result parameters> call{function_##name};                                                        \
        return __VA_ARGS__;                                                                                            \
    }

/// A function and its twin for large files, which on a 64-bit machine has the same parameters.
#define IOSAGE_GUARD_64(Result, name, parameters, ...)                                                                 \
    IOSAGE_GUARD(Result, name, parameters, __VA_ARGS__)                                                                \
    IOSAGE_GUARD(Result, name##64, parameters, __VA_ARGS__)
