#include <dlfcn.h>
#include <pthread.h>

#include "guard/preload/wrap.h"

// The linker marks the ends of the section.
extern "C" iosage::guard::Function __start_iosage_guarded[], __stop_iosage_guarded[];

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
            char* copy = static_cast<char*>(tracer::map_memory(text.size() + 1));
            process.variable =
                copy == nullptr ? *variable : static_cast<char*>(std::memcpy(copy, *variable, text.size()));
            process.policy = Policy(process.variable + sizeof policy_variable);
            process.is_filtered = is_filtered(process.policy);
            break;
        }
    }
    is_started = true;
}

/// dlsym takes locks, so it must not be left for a signal handler or the child of a fork.
__attribute__((constructor)) void find_functions() {
    const tracer::KeptErrno kept;
    this_process();
    for (Function* function = __start_iosage_guarded; function != __stop_iosage_guarded; ++function) {
        function->find_next();
    }
    ::dlerror();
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
        static std::atomic<void*> libc;
        libc = libc == nullptr ? ::dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD) : libc.load();
        void* found = ::dlsym(RTLD_NEXT, name);
        // Since glibc 2.33 only old programs can see __xmknod and its kin.
        for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
            found = found == nullptr ? ::dlvsym(RTLD_NEXT, name, version) : found;
        }
        is_next_libc = libc != nullptr && found == ::dlsym(libc, name);
        next = found;
    }
    return next.load(std::memory_order_relaxed);
}

bool should_repeat(const Call& call) {
    struct stat status{};
    return call.number != SYS_openat || kernel(SYS_newfstatat, call.words[0], call.words[1], &status, 0) != 0 ||
           S_ISREG(status.st_mode);
}

} // namespace iosage::guard
