#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/shared_library.h"

struct Elf;
struct Dwarf_CFI_s;

namespace iosage::inline base {

/// With libelf behind it. Throws if it is missing.
const SharedLibrary& libdw();

/// A function's name as its source has it, without its parameters.
std::string readable_name(const char* symbol);

/// The symbols and segments of a program or library. Addresses are those that the file itself uses.
/// It keeps the file neither open nor mapped, which on NFS would keep others from removing its folder.
class ElfFile {
public:
    /// Null unless it is a 64-bit ELF file. Throws if libdw is missing.
    static std::unique_ptr<ElfFile> open(const std::string& path);
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;
    ~ElfFile();

    /// Those that exceptions use, which even a stripped file keeps; null if it has none.
    [[nodiscard]] Dwarf_CFI_s* frame_tables() const { return frame_tables_; }
    /// Of the byte at this offset of the file.
    [[nodiscard]] std::optional<std::uint64_t> address_at(std::uint64_t offset) const;
    [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view symbol) const;
    /// Empty if no symbol covers the address, as in much of a stripped file.
    const std::string& function_at(std::uint64_t address);

private:
    struct Function {
        std::uint64_t start = 0;
        std::string name;
    };

    explicit ElfFile(Elf* elf);

    Elf* elf_;
    int (*end_)(Elf*);
    int (*end_tables_)(Dwarf_CFI_s*);
    Dwarf_CFI_s* frame_tables_ = nullptr;
    const void* symbols_ = nullptr;
    std::size_t symbol_count_ = 0;
    std::string_view names_;
    /// The functions and the gaps between them that were asked for, by their ends.
    std::map<std::uint64_t, Function> known_;
};

} // namespace iosage::inline base

#define IOSAGE_DW(name) IOSAGE_FUNCTION(::iosage::libdw(), name)
