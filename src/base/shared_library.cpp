#include "base/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"

namespace iosage {

SharedLibrary::SharedLibrary(std::string_view title, std::initializer_list<const char*> candidates,
                             std::string_view help)
    : title_(title), help_(help) {
    for (const char* candidate : candidates) {
        handle_ = ::dlopen(candidate, RTLD_NOW | RTLD_LOCAL);
        if (handle_ != nullptr) {
            return;
        }
    }
    throw Error(ErrorKind::not_found, title_, fmt::format("this command needs the library: {}", ::dlerror()), help_);
}

void* SharedLibrary::address_of(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (address == nullptr) {
        throw Error(ErrorKind::unsupported, title_, fmt::format("the installed version lacks {}", name), help_);
    }
    return address;
}

} // namespace iosage
