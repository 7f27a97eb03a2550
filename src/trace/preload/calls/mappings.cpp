#include "trace/preload/calls/wrap.h"

namespace iosage::trace {
namespace {

/// A file that msync may be called on, which is given only an address.
struct SharedMapping {
    std::atomic<std::uintptr_t> start;
    /// 0 if the entry is free.
    std::atomic<std::size_t> size;
    Name file;
};

/// The latest ones. An msync of an older one is recorded without its file.
constinit SharedMapping shared_mappings[32]{};
constinit std::atomic<std::size_t> mappings_made = 0;

SharedMapping* shared_mapping_at(const void* address) {
    for (SharedMapping& mapping :
         std::span(shared_mappings, std::min(mappings_made.load(), std::size(shared_mappings)))) {
        if (reinterpret_cast<std::uintptr_t>(address) - mapping.start < mapping.size) {
            return &mapping;
        }
    }
    return nullptr;
}

void remember_mapping(long address, std::size_t size, const Name& file) {
    SharedMapping& mapping = shared_mappings[mappings_made++ % std::size(shared_mappings)];
    mapping.size = 0;
    mapping.file.copy(file);
    mapping.start = static_cast<std::uintptr_t>(address);
    mapping.size = size;
}

/// Allocators map memory before libc's functions can be looked up, and while they are.
template <class Signature, class... Arguments>
long map_directly(Wrapped<Signature>& call, long number, Arguments... arguments) {
    if (call.function->next.load(std::memory_order_relaxed) != nullptr) {
        return as_word(call.untimed(arguments...));
    }
    const long result = kernel(number, arguments...);
    errno = result < 0 ? static_cast<int>(-result) : errno;
    return std::max(result, -1L);
}

IOSAGE_FUNCTION anonymous_map{"mmap", "mmap", iotrace::Layer::no_file};

template <class Signature>
void* on_map(Wrapped<Signature>& call, void* address, std::size_t size, int protection, int flags, int fd,
             off_t offset) {
    const bool is_anonymous = (flags & MAP_ANONYMOUS) != 0;
    const bool has_started = this_process->phase == Phase::tracing;
    const OpenFile* file = is_anonymous ? nullptr : traced_file(fd);
    call.start = now();
    const long result = map_directly(call, SYS_mmap, address, size, protection, flags, fd, offset);
    call.end = now();
    call.error = result == -1 ? errno : 0;
    call.requested = static_cast<std::int64_t>(size);
    if (file != nullptr) {
        if (result != -1 && (flags & MAP_SHARED) != 0) {
            remember_mapping(result, size, file->name);
        }
        call.offset = offset;
        call.record_on(*file, fd);
    } else if (has_started) {
        call.function = &anonymous_map;
        record(call);
    }
    return reinterpret_cast<void*>(result); // NOLINT(performance-no-int-to-ptr)
}

template <class Signature> int on_unmap(Wrapped<Signature>& call, void* address, std::size_t size) {
    if (SharedMapping* mapping = shared_mapping_at(address); mapping != nullptr && size >= mapping->size) {
        mapping->size = 0;
    }
    call.start = now();
    const long result = map_directly(call, SYS_munmap, address, size);
    call.end = now();
    call.error = result == -1 ? errno : 0;
    call.requested = static_cast<std::int64_t>(size);
    if (this_process->phase == Phase::tracing) {
        record(call);
    }
    return static_cast<int>(result);
}

template <class Signature> int on_msync(Wrapped<Signature>& call, void* address, std::size_t size, int flags) {
    const SharedMapping* mapping = shared_mapping_at(address);
    call.file = mapping == nullptr ? nullptr : &mapping->file;
    return on_no_file(call, address, size, flags);
}

} // namespace

// clang-format off
IOSAGE_WRAP_64(posix, void*, mmap, (void* address, size_t size, int protection, int flags, int fd, off_t at), on_map(call, address, size, protection, flags, fd, at))
IOSAGE_WRAP(no_file, int, munmap, (void* address, size_t size), on_unmap(call, address, size))
IOSAGE_WRAP(posix, int, msync, (void* address, size_t size, int flags), on_msync(call, address, size, flags))
// clang-format on

} // namespace iosage::trace
