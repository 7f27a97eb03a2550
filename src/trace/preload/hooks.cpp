#include "trace/preload/hooks.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "trace/preload/function.h"
#include "trace/preload/kernel.h"
#include "trace/preload/objects.h"
#include "trace/preload/process.h"
#include "trace/preload/recorder.h"
#include "trace/preload/shield.h"

namespace iosage::trace {
namespace {

enum class Expected : std::uint8_t { nothing, libraries, libraries_but_not_alone };
/// Another thread may look before this one's dlopen is done, so each has its own.
constinit thread_local Expected expected_by_thread = Expected::nothing;
constinit std::atomic<bool> is_expected_by_any = false;

/// Guarded by the loader's lock on its list.
constinit std::size_t objects_seen = 0;
constinit std::uint64_t removals_seen = 0;

/// Changes to words of one object that all have the same protection.
class Patch {
public:
    void add(const void* word, std::uintptr_t value) {
        if (count_ < std::size(changes_)) {
            changes_[count_++] = {static_cast<std::uintptr_t*>(const_cast<void*>(word)), value};
        }
    }

    /// Returns false if the system forbids it.
    [[nodiscard]] bool apply(const LoadedObject& object) const {
        const std::span changes(changes_, count_);
        if (changes.empty()) {
            return true;
        }
        const auto [first, last] = std::ranges::minmax(changes, {}, &Change::word);
        const long start = as_word(first.word) / ::getpagesize() * ::getpagesize();
        const long length = as_word(last.word + 1) - start;
        const int protection = object.protection_at(first.word);
        if (kernel(SYS_mprotect, start, length, protection | PROT_WRITE) != 0) {
            return false;
        }
        for (const Change& change : changes) {
            std::atomic_ref(*change.word).store(change.value);
        }
        kernel(SYS_mprotect, start, length, protection);
        return true;
    }

private:
    struct Change {
        std::uintptr_t* word;
        std::uintptr_t value;
    };

    Change changes_[2 * iotrace::most_functions];
    std::size_t count_ = 0;
};

/// One round of hooking, while no library comes or goes.
class Hooking {
public:
    void run(std::uint64_t removals) {
        if (std::exchange(removals_seen, removals) != removals) {
            forget_unloaded();
            objects_seen = 0;
        }
        std::size_t place = 0;
        for_each_object([&](const dl_phdr_info& info) {
            // The first is the program, whose calls of its own functions pass through no table.
            if (++place > std::max<std::size_t>(objects_seen, 1)) {
                hook_symbols(LoadedObject(info));
            }
            return false;
        });
        objects_seen = place;
        for_each_object([&](const dl_phdr_info& info) {
            if (count_ > 0) {
                rebind(LoadedObject(info));
            }
            return count_ == 0;
        });
    }

    [[nodiscard]] bool was_refused() const { return was_refused_; }

private:
    static void forget_unloaded() {
        for (Function& function : all_functions()) {
            bool is_loaded = false;
            for_each_object([&](const dl_phdr_info& info) {
                const LoadedObject object(info);
                const Symbol* symbol = function.replaced == nullptr ? nullptr : object.find(function.name);
                is_loaded = symbol != nullptr && object.address_of(symbol) == function.hook();
                return is_loaded || function.replaced == nullptr;
            });
            function.replaced = is_loaded ? function.replaced : nullptr;
        }
    }

    /// Profilers define MPI's functions too, and pass them on to the MPI library, where we see them once.
    static bool adopt_as_mpi(const LoadedObject& object) {
        const Symbol* type_size = object.find("PMPI_Type_size_x");
        const auto is_hooked = [](const Function& function) {
            return function.layer == iotrace::Layer::mpiio && function.replaced != nullptr;
        };
        if (type_size == nullptr || std::ranges::any_of(all_functions(), is_hooked)) {
            return false;
        }
        mpi_type_size = object.address_of(type_size);
        return true;
    }

    void hook_symbols(const LoadedObject& object) {
        const bool is_mpi = adopt_as_mpi(object);
        Patch patch;
        for (Function& function : all_functions()) {
            const bool is_due = function.hook != nullptr && function.replaced == nullptr &&
                                (is_mpi || function.layer != iotrace::Layer::mpiio);
            const Symbol* symbol = is_due ? object.find(function.name) : nullptr;
            const Symbol* next = symbol == nullptr ? nullptr : object.find(function.next_name);
            if (next == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
                (function.adopts != nullptr && !function.adopts(object))) {
                continue;
            }
            function.next = object.address_of(next);
            function.replaced = object.address_of(symbol);
            hooked_[count_++] = &function;
            // An older version with other code behaves otherwise, and is left alone.
            const Symbol* versions[4];
            for (const Symbol* version : std::span(versions, object.find_all(function.name, versions))) {
                if (version->st_value == symbol->st_value) {
                    patch.add(&version->st_value, reinterpret_cast<std::uintptr_t>(function.hook()) - object.base());
                }
            }
        }
        was_refused_ = !patch.apply(object) || was_refused_;
    }

    /// The hook that a relocated word should hold instead, or null.
    [[nodiscard]] void* hook_for(const LoadedObject& object, const Relocation& relocation, const void* value) const {
        for (const Function* function : std::span(hooked_, count_)) {
            if (function->replaced == value && std::strcmp(function->name, object.name_in(relocation)) == 0) {
                return function->hook();
            }
        }
        return nullptr;
    }

    void rebind(const LoadedObject& object) {
        const auto [lowest, highest] = std::ranges::minmax(std::span(hooked_, count_), {}, &Function::replaced);
        Patch read_only;
        for (const std::span<const Relocation> table : object.relocations) {
            for (const Relocation& relocation : table) {
                if (ELF64_R_SYM(relocation.r_info) == 0 || relocation.r_offset % sizeof(void*) != 0) {
                    continue;
                }
                // NOLINTNEXTLINE(performance-no-int-to-ptr)
                auto* word = reinterpret_cast<void**>(object.base() + relocation.r_offset);
                const bool may_match = *word >= lowest->replaced && *word <= highest->replaced;
                void* hook = may_match ? hook_for(object, relocation, *word) : nullptr;
                const int protection = hook == nullptr ? PROT_NONE : object.protection_at(static_cast<void*>(word));
                if ((protection & PROT_WRITE) != 0) {
                    std::atomic_ref(*word).store(hook);
                } else if (protection == PROT_READ) {
                    read_only.add(static_cast<void*>(word), reinterpret_cast<std::uintptr_t>(hook));
                }
            }
        }
        was_refused_ = !read_only.apply(object) || was_refused_;
    }

    Function* hooked_[iotrace::most_functions];
    std::size_t count_ = 0;
    bool was_refused_ = false;
};

/// An object is listed before it is relocated. dladdr takes the lock that dlopen holds until then.
void wait_for_loader() {
    static constinit std::atomic<void*> dladdr_function = nullptr;
    if (dladdr_function == nullptr) {
        dladdr_function = find_behind_tracer("dladdr");
    }
    if (auto* locate = reinterpret_cast<decltype(&::dladdr)>(dladdr_function.load())) {
        Dl_info unused{};
        locate(nullptr, &unused);
    }
}

/// Returns false if another thread has loaded more meanwhile.
bool try_to_hook() {
    std::uint64_t loads = 0;
    shielded([&] {
        const ForkDelay delay;
        for_each_object([&](const dl_phdr_info& info) {
            loads = info.dlpi_adds;
            return true;
        });
    });
    wait_for_loader();
    bool is_settled = false;
    shielded([&] {
        const ForkDelay delay;
        Hooking hooking;
        for_each_object([&](const dl_phdr_info& info) {
            is_settled = info.dlpi_adds == loads;
            if (is_settled) {
                hooking.run(info.dlpi_subs);
            }
            return true;
        });
        Recorder::watch_threads();
        if (hooking.was_refused()) {
            note("protected", program_invocation_short_name);
        }
    });
    return is_settled;
}

} // namespace

constinit std::atomic<void*> mpi_type_size = nullptr;

void hook_new_libraries() {
    const KeptErrno kept;
    is_expected_by_any = false;
    for (int attempt = 0; attempt < 16; ++attempt) {
        if (try_to_hook()) {
            expected_by_thread = Expected::nothing;
            return;
        }
    }
    expect_new_libraries();
}

void expect_new_libraries() {
    expected_by_thread = Expected::libraries;
    is_expected_by_any = true;
}

void hook_before_lookup() {
    if (expected_by_thread != Expected::nothing || is_expected_by_any) {
        hook_new_libraries();
    }
}

void hook_if_alone() {
    // Among threads, the program may hold a lock here that a library's constructor waits for.
    if (expected_by_thread == Expected::libraries) {
        expected_by_thread = Expected::libraries_but_not_alone;
        if (is_alone()) {
            hook_new_libraries();
        }
    }
}

} // namespace iosage::trace
