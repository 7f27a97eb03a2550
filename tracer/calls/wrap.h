#pragma once

#include <algorithm>
#include <cstdarg>

#include "descriptors.h"
#include "kernel.h"
#include "process.h"
#include "recorder.h"

namespace iosage::tracer {

/// A call in progress. Nothing is locked or changed while the real function runs, so that it may be cancelled,
/// jumped out of, or interrupted by a handler that calls us again.
template <class Signature> struct Wrapped : Call {
    template <class... Arguments> auto untimed(Arguments... arguments) {
        auto* next = reinterpret_cast<Signature*>(function->find_next());
        if constexpr (std::is_signed_v<decltype(next(arguments...))>) {
            // Programs probe for functions newer than this libc, find ours, and are ready for this answer.
            if (next == nullptr) {
                errno = ENOSYS;
                return static_cast<decltype(next(arguments...))>(-1);
            }
        }
        return next(arguments...);
    }

    /// A negative or null result is taken for a failure.
    template <class... Arguments> auto timed(Arguments... arguments) {
        start = now();
        const auto result = untimed(arguments...);
        end = std::max(start, now() - settings.clock_cost);
        if constexpr (std::is_pointer_v<decltype(result)>) {
            error = result == nullptr ? errno : 0;
        } else if constexpr (std::is_signed_v<decltype(result)>) {
            error = result < 0 ? errno : 0;
        }
        return result;
    }

    void record_on(const OpenFile& open_file, int fd) {
        file = &open_file.name;
        descriptor = fd;
        record(*this);
    }
};

/// A path as the `at` calls take it.
struct Place {
    int folder;
    const char* path;
};
inline Place here(const char* path) {
    return {AT_FDCWD, path};
}

/// Call it after the real function, whose `error` shows whether the path can be read. Returns false if it cannot.
inline bool resolve(Place place, int error, Name& name) {
    const char* path = place.path == nullptr ? "" : place.path;
    if (error == EFAULT || error == EINVAL || error == ENOSYS) {
        // The kernel may not have looked at the path yet.
        if (kernel(SYS_faccessat, place.folder, path, F_OK) == -EFAULT) {
            return false;
        }
    }
    const bool is_below_folder = path[0] != '/' && place.folder != AT_FDCWD;
    const Name* base = is_below_folder ? name_of_folder(place.folder) : nullptr;
    if (is_below_folder ? base == nullptr : path[0] == '\0') {
        return false;
    }
    name.set(base, path);
    return true;
}

template <class Signature, class... Arguments>
auto on_path(Wrapped<Signature>& call, Place place, Arguments... arguments) {
    if (!is_tracing()) {
        return call.untimed(arguments...);
    }
    const auto result = call.timed(arguments...);
    if (Name name; resolve(place, call.error, name) && name.is_on_storage()) {
        call.file = &name;
        record(call);
        call.file = nullptr;
    }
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
        return call.untimed(arguments...);
    }
    const auto result = call.timed(arguments...);
    record(call);
    return result;
}

/// After an open: binds and records the descriptor, which is -1 on failure.
void record_open(Call& call, Place place, int fd);

/// The descriptor is forgotten before it is closed, since another thread may get its number right after.
template <class Signature, class Handle> int on_close(Wrapped<Signature>& call, int fd, Handle handle) {
    // A descriptor that we never met is not worth a look-up, as some programs close thousands blindly.
    const OpenFile* file = is_known(fd) && owns_its_memory() ? traced_file(fd) : nullptr;
    Name name;
    if (file != nullptr) {
        name.copy(file->name);
    }
    bind_descriptor(fd, nullptr);
    if (file == nullptr) {
        return call.untimed(handle);
    }
    const int result = call.timed(handle);
    call.file = &name;
    call.descriptor = fd;
    record(call);
    call.file = nullptr;
    return result;
}

} // namespace iosage::tracer

// The assembler label exports a wrapper under libc's name without clashing with libc's declaration of it.
#define IOSAGE_DEFINE(layer, Result, name, parameters, next_name)                                                      \
    __attribute__((section("iosage_functions"))) constinit Function function_##name{                                   \
        #name, #next_name, iotrace::Layer::layer, {}};                                                                 \
    extern "C" __attribute__((visibility("default"))) Result wrap_##name parameters __asm__(#name);                    \
    Result wrap_##name parameters

/// Stands in for a function. The last argument gives the result, and may use `call`.
#define IOSAGE_WRAP(layer, Result, name, parameters, ...)                                                              \
    IOSAGE_DEFINE(layer, Result, name, parameters, name) {                                                             \
        Wrapped<Result parameters> call{{&function_##name}};                                                           \
        return __VA_ARGS__;                                                                                            \
    }

/// The same for a function whose parameters end in `last, ...`. The result may use `rest`, and `call` passes on
/// to `next_name`, which takes `next_parameters`.
#define IOSAGE_WRAP_VARIADIC(layer, name, parameters, last, next_name, next_parameters, ...)                           \
    IOSAGE_DEFINE(layer, int, name, parameters, next_name) {                                                           \
        Wrapped<int next_parameters> call{{&function_##name}};                                                         \
        va_list rest;                                                                                                  \
        va_start(rest, last);                                                                                          \
        const int result = __VA_ARGS__;                                                                                \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

/// A function and its twin for large files, which on a 64-bit machine has the same parameters.
#define IOSAGE_WRAP_64(layer, Result, name, parameters, ...)                                                           \
    IOSAGE_WRAP(layer, Result, name, parameters, __VA_ARGS__)                                                          \
    IOSAGE_WRAP(layer, Result, name##64, parameters, __VA_ARGS__)
