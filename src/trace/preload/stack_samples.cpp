#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/objects.h"
#include "trace/preload/recorder.h"

namespace iosage::trace {
namespace {

/// A sample takes some microseconds. One is due after this much time in calls, and more seldom as that adds up.
constexpr std::int64_t shortest_interval = 250'000;
constexpr std::int64_t longest_interval = 50'000'000;
constexpr std::int64_t samples_per_e_fold = 50;
/// Past its budget, the trace has room for fewer.
constexpr std::int64_t summed_samples_per_e_fold = 8;

/// Where the walk of this thread's stack returns to, if it cannot go on.
constinit thread_local void** walk_end = nullptr;

struct Stack {
    std::uintptr_t addresses[64];
    std::size_t depth;
};

struct Module {
    std::uintptr_t address;
    /// Empty for the program itself, and null if no module holds the address.
    const char* path;
    std::uintptr_t base;
};

Module module_at(std::uintptr_t address) {
    Module module{address, nullptr, 0};
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    // Unlike the walk below, this takes no lock.
    if (dl_find_object found{};
        ::_dl_find_object(reinterpret_cast<void*>(address), &found) == 0) { // NOLINT(performance-no-int-to-ptr)
        module = {address, found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
    }
#else
    const auto check = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        Module& wanted = *static_cast<Module*>(data);
        for (const ElfW(Phdr)* segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
             ++segment) {
            if (segment->p_type == PT_LOAD &&
                wanted.address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
                wanted = {wanted.address, object->dlpi_name, object->dlpi_addr};
                return 1;
            }
        }
        return 0;
    };
    ::dl_iterate_phdr(check, &module);
#endif
    return module;
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
    Stack& stack = *static_cast<Stack*>(data);
    // One byte back lies within the call, and so on its line.
    stack.addresses[stack.depth++] = _Unwind_GetIP(context) - 1;
    return stack.depth < std::size(stack.addresses) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool can_walk() {
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    return true;
#else
    return ForkDelay::can_list_objects();
#endif
}

__attribute__((noinline)) void walk(Stack& stack) {
    void* end[5];
    walk_end = &end[0];
    if (__builtin_setjmp(end) == 0) {
        _Unwind_Backtrace(add_frame, &stack);
    }
    walk_end = nullptr;
}

} // namespace

// The linker sends our private unwinder here. For an address without unwinding tables it would read the code there,
// and the first frame of a fibre may have any number as its caller.
extern "C" const void* __real__Unwind_Find_FDE(void* address, void* bases);
extern "C" const void* __wrap__Unwind_Find_FDE(void* address, void* bases) {
    const void* tables = __real__Unwind_Find_FDE(address, bases);
    if (tables == nullptr && walk_end != nullptr) {
        __builtin_longjmp(walk_end, 1);
    }
    return tables;
}

void Recorder::sample_stack(Detail detail) {
    if (!settings.samples_stacks || detail == Detail::none) {
        sample_interval_ = INT64_MAX;
        return;
    }
    if (unsampled_time_ >= shortest_interval && calls_until_retry_ == 0 && can_walk()) {
        io_time_ += unsampled_time_;
        shielded([&] { record_stack(detail); });
    }
    sample_interval_ = detail == Detail::calls
                           ? std::clamp(io_time_ / samples_per_e_fold, shortest_interval, longest_interval)
                           : std::max(io_time_ / summed_samples_per_e_fold, shortest_interval);
}

void Recorder::record_stack(Detail detail) {
    const KeptErrno kept;
#ifndef DLFO_STRUCT_HAS_EH_DBASE
    const ForkDelay delay;
#endif
    Stack stack;
    stack.depth = 0;
    walk(stack);
    if (detail != Detail::calls) {
        // The libraries' names may take the slots of the sums.
        flush_sums();
        if (!begin_entry()) {
            return;
        }
        put(iotrace::Tag::target);
        put(last_summed_file_);
        end_entry(0);
    }
    const char* own_path = module_at(reinterpret_cast<std::uintptr_t>(&add_frame)).path;
    const char* last_path = nullptr;
    Name name;
    for (std::size_t index = 0; index < stack.depth; ++index) {
        const Module module = module_at(stack.addresses[index]);
        if (module.path == nullptr || module.path == own_path || !begin_entry()) {
            continue;
        }
        if (module.path != last_path && module.path[0] != '\0') {
            name.set(nullptr, module.path);
        }
        last_path = module.path;
        const std::uint32_t slot = module.path[0] == '\0' ? 0 : slot_of(name);
        put(iotrace::Tag::frame);
        put(slot);
        put(module.address - module.base);
        end_entry(0);
    }
    if (begin_entry()) {
        put(iotrace::Tag::stack);
        put(static_cast<std::uint64_t>(unsampled_time_));
        end_entry(0);
    }
    unsampled_time_ = 0;
}

} // namespace iosage::trace
