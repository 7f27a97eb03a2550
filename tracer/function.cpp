#include "function.h"

#include <dlfcn.h>

#include <cstring>
#include <initializer_list>
#include <string_view>

#include "kernel.h"
#include "substitutes.h"

extern "C" {
extern iosage::tracer::Function __start_iosage_functions[] __attribute__((visibility("hidden")));
extern iosage::tracer::Function __stop_iosage_functions[] __attribute__((visibility("hidden")));
}

namespace iosage::tracer {
namespace {

/// Where dlsym would find no version, or in glibc before 2.36 an outdated one.
void* find_version(const char* name) {
    if (std::string_view(name).starts_with("posix_spawn")) {
        return ::dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
    }
    void* found = ::dlsym(RTLD_NEXT, name);
    for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
        if (found == nullptr && std::string_view(name).starts_with("__")) {
            found = ::dlvsym(RTLD_NEXT, name, version);
        }
    }
    return found;
}

} // namespace

void* find_symbol(const char* name, const void* caller) {
    const KeptErrno kept;
    void* found = find_version(name);
    found = found != nullptr ? found : ::dlsym(RTLD_NEXT, name);
    Dl_info object{};
    if (found == nullptr && caller != nullptr && ::dladdr(caller, &object) != 0) {
        // The handle is kept, so that the library cannot go while we hold its address.
        void* handle = ::dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        found = handle == nullptr ? nullptr : ::dlsym(handle, name);
    }
    if (found == nullptr) {
        ::dlerror();
    }
    return found;
}

std::uint32_t Function::number() const {
    return static_cast<std::uint32_t>(this - __start_iosage_functions);
}

void* Function::look_up(const void* caller) {
    void* found = find_symbol(next_name, caller);
    found = found != nullptr ? found : substitute_for(next_name);
    next.store(found, std::memory_order_relaxed);
    return found;
}

void resolve_functions() {
    for (Function* function = __start_iosage_functions; function != &__stop_iosage_functions[0]; ++function) {
        if (function->layer != iotrace::Layer::mpiio) {
            function->find_next();
        }
    }
}

} // namespace iosage::tracer
