#include <utility>

#include "guard/check/marks.h"
#include "guard/preload/wrap.h"
#include "trace/preload/objects.h"
#include "trace/preload/text.h"

// The linker marks the ends of the section.
extern "C" __attribute__((visibility("hidden"))) iosage::guard::Function __start_iosage_guarded[],
    __stop_iosage_guarded[];

namespace iosage::guard {
namespace {

constinit Process process;
constinit std::atomic<bool> is_started;

void start() {
    // The helper checks for itself what it starts.
    const bool is_helper = std::strcmp(program_invocation_short_name, helper_name) == 0;
    // Not by getenv: bash has one of its own, which knows nothing yet.
    for (char** variable = environ; !is_helper && *variable != nullptr; ++variable) {
        const std::string_view text = *variable;
        if (text.starts_with(policy_variable) && text[sizeof policy_variable - 1] == '=') {
            // A copy, as a program that sets its title writes over its environment.
            char* copy = static_cast<char*>(trace::map_memory(text.size() + 1));
            process.variable =
                copy == nullptr ? *variable : static_cast<char*>(std::memcpy(copy, *variable, text.size()));
            process.policy = Policy(process.variable + sizeof policy_variable);
            process.is_filtered = is_filtered(process.policy);
            break;
        }
    }
    is_started = true;
}

std::span<Function> all_functions() {
    return {&__start_iosage_guarded[0], &__stop_iosage_guarded[0]};
}

/// A handle to libc, as ctypes has one, and a library loaded with RTLD_DEEPBIND find libc's symbols before ours.
/// So those are made to lead to us too.
void redirect(const trace::LoadedObject& libc, const dl_phdr_info& info) {
    const trace::Symbol* any = libc.find("open");
    for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
        const std::uintptr_t start = libc.base() + segment.p_vaddr;
        const std::uintptr_t page = start - start % static_cast<std::uintptr_t>(::getpagesize());
        const std::uintptr_t length = start + segment.p_memsz - page;
        const int protection = libc.protection_at(any);
        if (segment.p_type != PT_LOAD || reinterpret_cast<std::uintptr_t>(any) - start >= segment.p_memsz ||
            kernel(SYS_mprotect, page, length, protection | PROT_WRITE) != 0) {
            continue;
        }
        for (const Function& function : all_functions()) {
            // A library between us and libc would find us again behind itself.
            const trace::Symbol* versions[4];
            for (const trace::Symbol* symbol :
                 std::span(versions, function.is_next_libc ? libc.find_all(function.name, versions) : 0)) {
                if (function.wrapper != nullptr && libc.address_of(symbol) == function.next) {
                    const_cast<trace::Symbol*>(symbol)->st_value =
                        reinterpret_cast<std::uintptr_t>(function.wrapper) - libc.base();
                }
            }
        }
        kernel(SYS_mprotect, page, length, protection);
    }
}

/// Before glibc 2.34, libpthread has its own `open`.
bool is_libc(const trace::LoadedObject& object) {
    return last_part(object.path()).starts_with("libc.so") || last_part(object.path()).starts_with("libpthread.so");
}

/// Listing the libraries takes a lock, so it must not be left for a signal handler or the child of a fork.
__attribute__((constructor)) void find_functions() {
    const trace::KeptErrno kept;
    for (Function& function : all_functions()) {
        function.find_next();
    }
    if (this_process().variable != nullptr && !process.is_filtered) {
        trace::for_each_object([](const dl_phdr_info& info) {
            const trace::LoadedObject object(info);
            if (is_libc(object)) {
                redirect(object, info);
            }
            return false;
        });
    }
}

} // namespace

const Process& this_process() {
    if (!is_started && environ != nullptr) {
        start();
    }
    return process;
}

void* Function::find_next() {
    if (next.load(std::memory_order_relaxed) == nullptr) {
        bool is_behind = false;
        trace::for_each_object([&](const dl_phdr_info& info) {
            const trace::LoadedObject object(info);
            void* found = is_behind ? object.address_of(object.find(name)) : nullptr;
            // In this library, that test finds the guard.
            is_behind = is_behind || object.is_tracer();
            is_next_libc = found != nullptr && is_libc(object);
            return (next = found) != nullptr;
        });
    }
    return next.load(std::memory_order_relaxed);
}

void watch_open(const Call& call, bool has_failed) {
    static thread_local constinit std::uint64_t refused __attribute__((tls_model("initial-exec"))) = 0;
    if (call.number != SYS_openat || call.words[1] == 0 || (!has_failed && refused == 0) ||
        process.variable == nullptr) {
        return;
    }
    const Place place{static_cast<int>(call.words[0]),
                      reinterpret_cast<const char*>(call.words[1])}; // NOLINT(performance-no-int-to-ptr)
    const std::uint64_t name = trace::hash_of(place.path);
    const bool is_update = has_failed && (call.words[2] & O_ACCMODE) == O_RDWR;
    const bool is_retry =
        std::exchange(refused, is_update ? name : 0) == name && (call.words[2] & changing_flags & ~O_CREAT) == 0;
    if (is_update || is_retry) {
        with_real_path({process.policy}, place, [&](const RealPath& path) {
            record(process.policy, is_retry ? Refusal::read_instead : Refusal::watched, "", path.text());
            return 0;
        });
    }
}

bool should_repeat(const Call& call) {
    struct stat status{};
    return call.number != SYS_openat || kernel(SYS_newfstatat, call.words[0], call.words[1], &status, 0) != 0 ||
           S_ISREG(status.st_mode);
}

} // namespace iosage::guard
