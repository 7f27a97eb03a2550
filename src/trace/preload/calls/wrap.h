#pragma once

#include <alloca.h>

#include <algorithm>
#include <cstdarg>

#include "trace/preload/descriptors.h"
#include "trace/preload/kernel.h"
#include "trace/preload/process.h"
#include "trace/preload/recorder.h"

namespace iosage::trace {

/// A call in progress. Nothing is locked or changed while the real function runs, so that it may be cancelled,
/// jumped out of, or interrupted by a handler that calls us again.
template <class Signature> struct Wrapped : Call {
    explicit Wrapped(Function& wrapped) : Call{&wrapped} {}
    Wrapped(const Wrapped&) = delete;
    Wrapped& operator=(const Wrapped&) = delete;
    ~Wrapped() { Recorder::close(*this); }

    template <class... Arguments> auto untimed(Arguments... arguments) {
        return reinterpret_cast<Signature*>(function->find_next())(arguments...);
    }

    /// A negative or null result is taken for a failure. For a function without a result, it returns 0.
    template <class... Arguments> auto timed(Arguments... arguments) {
        Recorder::open(*this);
        start = now();
        const auto result = result_of(arguments...);
        end = std::max(start, now() - settings.clock_cost);
        if constexpr (std::is_pointer_v<decltype(result)>) {
            error = result == nullptr ? errno : 0;
        } else if constexpr (std::is_signed_v<decltype(result)>) {
            error = result < 0 ? errno : 0;
        }
        return result;
    }

    template <class... Arguments> auto result_of(Arguments... arguments) {
        if constexpr (std::is_void_v<decltype(untimed(arguments...))>) {
            untimed(arguments...);
            return 0;
        } else {
            return untimed(arguments...);
        }
    }

    void record_on(const OpenFile& open_file, int fd) {
        file = &open_file.name;
        descriptor = fd;
        record(*this);
    }
};

template <class T> T* pointer(long word) {
    return reinterpret_cast<T*>(word); // NOLINT(performance-no-int-to-ptr)
}

/// Says once that some I/O goes where we cannot follow.
void note_queue(const char* kind);

/// A path as the `at` calls take it.
struct Place {
    int folder;
    const char* path;
};
inline Place here(const char* path) {
    return {AT_FDCWD, path};
}

/// Call it after the real function, whose `error` shows whether the path can be read. Returns false if it cannot.
bool resolve(Place place, int error, Name& name);

/// Records a call unless its path is no file on storage.
void record_at(Call& call, Place place);

template <class Signature, class... Arguments>
auto on_path(Wrapped<Signature>& call, Place place, Arguments... arguments) {
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    const auto result = call.timed(arguments...);
    record_at(call, place);
    return result;
}

template <class Signature, class... Arguments>
auto on_descriptor(Wrapped<Signature>& call, int fd, Arguments... arguments) {
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.untimed(fd, arguments...);
    }
    const auto result = call.timed(fd, arguments...);
    call.record_on(*file, fd);
    return result;
}

template <class Signature, class... Arguments> auto on_no_file(Wrapped<Signature>& call, Arguments... arguments) {
    if (!is_tracing()) {
        return call.result_of(arguments...);
    }
    const auto result = call.timed(arguments...);
    record(call);
    return result;
}

/// After an open: binds and records the descriptor, which is -1 on failure.
void record_open(Call& call, Place place, int fd);

void record_close(Call& call, std::string_view name, std::uint64_t hash);

/// The descriptor is forgotten before it is closed, since another thread may get its number right after.
template <class Signature, class Handle> int on_close(Wrapped<Signature>& call, int fd, Handle handle) {
    // A descriptor that we never met is not worth a look-up, as some programs close thousands blindly.
    OpenFile* file = known_file(fd);
    if (file == nullptr || !owns_its_memory()) {
        return call.untimed(handle);
    }
    const bool is_traced = file->kind == OpenFile::Kind::traced && is_tracing();
    const std::string_view name = is_traced ? file->name.view() : "";
    const std::uint64_t hash = file->name.hash();
    // It takes no more of the stack than the name is long.
    auto* copy = static_cast<char*>(alloca(name.size() + 1));
    std::copy(name.begin(), name.end(), copy);
    forget(*file);
    if (!is_traced) {
        return call.untimed(handle);
    }
    const int result = call.timed(handle);
    call.descriptor = fd;
    record_close(call, {copy, name.size()}, hash);
    return result;
}

} // namespace iosage::trace

// clang-format off
// The assembler label exports a wrapper under libc's name without clashing with libc's declaration of it.
#define IOSAGE_DEFINE_EXPORTED(layer, Result, name, parameters, next_name) \
    IOSAGE_FUNCTION function_##name{#name, #next_name, iotrace::Layer::layer}; \
    extern "C" __attribute__((visibility("default"))) Result wrap_##name parameters __asm__(#name); \
    Result wrap_##name parameters

#define IOSAGE_DEFINE_HOOKED(layer, Result, name, parameters, next_name) \
    Result wrap_##name parameters; \
    IOSAGE_FUNCTION function_##name{#name, #next_name, iotrace::Layer::layer, [] { return reinterpret_cast<void*>(wrap_##name); }}; \
    Result wrap_##name parameters

/// Stands in for a function, EXPORTED or HOOKED. The last argument gives the result, and may use `call`.
#define IOSAGE_WRAP_AS(way, layer, Result, name, parameters, ...) \
    IOSAGE_DEFINE_##way(layer, Result, name, parameters, name) { \
        Wrapped<Result parameters> call(function_##name); \
        return __VA_ARGS__; \
    }

/// The same for a function whose parameters end in `last, ...`. The result may use `rest`, and `call` passes on
/// to `next_name`, which takes `next_parameters`.
#define IOSAGE_WRAP_VARIADIC_AS(way, layer, name, parameters, last, next_name, next_parameters, ...) \
    IOSAGE_DEFINE_##way(layer, int, name, parameters, next_name) { \
        Wrapped<int next_parameters> call(function_##name); \
        va_list rest; \
        va_start(rest, last); \
        const int result = __VA_ARGS__; \
        va_end(rest); \
        return result; \
    }

/// Only for a function that libc.so itself has, in one version, in every glibc from 2.17 on. Hook all others.
#define IOSAGE_WRAP(...) IOSAGE_WRAP_AS(EXPORTED, __VA_ARGS__)
#define IOSAGE_WRAP_VARIADIC(...) IOSAGE_WRAP_VARIADIC_AS(EXPORTED, __VA_ARGS__)
#define IOSAGE_HOOK(...) IOSAGE_WRAP_AS(HOOKED, __VA_ARGS__)

/// A function and its twin for large files, which on a 64-bit machine has the same parameters.
#define IOSAGE_WRAP_64(layer, Result, name, ...) IOSAGE_WRAP(layer, Result, name, __VA_ARGS__) IOSAGE_WRAP(layer, Result, name##64, __VA_ARGS__)
#define IOSAGE_HOOK_64(layer, Result, name, ...) IOSAGE_HOOK(layer, Result, name, __VA_ARGS__) IOSAGE_HOOK(layer, Result, name##64, __VA_ARGS__)
// clang-format on
