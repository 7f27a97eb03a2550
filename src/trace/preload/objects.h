#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace iosage::trace {

using Symbol = ElfW(Sym);
using Relocation = ElfW(Rela);

/// The program or a library, as the loader has mapped it. We read its tables ourselves, since dlsym allocates,
/// changes what dlerror says, and is missing from a program without libdl.
class LoadedObject {
public:
    explicit LoadedObject(const dl_phdr_info& info);

    /// The object's own function of that name: the default version, or else one that is kept for old programs.
    [[nodiscard]] const Symbol* find(const char* name) const;
    /// All versions of it. Returns their number.
    std::size_t find_all(const char* name, std::span<const Symbol*> found) const;
    [[nodiscard]] void* address_of(const Symbol* symbol) const;

    [[nodiscard]] std::uintptr_t base() const { return base_; }
    /// Empty for the program.
    [[nodiscard]] const char* path() const { return path_; }
    [[nodiscard]] bool is_tracer() const;
    /// The PROT_ flags of the page that holds an address, once the object is relocated.
    [[nodiscard]] int protection_at(const void* address) const;

    /// Those that name a symbol: of data, and of calls.
    std::span<const Relocation> relocations[2];
    [[nodiscard]] const char* name_in(const Relocation& relocation) const;

private:
    std::uintptr_t base_;
    const char* path_;
    std::span<const ElfW(Phdr)> segments_;
    const ElfW(Dyn) * dynamic_ = nullptr;
    const Symbol* symbols_ = nullptr;
    const char* names_ = nullptr;
    const std::uint16_t* versions_ = nullptr;
    const std::uint32_t* gnu_hash_ = nullptr;
    const std::uint32_t* plain_hash_ = nullptr;
};

/// In the order of loading, until `visit` returns true. No object is unmapped meanwhile.
template <class Visit> void for_each_object(const Visit& visit) {
    const auto call = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
        return (*static_cast<const Visit*>(data))(*info) ? 1 : 0;
    };
    ::dl_iterate_phdr(call, const_cast<Visit*>(&visit));
}

/// A function as the first library behind the tracer defines it, or null.
void* find_behind_tracer(const char* name);

/// Holds forks back while it lives. A child would inherit the lock on the list of objects, and never get it.
class ForkDelay {
public:
    ForkDelay();
    ForkDelay(const ForkDelay&) = delete;
    ForkDelay& operator=(const ForkDelay&) = delete;
    ~ForkDelay();

    /// False during a fork, and in a child that may have inherited the lock from one of the program's threads.
    static bool can_list_objects();

    /// For pthread_atfork.
    static void before_fork();
    static void in_parent();
    static void in_child();
};

} // namespace iosage::trace
