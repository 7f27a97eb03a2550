#include "trace/preload/objects.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string_view>

#include "trace/preload/kernel.h"
#include "trace/preload/shield.h"

namespace iosage::trace {
namespace {

constinit std::atomic<int> delays = 0;
constinit std::atomic<int> forks = 0;
constinit std::atomic<bool> has_forked_among_threads = false;
constinit bool may_have_lost_lock = false;

/// The other side may in turn be waiting for us, through a lock of the program's.
void wait_for_zero(const std::atomic<int>& count) {
    for (int waits = 0; count > 0 && waits < 2000; ++waits) {
        sleep_for(100'000);
    }
}

std::uint32_t gnu_hash_of(std::string_view name) {
    std::uint32_t hash = 5381;
    for (const char c : name) {
        hash = hash * 33 + static_cast<unsigned char>(c);
    }
    return hash;
}

std::uint32_t plain_hash_of(std::string_view name) {
    std::uint32_t hash = 0;
    for (const char c : name) {
        hash = (hash << 4U) + static_cast<unsigned char>(c);
        hash = (hash ^ (hash & 0xF0000000U) >> 24U) & 0x0FFFFFFFU;
    }
    return hash;
}

template <class T> void point(const T*& pointer, std::uintptr_t address) {
    pointer = reinterpret_cast<const T*>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : base_(info.dlpi_addr), path_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum) {
    for (const ElfW(Phdr) & segment : segments_) {
        if (segment.p_type == PT_DYNAMIC) {
            point(dynamic_, base_ + segment.p_vaddr);
        }
    }
    const Relocation* tables[2] = {};
    std::size_t counts[2] = {};
    std::size_t relative = 0;
    for (const ElfW(Dyn)* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
        const std::uintptr_t value = entry->d_un.d_val;
        // The loader has added the base, unless the table is read-only.
        const std::uintptr_t address = value < base_ ? value + base_ : value;
        // clang-format off
        switch (entry->d_tag) {
        case DT_SYMTAB: point(symbols_, address); break;
        case DT_STRTAB: point(names_, address); break;
        case DT_VERSYM: point(versions_, address); break;
        case DT_GNU_HASH: point(gnu_hash_, address); break;
        case DT_HASH: point(plain_hash_, address); break;
        case DT_RELA: point(tables[0], address); break;
        case DT_JMPREL: point(tables[1], address); break;
        case DT_RELASZ: counts[0] = value / sizeof(Relocation); break;
        case DT_PLTRELSZ: counts[1] = value / sizeof(Relocation); break;
        case DT_RELACOUNT: relative = value; break;
        default: break;
        }
        // clang-format on
    }
    relocations[0] = std::span(tables[0], counts[0]).subspan(std::min(relative, counts[0]));
    relocations[1] = std::span(tables[1], counts[1]);
}

std::size_t LoadedObject::find_all(const char* name, std::span<const Symbol*> found) const {
    std::size_t count = 0;
    const auto consider = [&](const Symbol& symbol) {
        const int type = ELF64_ST_TYPE(symbol.st_info);
        if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC) && count < found.size() &&
            std::strcmp(names_ + symbol.st_name, name) == 0) {
            found[count++] = &symbol;
        }
    };
    if (gnu_hash_ != nullptr && gnu_hash_[0] > 0) {
        const std::uint32_t hash = gnu_hash_of(name);
        const std::uint32_t* buckets = gnu_hash_ + 4 + std::size_t{2} * gnu_hash_[2];
        for (std::uint32_t index = buckets[hash % gnu_hash_[0]]; index != 0;) {
            const std::uint32_t link = buckets[gnu_hash_[0] + index - gnu_hash_[1]];
            if ((link | 1U) == (hash | 1U)) {
                consider(symbols_[index]);
            }
            index = (link & 1U) != 0 ? 0 : index + 1;
        }
    } else if (plain_hash_ != nullptr && plain_hash_[0] > 0) {
        const std::uint32_t* buckets = plain_hash_ + 2;
        for (std::uint32_t index = buckets[plain_hash_of(name) % plain_hash_[0]]; index != 0;
             index = buckets[plain_hash_[0] + index]) {
            consider(symbols_[index]);
        }
    }
    return count;
}

const Symbol* LoadedObject::find(const char* name) const {
    constexpr std::uint16_t is_not_default = 0x8000;
    const Symbol* versions[4];
    const Symbol* best = nullptr;
    for (const Symbol* symbol : std::span(versions, find_all(name, versions))) {
        best = best == nullptr || versions_ == nullptr || (versions_[symbol - symbols_] & is_not_default) == 0 ? symbol
                                                                                                               : best;
    }
    return best;
}

void* LoadedObject::address_of(const Symbol* symbol) const {
    if (symbol == nullptr) {
        return nullptr;
    }
    void* address = reinterpret_cast<void*>(base_ + symbol->st_value); // NOLINT(performance-no-int-to-ptr)
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? reinterpret_cast<void* (*)()>(address)() : address;
}

bool LoadedObject::is_tracer() const {
    return dynamic_ == &_DYNAMIC[0];
}

int LoadedObject::protection_at(const void* address) const {
    const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(address) - base_;
    const auto page = static_cast<std::uintptr_t>(::getpagesize());
    int protection = PROT_NONE;
    for (const ElfW(Phdr) & segment : segments_) {
        const std::uintptr_t end = segment.p_vaddr + segment.p_memsz;
        if (segment.p_type == PT_GNU_RELRO && place >= segment.p_vaddr / page * page && place < end / page * page) {
            return PROT_READ;
        }
        if (segment.p_type == PT_LOAD && place >= segment.p_vaddr && place < end) {
            protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
        }
    }
    return protection;
}

const char* LoadedObject::name_in(const Relocation& relocation) const {
    return names_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name;
}

void* find_behind_tracer(const char* name) {
    void* found = nullptr;
    bool is_behind = false;
    for_each_object([&](const dl_phdr_info& info) {
        const LoadedObject object(info);
        found = is_behind ? object.address_of(object.find(name)) : nullptr;
        is_behind = is_behind || object.is_tracer();
        return found != nullptr;
    });
    return found;
}

ForkDelay::ForkDelay() {
    wait_for_zero(forks);
    // A fork that began just now has not seen us.
    if (++delays; forks > 0) {
        --delays;
        wait_for_zero(forks);
        ++delays;
    }
}

ForkDelay::~ForkDelay() {
    --delays;
}

bool ForkDelay::can_list_objects() {
    return forks == 0 && !may_have_lost_lock;
}

void ForkDelay::before_fork() {
#ifndef DLFO_STRUCT_HAS_EH_DBASE
    // Before glibc 2.35, each C++ exception takes that lock, and so does our walk of a stack.
    has_forked_among_threads = !is_alone();
#endif
    ++forks;
    wait_for_zero(delays);
}

void ForkDelay::in_parent() {
    --forks;
}

void ForkDelay::in_child() {
    forks = 0;
    delays = 0;
    may_have_lost_lock = may_have_lost_lock || has_forked_among_threads;
}

} // namespace iosage::trace
