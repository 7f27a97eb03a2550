#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/elf_file.h"

namespace iosage::sampler {

/// A program or library that some process of the node has mapped.
struct Module {
    std::string path;
    /// Null if it cannot be read, or has been replaced.
    std::unique_ptr<ElfFile> file;
};

/// By inode and path, so that a program that the job builds anew is another.
using Modules = std::map<std::pair<std::uint64_t, std::string>, Module>;

struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    std::uint64_t inode = 0;
    bool is_code = false;
    /// Empty unless it is a file's.
    std::string path;
    /// Both are set once it is asked for as code. The bias is what its addresses exceed the file's own by.
    Module* module = nullptr;
    std::uint64_t bias = 0;
};

/// The memory of another process, which goes on running and changing it.
class AddressSpace {
public:
    AddressSpace(int process, Modules& modules) : process_(process), modules_(modules) {}

    [[nodiscard]] int process() const { return process_; }

    /// Returns the number of bytes that could be read from the start.
    std::size_t read(std::uint64_t address, std::span<char> bytes);
    /// Equal pieces from many addresses, in one call. Returns whether all could be read.
    bool read_each(std::span<const std::uint64_t> addresses, std::span<char> bytes);
    /// 0 if it cannot be read.
    template <class Word = std::uint64_t> Word word(std::uint64_t address) {
        Word value = 0;
        return read(address, {reinterpret_cast<char*>(&value), sizeof value}) == sizeof value ? value : 0;
    }
    /// The system has refused us a look.
    [[nodiscard]] bool is_forbidden() const { return is_forbidden_; }

    /// Reads the list of mappings again, unless that was done within so many nanoseconds. Pointers into it then end.
    void refresh(std::int64_t tolerated_age);
    [[nodiscard]] const std::vector<Mapping>& mappings() const { return mappings_; }
    [[nodiscard]] const Mapping* find(std::uint64_t address) const;
    /// Null unless it is in the code of a file.
    const Mapping* code_at(std::uint64_t address);

private:
    int process_;
    Modules& modules_;
    std::vector<Mapping> mappings_;
    std::int64_t last_refresh_ = 0;
    bool is_forbidden_ = false;
};

} // namespace iosage::sampler
