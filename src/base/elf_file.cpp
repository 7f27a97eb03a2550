#include "base/elf_file.h"

#include <cxxabi.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <libelf.h>

#include <algorithm>
#include <span>

#include "base/descriptor.h"

namespace iosage::inline base {

const SharedLibrary& libdw() {
    static const SharedLibrary library("libdw", {IOSAGE_DW_LIBRARY, "libdw.so.1"},
                                       "install libdw1, or conda-forge's elfutils");
    return library;
}

std::string readable_name(const char* symbol) {
    if (symbol == nullptr) {
        return "";
    }
    const bool is_mangled = std::string_view(symbol).starts_with("_Z");
    const std::unique_ptr<char, decltype(&std::free)> plain(
        is_mangled ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr, &std::free);
    std::string name = plain == nullptr ? symbol : plain.get();
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
        name.erase(at, anonymous.size());
    }
    return name.substr(0, name.find_first_of("(.@"));
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
    IOSAGE_DW(elf_version)(EV_CURRENT);
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    Elf* elf = file.is_open() ? IOSAGE_DW(elf_begin)(file.get(), ELF_C_READ, nullptr) : nullptr;
    if (elf == nullptr) {
        return nullptr;
    }
    std::unique_ptr<ElfFile> opened(new ElfFile(elf));
    const bool is_sound = IOSAGE_DW(elf64_getphdr)(elf) != nullptr;
    IOSAGE_DW(elf_cntl)(elf, ELF_C_FDDONE);
    return is_sound ? std::move(opened) : nullptr;
}

ElfFile::ElfFile(Elf* elf)
    : elf_(elf), end_(IOSAGE_DW(elf_end)), end_tables_(IOSAGE_DW(dwarf_cfi_end)),
      frame_tables_(IOSAGE_DW(dwarf_getcfi_elf)(elf)) {
    const auto next = IOSAGE_DW(elf_nextscn);
    const auto header_of = IOSAGE_DW(elf64_getshdr);
    for (Elf_Scn* section = next(elf, nullptr); section != nullptr; section = next(elf, section)) {
        const Elf64_Shdr* header = header_of(section);
        // The full table holds the exported symbols too.
        if (header == nullptr ||
            (header->sh_type != SHT_SYMTAB && (header->sh_type != SHT_DYNSYM || symbol_count_ > 0))) {
            continue;
        }
        const Elf_Data* symbols = IOSAGE_DW(elf_getdata)(section, nullptr);
        const Elf_Data* names = IOSAGE_DW(elf_getdata)(IOSAGE_DW(elf_getscn)(elf, header->sh_link), nullptr);
        if (symbols != nullptr && names != nullptr && symbols->d_buf != nullptr && names->d_buf != nullptr) {
            symbols_ = symbols->d_buf;
            symbol_count_ = symbols->d_size / sizeof(Elf64_Sym);
            names_ = {static_cast<const char*>(names->d_buf), names->d_size};
            names_ = names_.substr(0, names_.rfind('\0') + 1);
        }
    }
}

ElfFile::~ElfFile() {
    end_tables_(frame_tables_);
    end_(elf_);
}

std::optional<std::uint64_t> ElfFile::address_at(std::uint64_t offset) const {
    std::size_t count = 0;
    const Elf64_Phdr* segments = IOSAGE_DW(elf64_getphdr)(elf_);
    if (segments == nullptr || IOSAGE_DW(elf_getphdrnum)(elf_, &count) != 0) {
        return std::nullopt;
    }
    for (const Elf64_Phdr& segment : std::span(segments, count)) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            return segment.p_vaddr + offset - segment.p_offset;
        }
    }
    return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::address_of(std::string_view symbol) const {
    for (const Elf64_Sym& entry : std::span(static_cast<const Elf64_Sym*>(symbols_), symbol_count_)) {
        if (entry.st_shndx != SHN_UNDEF && entry.st_name < names_.size() && &names_[entry.st_name] == symbol) {
            return entry.st_value;
        }
    }
    return std::nullopt;
}

const std::string& ElfFile::function_at(std::uint64_t address) {
    if (const auto found = known_.upper_bound(address); found != known_.end() && found->second.start <= address) {
        return found->second.name;
    }
    // Few functions are ever asked for, so a pass for each costs less than sorting them all.
    std::uint64_t gap_start = 0;
    std::uint64_t gap_end = UINT64_MAX;
    for (const Elf64_Sym& entry : std::span(static_cast<const Elf64_Sym*>(symbols_), symbol_count_)) {
        const std::uint64_t end = entry.st_value + entry.st_size;
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || end <= entry.st_value || entry.st_name >= names_.size()) {
            continue;
        }
        if (entry.st_value <= address && address < end) {
            return (known_[end] = {entry.st_value, readable_name(&names_[entry.st_name])}).name;
        }
        gap_start = end <= address ? std::max(gap_start, end) : gap_start;
        gap_end = entry.st_value > address ? std::min(gap_end, entry.st_value) : gap_end;
    }
    return (known_[gap_end] = {gap_start, ""}).name;
}

} // namespace iosage::inline base
