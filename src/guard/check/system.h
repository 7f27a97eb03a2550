#pragma once

#include <alloca.h>
#include <sys/stat.h>

#include <cstring>
#include <initializer_list>

#include "guard/check/policy.h"
#include "trace/preload/kernel.h"

namespace iosage::guard {

using trace::kernel;

/// A system call. None that the guard looks at has a sixth argument.
struct Call {
    long number = 0;
    long words[5]{};

    template <class... Arguments> static Call of(long number, Arguments... arguments) {
        return {number, {trace::as_word(arguments)...}};
    }
};

/// The sixth argument by which the kernel's filter knows a call that has been checked.
inline std::uint64_t pass_of(const Policy& policy) {
    return ~std::uint64_t{policy.key()};
}

/// Makes a call that has been checked. A failure returns the negated error number.
inline long make_checked(const Call& call, [[maybe_unused]] const Policy& policy) {
    const long* words = call.words;
#ifdef __x86_64__
    long result = call.number;
    register const long fourth __asm__("r10") = words[3];
    register const long fifth __asm__("r8") = words[4];
    register long sixth __asm__("r9") = policy.key();
    // The pass exists for this instruction alone: left in its register, it would let a later call through.
    __asm__ volatile("not %1; syscall; xor %k1, %k1"
                     : "+a"(result), "+r"(sixth)
                     : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth)
                     : "rcx", "r11", "memory", "cc");
    return result;
#else
    return kernel(call.number, words[0], words[1], words[2], words[3], words[4]);
#endif
}

/// The kernel's filter answers getpgid(key) with this error, which the call itself never gives.
inline constexpr int filter_answer = EDOM;

inline bool is_filtered(const Policy& policy) {
    return kernel(SYS_getpgid, policy.key()) == -filter_answer;
}

/// Of a link itself. Returns 0 or the error number.
inline int examine(const char* path, struct stat& status) {
    return static_cast<int>(-kernel(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW));
}

inline bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

inline std::string_view last_part(std::string_view path) {
    path.remove_prefix(path.rfind('/') + 1);
    return path;
}

/// Calls `use` with the parts as one C string, which takes no more of the stack than it needs.
template <class Use> auto with_joined(std::initializer_list<std::string_view> parts, const Use& use) {
    std::size_t length = 0;
    for (const std::string_view part : parts) {
        length += part.size();
    }
    char* const text = static_cast<char*>(alloca(length + 1));
    char* end = text;
    for (const std::string_view part : parts) {
        end += part.copy(end, part.size());
    }
    *end = '\0';
    return use(text);
}

} // namespace iosage::guard
