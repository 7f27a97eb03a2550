#pragma once

#include <alloca.h>
#include <unistd.h>

#include <cstdarg>

namespace iosage::trace {

/// Calls `use` with the words and the environment of execl and its kin. Only execle has an environment after its words.
template <class Use> int with_exec_list(bool has_environment, char* first, va_list rest, const Use& use) {
    va_list counted;
    va_copy(counted, rest);
    std::size_t count = 1;
    for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) {
        ++count;
    }
    va_end(counted);
    auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
    words[0] = first;
    for (std::size_t index = 1; index < count; ++index) {
        words[index] = va_arg(rest, char*);
    }
    char* const* environment = has_environment ? va_arg(rest, char* const*) : environ;
    return use(static_cast<char* const*>(words), environment);
}

} // namespace iosage::trace
