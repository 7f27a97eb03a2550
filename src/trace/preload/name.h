#pragma once

#include <string_view>

#include "trace/preload/iotrace.h"

namespace iosage::trace {

/// A file's absolute path. One that is too long loses its middle.
class Name {
public:
    /// Resolves a path against `base`, or against the working folder if that is null. Links are not followed.
    void set(const Name* base, std::string_view path);
    /// Stands for all of a process's files below the same first three folders: "*-PROCESS" in /a/b/c for /a/b/c/d/e.
    /// With one name for all processes, their files would look like a shared one.
    void set_to_folder_of(const Name& file, int process);
    /// What the kernel calls an open file. Returns false if the descriptor is not open.
    bool set_to_open_file(int fd);
    void copy(const Name& other) { restore(other.view(), other.hash_); }
    void restore(std::string_view text, std::uint64_t hash);

    [[nodiscard]] std::string_view view() const { return {text_, length_}; }
    /// Never 0.
    [[nodiscard]] std::uint64_t hash() const { return hash_; }
    /// Where a lane's table of names has it, from 0.
    [[nodiscard]] std::uint32_t first_slot() const {
        return static_cast<std::uint32_t>((hash_ ^ hash_ >> 32U) % iotrace::name_slots);
    }
    /// Not a pipe or a socket, and not in /proc, /sys or /dev.
    [[nodiscard]] bool is_on_storage() const;

private:
    void append(std::string_view part);
    void seal();

    std::uint64_t hash_;
    std::uint32_t length_;
    char text_[iotrace::longest_name];
};

} // namespace iosage::trace
