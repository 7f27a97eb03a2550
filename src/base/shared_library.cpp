#include "base/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"

namespace iosage::inline base {

SharedLibrary::SharedLibrary(std::string_view title, std::initializer_list<const char*> candidates,
                             std::string_view help)
    : title_(title), help_(help) {
    std::string reason;
    bool is_present = false;
    for (const char* candidate : candidates) {
        handle_ = ::dlopen(candidate, RTLD_NOW | RTLD_LOCAL);
        if (handle_ != nullptr) {
            return;
        }
        // Prefer the error of a library that exists but does not load to that of a missing one.
        if (!is_present) {
            reason = ::dlerror();
            is_present = !reason.starts_with(fmt::format("{}: cannot open", candidate));
        }
    }
    throw Error(ErrorKind::not_found, title_, "this command needs the library: " + reason, help_);
}

void* SharedLibrary::address_of(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (address == nullptr) {
        throw Error(ErrorKind::unsupported, title_, fmt::format("the installed version lacks {}", name), help_);
    }
    return address;
}

} // namespace iosage::inline base
