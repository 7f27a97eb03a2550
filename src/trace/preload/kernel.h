#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <type_traits>

namespace iosage::trace {

template <class T> long as_word(T value) {
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<long>(value);
    } else {
        return static_cast<long>(value);
    }
}

/// A system call that no preloaded library sees, that is no cancellation point, and that leaves errno alone.
/// A failure returns the negated error number.
template <class... Arguments> long kernel(long number, Arguments... arguments) {
    const long words[6] = {as_word(arguments)...};
#ifdef __x86_64__
    register const long fourth __asm__("r10") = words[3];
    register const long fifth __asm__("r8") = words[4];
    register const long sixth __asm__("r9") = words[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
#else
    const int before = errno;
    long result = ::syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    result = result == -1 ? -errno : result;
    errno = before;
    return result;
#endif
}

inline int own_pid() {
    return static_cast<int>(kernel(SYS_getpid));
}

/// Nanoseconds, on a clock that all processes of a node share.
inline std::int64_t now(clockid_t clock = CLOCK_MONOTONIC) {
    timespec time{};
    static_cast<void>(::clock_gettime(clock, &time));
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline void sleep_for(std::int64_t nanoseconds) {
    const timespec time{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    kernel(SYS_nanosleep, &time, 0);
}

/// Zeroed memory of its own, or else a file's, shared. Null on failure.
inline void* map_memory(std::size_t bytes, long file = -1) {
    const long address = kernel(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE,
                                file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
    return address < 0 ? nullptr : reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

/// A page that /dev/shm cannot give is a SIGBUS when we touch it, but only an error when the kernel does.
inline bool back_with_pages(void* start, std::size_t bytes) {
    constexpr std::size_t smallest_page = 4096;
    const timespec none{};
    for (std::size_t offset = 0; offset < bytes; offset += smallest_page) {
        char* const at = static_cast<char*>(start) + offset;
        if (kernel(SYS_clock_getres, CLOCK_MONOTONIC, at) != 0) {
            return false;
        }
        std::memcpy(at, &none, sizeof none);
    }
    return true;
}

/// A descriptor for one step. Inside another program, open it only within `with_own_descriptors`.
class BriefFile {
public:
    BriefFile(const char* path, int flags, int mode = 0, long folder = AT_FDCWD)
        : fd_(kernel(SYS_openat, folder, path, flags | O_CLOEXEC, mode)) {}
    BriefFile(const BriefFile&) = delete;
    BriefFile& operator=(const BriefFile&) = delete;
    ~BriefFile() {
        if (fd_ >= 0) {
            kernel(SYS_close, fd_);
        }
    }

    /// Or the negated error number.
    [[nodiscard]] long fd() const { return fd_; }

private:
    long fd_;
};

class KeptErrno {
public:
    KeptErrno() = default;
    KeptErrno(const KeptErrno&) = delete;
    KeptErrno& operator=(const KeptErrno&) = delete;
    ~KeptErrno() { errno = value_; }

private:
    int value_ = errno;
};

} // namespace iosage::trace
